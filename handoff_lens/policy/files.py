"""Reads a policy's text, and says on which line a mistake stands."""

import json
import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from .errors import PolicyError

MOST_BYTES = 1_000_000
_MOST_VALUES = 50_000
_MOST_LEVELS = 12
_NO_REMARK = re.compile(r"[ \t]+#\w*\d")


def read_document(source: str | bytes) -> tuple[Any, Any]:
    """The data in JSON or YAML, and YAML's own tree of it, which knows the lines."""
    if len(source) > MOST_BYTES:
        raise PolicyError(f"the policy is over the limit of {MOST_BYTES:,} bytes.")
    text = _decoded(source) if isinstance(source, bytes) else source
    try:
        import yaml
    except ImportError:
        return _read_json(text), None
    try:
        # JSON may be indented with tabs, and YAML may not.
        is_json = text.lstrip("\ufeff \n\r\t").startswith("{")
        tree = yaml.compose(text.replace("\t", " ") if is_json else text, yaml.SafeLoader)
    except RecursionError:
        raise PolicyError("the policy is nested too deeply.") from None
    except yaml.YAMLError as error:
        raise PolicyError(_yaml_mistake(error)) from None
    if tree is None:
        raise PolicyError("the policy is empty.")
    data = _plain(tree, count(), 0)
    _refuse_cut_texts(tree)
    return data, tree


def _refuse_cut_texts(node: Any) -> None:
    """YAML reads `Order #7731` as `Order`, which would leave the number unprotected."""
    if node.id != "scalar":
        for child in node.value:
            _refuse_cut_texts(child[1] if node.id == "mapping" else child)
        return
    end = node.end_mark
    if not node.style and _NO_REMARK.match(end.buffer, end.pointer):
        raise PolicyError(
            f"line {end.line + 1}: YAML takes a # after a space to begin a comment. Put quotes "
            "around a text that has one, or a space after the # of a comment."
        )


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


def _yaml_mistake(error: Any) -> str:
    mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "") or error
    words = f"not valid YAML: {str(problem).splitlines()[0]}."
    if mark and "\xa0" in (mark.buffer or ""):
        words += " The file has a no-break space: use plain ones."
    if mark and "alias" in str(getattr(error, "context", "")):
        words += ' Write "*" in quotes.'
    return f"line {mark.line + 1}: {words}" if mark else words


def _plain(node: Any, counter: Iterator[int], depth: int) -> Any:
    """Every scalar stays text, so `no` and `007` are forbidden as they were typed."""
    if next(counter) > _MOST_VALUES or depth > _MOST_LEVELS:
        raise PolicyError(
            f"the policy is over the limit of {_MOST_VALUES:,} values or {_MOST_LEVELS} levels."
        )
    if node.id == "sequence":
        return [_plain(item, counter, depth + 1) for item in node.value]
    if node.id == "scalar":
        text = node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return None if node.tag.endswith(":null") else text
    merged: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, value in node.value:
        name, item = _plain(key, counter, depth + 1), _plain(value, counter, depth + 1)
        if name == "<<" and isinstance(item, dict):
            merged |= item
        elif not isinstance(name, str) or name in own:
            # The second would silently replace the first, and all that it forbids.
            raise PolicyError(
                f"line {key.start_mark.line + 1}: a key must be text, and given once."
            )
        else:
            own[name] = item
    return merged | own
