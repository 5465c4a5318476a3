"""The values that a conversation has hidden so far."""

from collections.abc import Iterable, Sequence

from .secrets import Forbidden, Secrets


def secrets_for(rules: Sequence[Forbidden], results: Iterable[tuple[str, str]]) -> Secrets:
    """What to hide in the request at hand, whose results are given as (tool, text)."""
    return Secrets(rules, results)
