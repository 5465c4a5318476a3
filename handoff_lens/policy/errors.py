"""The error that a policy raises, and the wording of a mistake in a file."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator
from pydantic_core import PydanticCustomError


class PolicyError(ValueError):
    """A policy cannot be read, or cannot be applied. No request is sent in either case."""


def fault(message: str, *below: str | int) -> PydanticCustomError:
    """An error for a place below the object that is being validated."""
    return PydanticCustomError("mistake", "{message}", {"message": message, "below": below})


def no_such(what: str, name: object, choices: Iterable[str]) -> str:
    shown, valid = repr(str(name)[:80]), list(choices)
    hint = "".join(
        f" Did you mean '{each}'?" for each in get_close_matches(shown[1:-1].lower(), valid, 1, 0.4)
    )
    return f"unknown {what} {shown}.{hint} Valid: {', '.join(valid)}."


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
                raise fault(no_such("key", key, cls.model_fields), str(key))
        # Only a tool can really return null.
        return {key: value for key, value in data.items() if value is not None or key == "result"}
