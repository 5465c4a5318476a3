"""The one error that bad input raises, and helpers that word it."""

from collections.abc import Iterable
from difflib import get_close_matches

from . import limits

Place = tuple[str | int, ...]


class InputError(ValueError):
    """Input that cannot be used. The message is written for the person who supplied it."""


def unknown(what: str, name: str, choices: Iterable[str]) -> str:
    """Say that a name is unknown, with the nearest valid one and the rest."""
    valid = list(choices)
    nearest = get_close_matches(name[:80], valid, n=1, cutoff=0.4)
    nearest = nearest or get_close_matches(name[:80].lower(), valid, n=1, cutoff=0.4)
    hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
    return " ".join(f"unknown {what} '{name[:80]}'.{hint} Valid: {', '.join(valid)}.".splitlines())


def too_deep() -> InputError:
    return InputError(
        f"nesting is over the limit of {limits.NESTING} levels. Flatten or remove the deepest part."
    )
