"""One mode's run: counted, priced and checked."""

from collections import Counter
from dataclasses import dataclass, replace

from propcache import cached_property

from ..modes import Mode
from ..policy.search import Needle
from ..run import Run
from .alignment import Piece, align
from .caching import CacheUse, cache_use
from .contents import Contents
from .expectations import Expectations
from .findings import Finding, findings_of
from .prices import Price, Usage
from .tokens import TokenCount, TokenCounter


@dataclass(frozen=True)
class Outcome:
    """What one run came to, without its requests, so that it is cheap to keep or to send."""

    mode: str
    error: str | None
    input_tokens: int
    output_tokens: int
    input_tokens_by_agent: dict[str, int]
    cost: float | None
    cost_with_caching: float | None
    findings: tuple[Finding, ...]


class Column:
    """Counts, prices and checks one mode's run. A request is named by its moment's key."""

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

    def __reduce__(self) -> tuple[object, ...]:
        return Column, (self.expectations, self.mode, self.run)

    def outcome(self, price: Price | None) -> Outcome:
        costs = [round(self.cost(price, caching=c), 9) if price else None for c in (False, True)]
        tokens = self.input_tokens, self.output_tokens, dict(self.tokens_by_agent())
        return Outcome(
            self.mode.id, self.run.error, *tokens, costs[0], costs[1], tuple(self.findings)
        )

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
        """Whether a request has a text. A secret leaks from a schema too, but a need does not."""
        if moment not in self.run.by_moment:
            return False
        request = self.run.by_moment[moment].request
        in_a_message = self._contents.position(needle, request) is not None
        return in_a_message or (schemas and self._contents.in_schemas(needle, request))

    def tokens_by_agent(self) -> Counter[str]:
        totals: Counter[str] = Counter()
        for key, exchange in self.run.by_moment.items():
            totals[exchange.agent] += self.tokens[key]
        return totals
