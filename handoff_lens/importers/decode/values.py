"""Reading parsed data in which any value may be of the wrong type."""

import json
from typing import Any

from ...core import limits
from ...core.dialects import Json
from ...core.errors import InputError, too_deep

SPLIT_IT = "Split it into several files, and name their folder."


def as_dict(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_records(value: object) -> list[Json]:
    """The objects of a list, or a lone object as a list of one."""
    return [each for each in as_list(value) or [value] if isinstance(each, dict)]


def as_name(value: object) -> str:
    """A name or an id. Anything but text or a whole number is none."""
    return str(value).strip() if isinstance(value, str | int) else ""


def as_text(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def dig(value: object, *path: str) -> Any:
    for key in path:
        value = as_dict(value).get(key)
    return value


def indexed(attributes: Json, prefix: str) -> list[Json]:
    """The list that attributes such as `prefix.0.role` and `prefix.1.role` spell out."""
    records: dict[int, Json] = {}
    for key, value in attributes.items():
        if key.startswith(f"{prefix}."):
            number, _, rest = key[len(prefix) + 1 :].partition(".")
            if number.isdecimal() and len(number) < 9:
                records.setdefault(int(number), {})[rest] = value
    return [records[number] for number in sorted(records)]


def unpack(value: Any) -> Any:
    """The object or list that a text encodes, once or twice. Anything else is left as it is."""
    inner = value
    for _ in range(2):
        if isinstance(inner, str) and inner.lstrip()[:1] in ("{", "[", '"'):
            try:
                inner = json.loads(inner, parse_constant=str, strict=False)
            except (ValueError, RecursionError):
                return value
    if inner is value or not isinstance(inner, dict | list):
        return value
    check_nesting(inner)
    return inner


def sendable(value: Any, depth: int = 0) -> Any:
    """Replace half an emoji, which a cut-off log can hold and no client can encode."""
    if depth > limits.NESTING:
        raise too_deep()
    if isinstance(value, str) and not value.isascii():
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, list):
        return [sendable(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {sendable(key): sendable(item, depth + 1) for key, item in value.items()}
    return value


def check_nesting(value: object) -> None:
    """Measure depth a level at a time, so that nothing after this can overflow the stack."""
    level: list[Any] = [value] if isinstance(value, dict | list) else []
    for _ in range(limits.NESTING + 1):
        level = [
            child
            for each in level
            for child in (each.values() if isinstance(each, dict) else each)
            if isinstance(child, (dict, list))
        ]
        if not level:
            return
    raise too_deep()


def check_count(count: int, what: str) -> None:
    if count > limits.RECORDS:
        raise InputError(
            f"the file is over the limit of {limits.RECORDS:,} {what}. "
            "Keep only the part around the handoff."
        )


def check_lines(count: int) -> None:
    if count > limits.LINES:
        raise InputError(
            f"the file is over the limit of {limits.LINES:,} lines or records. {SPLIT_IT}"
        )


def size_of(count: int) -> str:
    """A limit on bytes, in words."""
    return f"{count / 10**9:g} GB" if count >= 10**9 else f"{count / 10**6:g} MB"
