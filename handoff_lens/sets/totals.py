"""An audit added up: for each mode, how often it fails, why, and what it costs."""

import math
from collections import Counter
from dataclasses import dataclass, field

from ..analysis.column import Outcome, State
from ..analysis.coverage import idle_rules
from ..analysis.findings import Finding
from ..analysis.left_out import LeftOut, added_up
from ..analysis.tokens import is_rough
from ..modes import Mode
from ..modes.mix import check_agents
from .audit import Audit
from .costs import Dollars, SetCost, set_cost, summed
from .examine import Costing
from .warnings import conversation_warnings, file_warnings

_Z = 1.959964


@dataclass(frozen=True)
class Rate:
    """How often something happened, out of the conversations in which it was looked for."""

    count: int
    of: int

    @property
    def share(self) -> float:
        return self.count / self.of if self.of else 0

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which is still meaningful at a count of zero."""
        if not self.of:
            return 0, 1
        spread = _Z * math.sqrt(self.count * (1 - self.share) + _Z**2 / 4)
        low, high = (
            (self.count + _Z**2 / 2 + side) / (self.of + _Z**2) for side in (-spread, spread)
        )
        return (low if self.count else 0), (high if self.count < self.of else 1)


@dataclass(frozen=True, eq=False)
class ModeTotal:
    """One mode over the set. Costs are the dollars of all its conversations together."""

    mode: Mode
    states: Counter[State]
    lost: Rate
    leaked: Rate
    broken: int
    """Conversations that fail in some other way, such as an invalid request."""
    depends: int
    depends_on: str
    """Conversations whose outcome rests on a query that the log does not have."""
    left_open: int
    """Conversations with a result that could not be read, or a summary that drops an id."""
    left_out: LeftOut
    input_tokens: int
    output_tokens: int
    delegated_tokens: int
    p95_tokens: int
    input_tokens_by_agent: Counter[str]
    cost: float | None
    cost_with_caching: float | None
    billed: float | None
    """With caching wherever the provider caches unasked or the log asks for it, else without."""
    set_cost: SetCost | None
    tools_defined: frozenset[str]
    tool_calls: Counter[str]
    expense: float
    """What modes are ranked by: the estimated bill or, without a price, the tokens."""

    @property
    def conversations(self) -> int:
        return self.states.total()

    @property
    def mean_tokens(self) -> int:
        return round(self.input_tokens / (self.conversations or 1))

    @property
    def cost_by_source(self) -> Dollars | None:
        """The parts of `cost_with_caching`."""
        return summed(self.set_cost.with_caching) if self.set_cost else None

    def monthly(self, runs: int, *, caching: bool | None = None) -> float | None:
        """As it is billed, unless `caching` says which."""
        cost = {None: self.billed, True: self.cost_with_caching, False: self.cost}[caching]
        return None if cost is None else cost / (self.conversations or 1) * runs


@dataclass(eq=False)
class Cause:
    """One thing that goes wrong. The first conversation that has it is the `example`."""

    example: Finding
    place: int
    mode: Mode
    places: set[int] = field(default_factory=set)
    modes: dict[str, int] = field(default_factory=dict)
    """The number of conversations that have it, by the title of each mode."""


@dataclass(frozen=True)
class Totals:
    audit: Audit
    modes: list[ModeTotal]
    causes: list[Cause]
    unreadable: list[tuple[str, str]]
    conversations: int
    delegating: int
    is_rough: bool
    warnings: list[str]
    idle_rules: list[str]
    """The policy's rules that match nothing in any conversation. They are among the warnings."""

    @property
    def baseline(self) -> ModeTotal:
        return self.modes[self.audit.plan.modes.index(self.audit.plan.baseline)]

    def saving(self, total: ModeTotal, runs: int) -> float | None:
        """Dollars a month against the baseline, whose bill changes as our estimates differ."""
        base, monthly = self.baseline, self.baseline.monthly(runs)
        return monthly * (1 - total.expense / base.expense) if monthly and base.expense else None

    @property
    def is_partial(self) -> bool:
        refused = len(self.unreadable) - len(self.audit.damage.unreadable)
        return self.conversations + refused < len(self.audit.names)


def totals_of(audit: Audit) -> Totals:
    # Copied and sorted: work may still be going on, and ends in any order.
    examined, unreadable = dict(sorted(audit.examined.copy().items())), audit.unreadable.copy()
    causes: dict[object, Cause] = {}
    modes = []
    for mode in audit.plan.modes:
        outcomes = {place: each.outcomes[mode.id] for place, each in examined.items()}
        costings = [each.costings[mode.id] for each in examined.values()]
        if examined and audit.done >= audit.planned:
            # The first agent of a conversation makes its first request.
            agents = (list(each.input_tokens_by_agent)[1:] for each in outcomes.values())
            check_agents(mode, dict.fromkeys(name for names in agents for name in names))
        modes.append(_total(mode, list(outcomes.values()), costings))
        for place, outcome in outcomes.items():
            found = {
                (f.kind, f.agent, f.about): f
                for f in outcome.findings
                if f.blocking or f.kind == "personal-data"
            }
            for key, finding in found.items():
                cause = causes.setdefault(key, Cause(finding, place, mode))
                cause.places.add(place)
                cause.modes[mode.title] = cause.modes.get(mode.title, 0) + 1
    met = frozenset().union(*(each.rules_met for each in examined.values()))
    policy = audit.plan.policy
    delegating = sum(bool(each.delegations) for each in examined.values())
    idle = idle_rules(policy, met) if policy and examined else []
    warnings = [*audit.damage.warnings, *idle, *file_warnings(audit.files)]
    warnings += conversation_warnings(audit.plan, examined.values())
    if examined and not delegating and not audit.plan.splits:
        warnings.append(
            "No conversation has a delegation. A split gives some tools to a sub-agent."
        )
    return Totals(
        audit,
        modes,
        sorted(causes.values(), key=lambda cause: (-len(cause.places), not cause.example.blocking)),
        [
            *((audit.names[p], why) for p, why in sorted(unreadable.items())),
            *audit.damage.unreadable,
        ],
        len(examined),
        delegating,
        any(map(is_rough, {model for each in examined.values() for model in each.models})),
        warnings,
        idle,
    )


def _total(mode: Mode, outcomes: list[Outcome], costings: list[Costing]) -> ModeTotal:
    facts, leaks = Counter(o.facts for o in outcomes), Counter(o.leaks for o in outcomes)
    kinds = [{finding.kind for finding in outcome.findings} for outcome in outcomes]
    pairs = zip(outcomes, kinds, strict=True)
    readable = sum(outcome.leaks == "failed" or "unread" not in each for outcome, each in pairs)
    tokens = sorted(outcome.input_tokens for outcome in outcomes)
    output = sum(outcome.output_tokens for outcome in outcomes)
    by_agent: Counter[str] = Counter()
    for outcome in outcomes:
        by_agent.update(outcome.input_tokens_by_agent)
    estimate = _sum([outcome.estimate for outcome in outcomes])
    spendings = [each.spending for each in costings if each.spending]
    cost = set_cost(spendings) if len(spendings) == len(costings) else None
    calls: Counter[str] = Counter()
    for costing in costings:
        calls.update(costing.tools.calls)
    return ModeTotal(
        mode=mode,
        states=Counter(outcome.state for outcome in outcomes),
        lost=Rate(facts["failed"], facts["failed"] + facts["passed"]),
        # Once the rules are seen to find something, a conversation without it does not leak.
        leaked=Rate(leaks["failed"], readable if leaks["failed"] + leaks["passed"] else 0),
        broken=sum(
            bool(each & {"invalid", "forgot", "failed"}) and "missing" not in each for each in kinds
        ),
        depends=sum(any(f.is_guess for f in outcome.findings) for outcome in outcomes),
        left_open=sum(any(f.leaves_open for f in each.findings) for each in outcomes),
        depends_on="summary" if any("depends-on-summary" in each for each in kinds) else "query",
        left_out=added_up(outcome.left_out for outcome in outcomes),
        input_tokens=sum(tokens),
        output_tokens=output,
        delegated_tokens=sum(outcome.delegated_tokens for outcome in outcomes),
        p95_tokens=tokens[math.ceil(0.95 * len(tokens)) - 1] if tokens else 0,
        input_tokens_by_agent=by_agent,
        cost=_sum([outcome.cost for outcome in outcomes]),
        cost_with_caching=_sum([*summed(cost.with_caching).values()]) if cost else None,
        billed=_sum([*summed(cost.billed).values()]) if cost else None,
        set_cost=cost,
        tools_defined=frozenset(tool for each in costings for tool in each.tools.defined),
        tool_calls=calls,
        expense=(estimate or 0) - cost.estimated_saving if cost else sum(tokens) + output,
    )


def _sum(costs: list[float | None]) -> float | None:
    known = [cost for cost in costs if cost is not None]
    return round(math.fsum(known), 9) if len(known) == len(costs) else None
