"""One mode's run: counted, priced and checked."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from propcache import cached_property

from ..core.search import Needle
from ..modes import Mode
from ..run import Exchange, Run, Settings
from .alignment import Piece, align
from .caching import CacheUse, cache_use, is_billed_with_caching
from .charges import Charge, usage_by_bill
from .expectations import Expectations, value_of
from .findings import Finding, findings_of
from .findings.facts import personal_data
from .findings.finding import Seen
from .left_out import LeftOut, left_out
from .needs import Need
from .prices import Price, Usage
from .request_search import RequestSearch
from .tariff import price_for, served_price
from .tokens import TokenCount, TokenCounter

State = Literal["passed", "failed", "unchecked"]
STATES: dict[State, str] = {"passed": "passed", "failed": "failed", "unchecked": "not checked"}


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
    facts: State
    leaks: State
    state: State
    left_out: LeftOut
    estimate: float | None
    """The cost as it is billed, by our own count alone, which is the fair one to rank by."""
    delegated_tokens: int
    """The input tokens of every agent but the first."""


class Column:
    """Counts, prices and checks one mode's run. A request is named by its moment's key."""

    def __init__(
        self, expectations: Expectations, mode: Mode, run: Run, counter: TokenCounter | None = None
    ) -> None:
        """Columns that are made on one thread may share a `counter`, and so count less."""
        self.expectations = expectations
        self.timeline = expectations.timeline
        self.mode = mode
        self.run = run
        self.counter = counter or TokenCounter()
        self._contents = RequestSearch()
        self.tokens: dict[str, int] = {}
        self.caveats: dict[str, None] = {}
        for moment in run.by_moment:
            count = self.count(moment)
            self.tokens[moment] = count.total
            self.caveats |= dict.fromkeys(count.caveats)

    def __reduce__(self) -> tuple[object, ...]:
        return Column, (self.expectations, self.mode, self.run)

    def outcome(self, price: Price | None, settings: Settings) -> Outcome:
        by_agent = self.tokens_by_agent()
        return Outcome(
            mode=self.mode.id,
            error=self.run.error,
            input_tokens=self.input_tokens,
            output_tokens=self.output_tokens,
            input_tokens_by_agent=dict(by_agent),
            cost=round(self.cost(price), 9) if price else None,
            cost_with_caching=round(self.cost(price, caching=True), 9) if price else None,
            findings=tuple(self.findings),
            facts=self.facts,
            leaks=self.leaks,
            state=self.state,
            estimate=self.expense(price, settings) if price else None,
            left_out=self.left_out,
            delegated_tokens=self.input_tokens - by_agent[self.timeline.scenario.agents[0].name],
        )

    @property
    def input_tokens(self) -> int:
        return sum(self.tokens.values()) + sum(usage.input for _, usage in self._asides)

    @property
    def output_tokens(self) -> int:
        asides = sum(usage.output for _, usage in self._asides)
        return sum(usage.output for usage in self.usage.values()) + asides

    @cached_property
    def _asides(self) -> list[tuple[Exchange, Usage]]:
        """Calls that are no part of the conversation, and are paid for all the same."""
        return self._with_usage(self.run.asides)

    def _with_usage(self, exchanges: tuple[Exchange, ...]) -> list[tuple[Exchange, Usage]]:
        count, output = self.counter.count, self.counter.output_tokens
        return [
            (each, Usage(count(each.request).total, output(each.reply, each.request)))
            for each in exchanges
            # A request that failed is not paid for.
            if each.bill is None or each.bill.input != 0
        ]

    @cached_property
    def _lasting_asides(self) -> list[tuple[Exchange, Usage]]:
        """Rewiring does not save a log's guardrail its calls, although no replay makes them."""
        recorded = self.expectations.recorded
        if recorded is None or self.mode.is_recorded:
            return self._asides
        # A mode with a summariser of its own has no use for the log's.
        kept = (e for e in recorded.asides if not (self.run.asides and e.purpose == "summary"))
        return [*self._asides, *self._with_usage(tuple(kept))]

    @property
    def fair_tokens(self) -> int:
        """Input and output, counted so that columns can be ranked by it."""
        usages = (*self.usage.values(), *(usage for _, usage in self._lasting_asides))
        return sum(usage.input + usage.output for usage in usages)

    @cached_property
    def usage(self) -> dict[str, Usage]:
        return {
            key: Usage(self.tokens[key], self.counter.output_tokens(each.reply, each.request))
            for key, each in self.run.by_moment.items()
        }

    @cached_property
    def cache(self) -> dict[str, CacheUse]:
        requests = [exchange.request for exchange in self.run.by_moment.values()]
        return dict(zip(self.run.by_moment, cache_use(requests, self.counter), strict=True))

    @cached_property
    def findings(self) -> list[Finding]:
        return findings_of(self.run, self.mode, self.expectations, self._contents)

    @cached_property
    def left_out(self) -> LeftOut:
        return left_out(self.expectations, self.mode, self.run, self.findings)

    @property
    def blocking(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.blocking]

    @property
    def guesses(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_guess]

    def of_kind(self, kind: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.kind == kind]

    @property
    def works(self) -> bool:
        """Whether it may be recommended: nothing blocks it, and nothing rests on a guess."""
        return not self.blocking and not self.guesses

    @property
    def facts(self) -> State:
        if self.of_kind("missing"):
            return "failed"
        visits = self.timeline.visits
        needs = [need for visit in visits for need in self.expectations.needs(visit)]
        ran = any(need.moment.key in self.tokens for need in needs)
        is_whole = not self.run.error and not self.guesses
        is_whole = is_whole and not self.of_kind("summary")
        # With no finding, a need is lacking only where the server may hold it.
        is_whole = is_whole and not (self.partial and any(map(self.lacks, needs)))
        return "passed" if ran and is_whole else "unchecked"

    @property
    def leaks(self) -> State:
        if self.of_kind("leak"):
            return "failed"
        agents = {exchange.receiver for exchange in (*self.run.exchanges, *self.run.asides)}
        ran = any(map(self.expectations.held, agents))
        # A replay of such a log has only the labels to pass on, which tests nothing.
        ran = ran or (self.mode.is_recorded and any(map(self.expectations.was_masked, agents)))
        unseen = (*self.partial.values(), *self._unrecorded)
        guarded = (self.expectations.secrets(agent).rules for agent in unseen)
        is_whole = not (self.run.error or any(guarded) or self.of_kind("unread"))
        is_whole = is_whole and not self.of_kind("depends-on-summary")
        return "passed" if ran and is_whole else "unchecked"

    @property
    def _unrecorded(self) -> list[str]:
        """The sub-agents that answered in a log which does not hold their requests."""
        visits = self.expectations.timeline.delegations if self.mode.is_recorded else []
        unlogged = (each for each in visits if each.moments[0].key not in self.run.by_moment)
        return [visit.agent for visit in unlogged if visit.answer.text]

    @cached_property
    def partial(self) -> dict[str, str]:
        """The requests whose history is on the provider's server, each with its agent."""
        return {each.moment: each.agent for each in self.run.exchanges if each.request.is_partial}

    @property
    def state(self) -> State:
        """Passed takes a check that ran, no blocking finding, and no question left open."""
        if self.blocking:
            return "failed"
        if any(finding.leaves_open for finding in self.findings):
            return "unchecked"
        return "passed" if self.works and "passed" in (self.facts, self.leaks) else "unchecked"

    def lacks(self, need: Need) -> bool:
        key = need.moment.key
        return key in self.tokens and not self.holds(key, need.needle, schemas=False)

    def exposed(self, moment: str) -> list[str]:
        """The forbidden values in one request."""
        exchange = self.run.by_moment[moment]
        found = self._contents.exposures(
            self.expectations.secrets(exchange.agent), exchange.request
        )
        return list(dict.fromkeys(value_of(each.rule, each.found) for each in found))

    def personal_data(self, moment: str) -> list[str]:
        """The kinds of personal data in one request that no rule forbids."""
        seen = Seen(
            self.run, self.mode, self.run.by_moment[moment], self.expectations, self._contents
        )
        return list(dict.fromkeys(finding.about for finding in personal_data(seen)))

    @property
    def loses_an_image(self) -> bool:
        return bool(self.of_kind("image"))

    @property
    def bill(self) -> tuple[int, int]:
        """The input tokens that a log says were billed, and our estimate for the same requests."""
        bills = {e.moment: e.billed_tokens for e in self.run.exchanges if e.billed_tokens}
        pairs = [(billed, self.tokens[key]) for key, billed in bills.items()]
        pairs += [(e.billed_tokens, usage.input) for e, usage in self._asides if e.billed_tokens]
        return sum(billed for billed, _ in pairs), sum(estimate for _, estimate in pairs)

    def cost(self, price: Price, *, caching: bool = False) -> float:
        """Dollars for the whole run: by a log's bills where it has them, or else estimated."""
        return sum(each.cost(caching=caching) for each in self.charges(price))

    def billed(self, price: Price) -> float:
        """The cost with caching wherever the provider caches unasked or the log asks for it."""
        return sum(each.billed for each in self.charges(price))

    def charges(self, price: Price) -> list[Charge]:
        """Each request of the conversation, and then the calls that are no part of it."""
        charges = []
        for key, each in self.run.by_moment.items():
            model = each.request.model
            own = served_price(model, price) if self.mode.is_recorded else price_for(model, price)
            estimate = self._estimate(key, caching=True)
            usage = usage_by_bill(each.bill, estimate, self._as_sent.get(key, estimate))
            charges.append(Charge(each, own, usage, self._is_cached(each)))
        for each, estimate in self._asides:
            as_sent = Usage(self.counter.count(each.original or each.request).total, 0)
            usage = usage_by_bill(each.bill, estimate, as_sent)
            charges.append(Charge(each, served_price(each.request.model, price), usage, True))
        return charges

    def expense(self, price: Price, settings: Settings) -> float:
        """What columns are ranked by: `billed`, but by our own count and on the compared models."""
        asides = sum(
            served_price(exchange.request.model, price).cost(usage)
            for exchange, usage in self._lasting_asides
        )
        return asides + sum(
            price_for(settings.model_of(each.agent), price).cost(
                self._estimate(key, caching=self._is_cached(each))
            )
            for key, each in self.run.by_moment.items()
        )

    @cached_property
    def forgoes_the_cache(self) -> bool:
        """Whether some request is billed without caching, because it does not ask for it."""
        return not all(map(self._is_cached, self.run.exchanges))

    @cached_property
    def _is_cached(self) -> Callable[[Exchange], bool]:
        return is_billed_with_caching(self.expectations.recorded)

    def _estimate(self, key: str, *, caching: bool) -> Usage:
        if not caching:
            return self.usage[key]
        return replace(
            self.usage[key], cached=self.cache[key].cached, written=self.cache[key].written
        )

    @cached_property
    def _as_sent(self) -> dict[str, Usage]:
        """Our estimate of the requests that were billed, if a policy has changed any of them."""
        if not any(each.original and each.bill for each in self.run.exchanges):
            return {}
        sent = {key: each.original or each.request for key, each in self.run.by_moment.items()}
        uses = cache_use(list(sent.values()), self.counter)
        return {
            key: Usage(self.counter.count(request).total, 0, use.cached, use.written)
            for (key, request), use in zip(sent.items(), uses, strict=True)
        }

    def count(self, moment: str) -> TokenCount:
        return self.counter.count(self.run.by_moment[moment].request)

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
        in_a_message = self._contents.holds(needle, request)
        return in_a_message or (schemas and self._contents.in_schemas(needle, request))

    def tokens_by_agent(self) -> Counter[str]:
        totals: Counter[str] = Counter()
        for key, exchange in self.run.by_moment.items():
            totals[exchange.agent] += self.tokens[key]
        for exchange, usage in self._asides:
            totals[exchange.agent] += usage.input
        return totals
