"""The prices of a conversation whose agents run on different models."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from .prices import Price, price_of


@dataclass(frozen=True)
class Tariff(Price):
    """The first agent's price, which also knows the `others` by their models."""

    others: tuple[tuple[str, Price], ...] = ()

    def describe(self) -> str:
        others = (f"{model} at {price.rates.describe()}" for model, price in self.others)
        return "; ".join([super().describe(), *others])


def tariff_of(models: Sequence[str], unlisted: Price | None = None) -> Price | None:
    """`unlisted` is for models that the list does not have. Without it they leave no price."""
    prices = {model: _listed(model, date.today()) or unlisted for model in models}
    known = [(model, price) for model, price in prices.items() if price]
    if len(known) < len(prices):
        return None
    first = known[0][1]
    return Tariff(first.rates, first.tiers, tuple(known[1:])) if known[1:] else first


def price_for(model: str, price: Price) -> Price:
    return dict(price.others).get(model, price) if isinstance(price, Tariff) else price


def served_price(model: str, otherwise: Price) -> Price:
    """What a request that was really sent cost, whichever model is being compared."""
    return _listed(model, date.today()) or otherwise


_listed = lru_cache(maxsize=256)(price_of)
