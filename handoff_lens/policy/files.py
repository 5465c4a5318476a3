"""Reads the text of a policy's file into data."""

import json
from typing import Any

from ..core.errors import InputError
from .errors import PolicyError

MOST_BYTES = 1_000_000


def read_document(source: str | bytes) -> tuple[Any, Any]:
    """The data in JSON or YAML, and YAML's own tree of it, which knows the lines."""
    if len(source) > MOST_BYTES:
        raise PolicyError(f"the policy is over the limit of {MOST_BYTES:,} bytes.")
    text = (_decoded(source) if isinstance(source, bytes) else source).removeprefix("\ufeff")
    try:
        from ..core.yaml_text import read_yaml, tree_of
    except ImportError:
        # An exported policy may run without PyYAML, which is why its rules are JSON.
        return _read_json(text), None
    if text.lstrip().startswith("{"):
        # JSON may be indented with tabs, and YAML may not.
        text = text.replace("\t", " ")
    try:
        data = read_yaml(text, [], may_hold_json=False)
    except InputError as error:
        raise PolicyError(str(error)) from None
    if data is None:
        raise PolicyError("the policy is empty.")
    return data, tree_of(text)


def _decoded(data: bytes) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        # A guess could garble a forbidden text, which would then protect nothing.
        raise PolicyError("the policy is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None


def _read_json(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        raise PolicyError(f"not valid JSON: {error}. To read YAML, install PyYAML.") from None
