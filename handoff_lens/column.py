"""One mode's run: counted, priced and checked."""

from collections import Counter
from dataclasses import replace
from functools import cached_property

from .analysis.alignment import Piece, align
from .analysis.caching import CacheUse, cache_use
from .analysis.contents import Contents
from .analysis.expectations import Expectations
from .analysis.findings import Finding, findings_of
from .analysis.prices import Price, Usage
from .analysis.search import Needle
from .analysis.tokens import TokenCount, TokenCounter
from .replay.modes import Mode
from .run import Run


class Column:
    """Requests are named by the key of their moment throughout."""

    def __init__(self, expectations: Expectations, mode: Mode, run: Run) -> None:
        self.expectations = expectations
        self.timeline = expectations.timeline
        self.mode = mode
        self.run = run
        self._counter = TokenCounter()
        self._contents = Contents()
        self.tokens: dict[str, int] = {}
        self.caveats: dict[str, None] = {}
        for moment in run.by_moment:
            count = self.count(moment)
            self.tokens[moment] = count.total
            self.caveats |= dict.fromkeys(count.caveats)

    @property
    def input_tokens(self) -> int:
        return sum(self.tokens.values())

    @property
    def output_tokens(self) -> int:
        return sum(usage.output for usage in self.usage.values())

    @cached_property
    def usage(self) -> dict[str, Usage]:
        return {
            key: Usage(self.tokens[key], self._counter.output_tokens(each.reply, each.request))
            for key, each in self.run.by_moment.items()
        }

    @cached_property
    def cache(self) -> dict[str, CacheUse]:
        requests = [exchange.request for exchange in self.run.by_moment.values()]
        return dict(zip(self.run.by_moment, cache_use(requests, self._counter), strict=True))

    @cached_property
    def findings(self) -> list[Finding]:
        return findings_of(self.run, self.expectations, self._contents)

    @property
    def blocking(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.blocking]

    @property
    def loses_an_image(self) -> bool:
        return any(finding.kind == "image" for finding in self.findings)

    @property
    def bill(self) -> tuple[int, int]:
        """The input tokens that a log says were billed, and our estimate for the same requests."""
        bills = {e.moment: e.billed_tokens for e in self.run.exchanges if e.billed_tokens}
        return sum(bills.values()), sum(self.tokens[key] for key in bills)

    def cost(self, price: Price, *, caching: bool = False) -> float:
        """Dollars for the whole run."""
        usage = self.usage
        if caching:
            usage = {
                key: replace(usage[key], cached=use.cached, written=use.written)
                for key, use in self.cache.items()
            }
        return sum(map(price.cost, usage.values()))

    def count(self, moment: str) -> TokenCount:
        return self._counter.count(self.run.by_moment[moment].request)

    def pieces(self, moment: str) -> list[Piece]:
        """One request cut into its parts. Empty if this mode made no such request."""
        if moment not in self.run.by_moment:
            return []
        return align(self.timeline, self.run, self.run.by_moment[moment], self.count(moment))

    def holds(self, moment: str, needle: Needle, *, schemas: bool = True) -> bool:
        """A secret leaks from a tool schema too, but a need is met only by a message."""
        exchange = self.run.by_moment.get(moment)
        position = self._contents.position(needle, exchange.request) if exchange else None
        return position is not None if schemas else bool(position)

    def tokens_by_agent(self) -> Counter[str]:
        totals: Counter[str] = Counter()
        for key, exchange in self.run.by_moment.items():
            totals[exchange.agent] += self.tokens[key]
        return totals
