"""An audit added up: for each mode, how often it fails, why, and what it costs."""

import math
from collections import Counter
from dataclasses import dataclass, field

from ..analysis.column import Outcome, State
from ..analysis.coverage import idle_rules
from ..analysis.findings import Finding
from ..analysis.tokens import is_rough
from ..modes import Mode
from .audit import Audit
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


@dataclass(frozen=True)
class ModeTotal:
    """One mode over the set. Costs are the dollars of all its conversations together."""

    mode: Mode
    states: Counter[State]
    lost: Rate
    leaked: Rate
    broken: int
    """Conversations that fail in some other way, such as an invalid request."""
    depends: int
    """Conversations whose outcome rests on a query that the log does not have."""
    input_tokens: int
    output_tokens: int
    delegated_tokens: int
    p95_tokens: int
    input_tokens_by_agent: Counter[str]
    cost: float | None
    cost_with_caching: float | None
    expense: float
    """What modes are ranked by: the estimated bill or, without a price, the tokens."""

    @property
    def conversations(self) -> int:
        return self.states.total()

    @property
    def mean_tokens(self) -> int:
        return round(self.input_tokens / (self.conversations or 1))

    def monthly(self, runs: int, *, caching: bool = False) -> float | None:
        cost = self.cost_with_caching if caching else self.cost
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
        return next((each for each in self.modes if each.mode.id == "as-recorded"), self.modes[0])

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
        modes.append(_total(mode, list(outcomes.values())))
        for place, outcome in outcomes.items():
            found = {
                (f.kind, f.agent, f.about): f
                for f in outcome.findings
                if f.kind != "depends-on-query"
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


def _total(mode: Mode, outcomes: list[Outcome]) -> ModeTotal:
    facts, leaks = Counter(o.facts for o in outcomes), Counter(o.leaks for o in outcomes)
    kinds = [{finding.kind for finding in outcome.findings} for outcome in outcomes]
    tokens = sorted(outcome.input_tokens for outcome in outcomes)
    output = sum(outcome.output_tokens for outcome in outcomes)
    by_agent: Counter[str] = Counter()
    for outcome in outcomes:
        by_agent.update(outcome.input_tokens_by_agent)
    estimate = _sum([outcome.estimate for outcome in outcomes])
    return ModeTotal(
        mode=mode,
        states=Counter(outcome.state for outcome in outcomes),
        lost=Rate(facts["failed"], facts["failed"] + facts["passed"]),
        # Once the rules are seen to find something, a conversation without it does not leak.
        leaked=Rate(leaks["failed"], len(outcomes) if leaks["failed"] + leaks["passed"] else 0),
        broken=sum(
            bool(each & {"invalid", "forgot", "failed"}) and "missing" not in each for each in kinds
        ),
        depends=sum("depends-on-query" in each for each in kinds),
        input_tokens=sum(tokens),
        output_tokens=output,
        delegated_tokens=sum(outcome.delegated_tokens for outcome in outcomes),
        p95_tokens=tokens[math.ceil(0.95 * len(tokens)) - 1] if tokens else 0,
        input_tokens_by_agent=by_agent,
        cost=_sum([outcome.cost for outcome in outcomes]),
        cost_with_caching=_sum([outcome.cost_with_caching for outcome in outcomes]),
        expense=sum(tokens) + output if estimate is None else estimate,
    )


def _sum(costs: list[float | None]) -> float | None:
    known = [cost for cost in costs if cost is not None]
    return round(math.fsum(known), 9) if len(known) == len(costs) else None
