"""The base of a policy's and a scenario's schema, and the wording of a mistake in such a file."""

from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import PydanticCustomError

from .errors import Place, unknown

_PLAIN_WORDS = {
    "missing": "this key is required.",
    "model_type": "expected keys and values.",
    "dict_type": "expected keys and values.",
    "list_type": "expected a list.",
    "int_parsing": "expected a whole number.",
    "greater_than_equal": "must be at least {ge}.",
    "string_type": "expected text. In YAML, quote a text that holds ': ' or starts with a bracket.",
    "too_short": "needs at least one entry.",
    "string_too_short": "must not be empty.",
    "too_long": "this is over the limit of {max_length:,} entries.",
    "string_too_long": "this is over the limit of {max_length:,} characters.",
}


_SHOWN_MISTAKES = 5


def fault(message: str, *below: str | int) -> PydanticCustomError:
    """An error for a place below the object that is being validated."""
    return PydanticCustomError("mistake", "{message}", {"message": message, "below": below})


class Strict(BaseModel):
    """A part of a file, in which an unknown key is a mistake and a blank one is not given."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        for key in data:
            if key not in cls.model_fields:
                raise fault(unknown("key", str(key), cls.model_fields), str(key))
        # Only a tool can really return null.
        return {key: value for key, value in data.items() if value is not None or key == "result"}


def mistakes(error: ValidationError, tree: Any) -> str:
    """Each mistake with its place and, where `tree` is YAML's, its line."""
    lines = []
    for each in error.errors()[:_SHOWN_MISTAKES]:
        details = each.get("ctx", {})
        # Pydantic puts the tag of a union's member, such as <call>, into the path.
        steps = [step for step in each["loc"] if not str(step).startswith("<")]
        place = (*steps, *details.get("below", ()))
        line = _line_of(tree, place)
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place)
        where = " ".join(path.removeprefix(".").split()) or "top level"
        words = _PLAIN_WORDS.get(each["type"], "").format_map(details) or each["msg"]
        lines.append(f"{where} (line {line}): {words}" if line else f"{where}: {words}")
    more = error.error_count() - len(lines)
    return "\n".join([*lines, f"and {more} more."] if more else lines)


def _line_of(node: Any, place: Place) -> int | None:
    """The line of a place, or of its nearest parent that exists."""
    line = None
    for step in place:
        if node is not None and node.id == "mapping":
            start, node = next(((k, v) for k, v in node.value if k.value == step), (None, None))
        elif node is not None and node.id == "sequence" and isinstance(step, int):
            start = node = node.value[step] if step < len(node.value) else None
        else:
            break
        line = start.start_mark.line + 1 if start else line
    return line
