"""The gate for CI: whether every conversation passes, told without giving a secret away."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from ..analysis.cautions import about_the_log
from ..analysis.column import Column, State
from ..analysis.coverage import Key, idle_rules, named, rules_met
from ..analysis.expectations import Expectations
from ..analysis.findings import Finding
from ..comparison import Comparison
from ..core.errors import InputError
from ..importers import Imported
from ..policy import Policy
from .discreet import discreet
from .files import Damage, Listed

Compare = Callable[[Imported], Comparison]


@dataclass(frozen=True)
class Result:
    """One conversation under one mode. `over_budget` has a sentence for each such request."""

    conversation: str
    mode: str
    state: State
    facts: State
    leaks: State
    largest_request: int
    findings: tuple[Finding, ...]
    over_budget: tuple[str, ...]


@dataclass
class Gate:
    """What `check` found. `idle` has a sentence for each rule that matched nothing."""

    strict: bool
    results: list[Result] = field(default_factory=list)
    unreadable: list[tuple[str, str]] = field(default_factory=list)
    idle: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)

    def tally(self) -> dict[str, Counter[State]]:
        counts: dict[str, Counter[State]] = {}
        for result in self.results:
            counts.setdefault(result.mode, Counter())[result.state] += 1
        return counts

    @property
    def strict_failures(self) -> list[str]:
        """What fails only under `--strict`."""
        idle = (m for m, counts in self.tally().items() if not counts["passed"] + counts["failed"])
        return [*(f"Nothing was checked for {m}." for m in idle), *self.idle] if self.strict else []

    @property
    def exit_code(self) -> int:
        if self.strict_failures or any(result.state == "failed" for result in self.results):
            return 1
        return 2 if self.unreadable else 0


def check_all(
    conversations: Iterable[Listed],
    compare: Compare,
    *,
    policy: Policy | None = None,
    budget: int | None = None,
    strict: bool = False,
) -> Gate:
    gate, met, damage = Gate(strict), set[Key](), Damage()
    for listed in conversations:
        try:
            imported = listed.load()
            damage.note(listed, imported)
            comparison = compare(imported)
        except InputError as error:
            gate.unreadable.append((listed.name, str(error)))
            continue
        gate.results += [_result(listed.name, column, budget) for column in comparison.columns]
        gate.idle += [f"{listed.name}: {line}" for line in _idle_in(comparison.expectations)]
        doubts = (each for column in comparison.columns for each in about_the_log(column))
        gate.cautions += [f"{listed.name}: {each}" for each in dict.fromkeys(doubts)]
        met |= rules_met(comparison.expectations)
    gate.unreadable += damage.unreadable
    gate.cautions += damage.warnings
    # A policy is for all conversations, so one that meets a rule is enough.
    gate.idle += idle_rules(policy, met) if policy and gate.results else []
    return gate


def _result(name: str, column: Column, budget: int | None) -> Result:
    over = tuple(
        f"{column.run.by_moment[key].agent} receives {tokens:,} tokens, and the most allowed is "
        f"{budget:,}. [request {key}]"
        for key, tokens in column.tokens.items()
        if budget and tokens > budget
    )
    findings = tuple(discreet(each, column.expectations) for each in column.findings)
    largest = max(column.tokens.values(), default=0)
    result = Result(
        name, column.mode.id, column.state, column.facts, column.leaks, largest, findings, over
    )
    return replace(result, state="failed") if over else result


def _idle_in(expectations: Expectations) -> list[str]:
    return [
        f"The rule that {agent.name} must not see {named(rule, number)} matched nothing."
        for agent in expectations.timeline.scenario.agents
        for number, rule in enumerate(agent.must_not_see, 1)
        if (agent.name, rule) in expectations.absent
    ]
