"""A cost as it is shown."""

from typing import Protocol

from ..text.words import dollars


class Priced(Protocol):
    @property
    def is_rough(self) -> bool: ...


def money(result: Priced, amount: float) -> str:
    """Marked as rough where some model's maker counts tokens in a way that we do not know."""
    return f"{dollars(amount)} (rough)" if result.is_rough else dollars(amount)
