"""A cost as it is shown."""

from typing import Protocol

from ..analysis.column import Column
from ..comparison import Comparison
from ..text.words import dollars


class Priced(Protocol):
    @property
    def is_rough(self) -> bool: ...


def money(result: Priced, amount: float) -> str:
    """Marked as rough where some model's maker counts tokens in a way that we do not know."""
    return f"{dollars(amount)} (rough)" if result.is_rough else dollars(amount)


def billed_and_other(comparison: Comparison, column: Column) -> list[float]:
    """What a run is billed, and the figure that `other_cost_words` names. Empty without a price."""
    price = comparison.price
    if price is None:
        return []
    return [column.billed(price), column.cost(price, caching=_forgoes_the_cache(comparison))]


def other_cost_words(comparison: Comparison) -> str:
    return "with caching" if _forgoes_the_cache(comparison) else "without caching"


def _forgoes_the_cache(comparison: Comparison) -> bool:
    return any(column.forgoes_the_cache for column in comparison.columns)
