"""Our own scenario format, with errors that name their place."""

from typing import Any

from pydantic import ValidationError

from ..core.errors import InputError
from ..core.schema import mistakes
from ..core.yaml_text import tree_of
from ..scenario import Scenario
from .decode.values import as_list, check_count, dig, sendable

_LISTS = ("agents", "tools", "turns", "steps", "together")


def is_scenario(data: Any) -> bool:
    """Whether data is meant as a scenario, however faulty."""
    if not isinstance(data, dict) or "messages" in data:
        return False
    known = data.keys() & Scenario.model_fields.keys()
    # Other programs keep their messages under `history`.
    known -= {"history"}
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
        raise InputError(mistakes(error, tree_of(text))) from None


def _check_size(data: Any) -> None:
    """Refuse a huge scenario before Pydantic words an error for each of its steps."""
    level, count = [data], 0
    while level:
        level = [step for each in level for key in _LISTS for step in as_list(dig(each, key))]
        count += len(level)
        check_count(count, "turns and steps")
