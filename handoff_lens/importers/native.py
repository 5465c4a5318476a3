"""Our own scenario format, with errors that name their place."""

from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from ..errors import InputError, name_place
from ..scenario import Scenario
from .decode.values import as_list, check_count, dig, sendable
from .decode.yaml_text import line_of

_SHOWN_ERRORS = 5
_LISTS = ("agents", "tools", "turns", "steps", "together")
_PLAIN_WORDS = {
    "missing": "this key is required.",
    "model_type": "expected keys and values.",
    "dict_type": "expected keys and values.",
    "list_type": "expected a list.",
    "string_type": "expected text. In YAML, quote a text that holds ': ' or starts with a bracket.",
    "too_short": "needs at least one entry.",
    "string_too_short": "must not be empty.",
    "too_long": "this is over the limit of {max_length:,} entries.",
    "string_too_long": "this is over the limit of {max_length:,} characters.",
}


def is_scenario(data: Any) -> bool:
    """Whether data is meant as a scenario, however faulty."""
    if not isinstance(data, dict) or "messages" in data:
        return False
    known = data.keys() & Scenario.model_fields.keys()
    return {"agents", "turns"} <= known or 2 * len(known) > len(data)


def validate(data: Any, text: str = "") -> Scenario:
    """Check parsed data. With the `text` that it came from, errors give line numbers too."""
    version = data.get("version") if isinstance(data, dict) else None
    if version not in (None, 1, "1"):
        raise InputError(f"version: this release reads version 1, not {str(version)[:20]}.")
    _check_size(data)
    try:
        return Scenario.model_validate(sendable({**data, "version": 1} if version else data))
    except ValidationError as error:
        faults = [_describe(fault, text) for fault in error.errors()[:_SHOWN_ERRORS]]
        more = error.error_count() - len(faults)
        raise InputError("\n".join(faults) + (f"\nand {more} more." if more else "")) from None


def _check_size(data: Any) -> None:
    """Refuse a huge scenario before Pydantic words an error for each of its steps."""
    level, count = [data], 0
    while level:
        level = [step for each in level for key in _LISTS for step in as_list(dig(each, key))]
        count += len(level)
        check_count(count, "turns and steps")


def _describe(fault: ErrorDetails, text: str) -> str:
    # Pydantic puts the tag of a union's member, such as <call>, into the path.
    steps = [step for step in fault["loc"] if not str(step).startswith("<")]
    details = fault.get("ctx", {})
    place = (*steps, *details.get("below", ()))
    line = line_of(text, place)
    where = name_place(place) + (f" (line {line})" if line else "")
    plain = _PLAIN_WORDS.get(fault["type"], "").format_map(details)
    return f"{where}: {plain or fault['msg']}"
