"""What each request of a run is charged: by a log's bill where it has one, or else estimated."""

from dataclasses import dataclass, replace

from ..core.dialects import Bill
from ..run import Exchange
from .prices import Price, Usage


@dataclass(frozen=True)
class Charge:
    """One request. `usage` is with caching, and `is_cached` says whether it is billed that way."""

    exchange: Exchange
    price: Price
    usage: Usage
    is_cached: bool

    def tokens(self, *, caching: bool) -> Usage:
        return self.usage if caching else replace(self.usage, cached=0, written=0)

    def cost(self, *, caching: bool) -> float:
        return self.price.cost(self.tokens(caching=caching))

    @property
    def billed(self) -> float:
        return self.cost(caching=self.is_cached)


def usage_by_bill(bill: Bill | None, estimate: Usage, as_sent: Usage) -> Usage:
    """A bill, changed by as much as a policy changes our estimate: from `as_sent` to `estimate`."""
    if bill is None or not bill.input:
        return estimate
    given = _scaled(bill.input, estimate.input, as_sent.input)
    output = estimate.output if bill.output is None else bill.output
    if not reports_the_cache(bill):
        cached = min(estimate.cached, given)
        return Usage(given, output, cached, min(estimate.written, given - cached))
    # A rule that rewrites earlier messages loses hits that the log had.
    cached = min(_scaled(bill.cached or 0, estimate.cached, as_sent.cached), given)
    written = _scaled(bill.written, given - cached, bill.input - (bill.cached or 0))
    return Usage(given, output, cached, min(written, given - cached))


def reports_the_cache(bill: Bill | None) -> bool:
    return bool(bill and bill.input and (bill.cached is not None or bill.written))


def _scaled(tokens: int, now: int, before: int) -> int:
    return round(tokens * now / before) if before > 0 else tokens
