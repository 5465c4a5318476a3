"""Writes a policy that masks what is forbidden and compacts JSON, and trims only when asked."""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field, replace

from ...analysis.column import Column
from ...analysis.expectations import Expectations
from ...analysis.findings import Finding
from ...modes import FRAMEWORKS, MODES, FrameworkId, Mode
from ...policy import Policy
from ...policy.rules import ANY, Rules, ToolRule
from ...policy.secrets import MOST_RULES, Forbidden
from ...text.words import listed
from .evidence import Evidence, Pair, evidence_of
from .forbidden import value_name, without_passing
from .trimming import Trim, trim_for

SAFE = "A fit masks what is forbidden and takes the spaces out of JSON. It removes nothing else."
LIMIT = (
    "Trimming leaves out long texts and lists that an agent was not seen to use. The agent may "
    "still read them to decide, so try it on a real model first."
)
RunMode = Callable[[Mode, Policy], Column]
"""Gives a mode's column, checked against a policy."""


@dataclass(frozen=True)
class Fit:
    """A policy, with the reason for each agent's rule on a tool or a secret, and its conflicts.

    `tool_reasons` has the rules that leave something out, with the largest saving first.
    """

    policy: Policy
    tool_reasons: dict[tuple[str, str], str] = field(default_factory=dict)
    secret_reasons: dict[tuple[str, Forbidden], str] = field(default_factory=dict)
    conflicts: tuple[str, ...] = ()

    def lines(self) -> list[str]:
        """What a user should look over: each trim, each `pass_to` and each conflict."""
        trims = [f"{agent}, {tool}: {why}" for (agent, tool), why in self.tool_reasons.items()]
        passes = [
            f"{agent} sees a label for {value_name(rule)}, and pass_to gives the real one to "
            f"{listed(rule.pass_to)}."
            for agent, rule in self.secret_reasons
            if not isinstance(rule, str) and rule.pass_to
        ]
        return [*trims, *passes, *self.conflicts]


def draft(evidence: Evidence, given: Policy | None = None, *, trim: bool = False) -> Fit:
    """What the evidence suggests, which no replay has confirmed. Every rule of `given` stays.

    With `trim`, a `without` or a `drop` may take the place of a given `compact`.
    """
    given, fit = given or Policy(), Fit(Policy(), conflicts=tuple(evidence.conflicts))
    trims = _trims(evidence, given) if trim else {}
    for (agent, tool), each in trims.items():
        fit.tool_reasons[_own_key(given, agent), tool] = each.reason
    agents = dict(given.agents)
    for agent in evidence.secrets:
        name, rules = _own_key(given, agent), given.rules_for(agent)
        secrets = _secrets(evidence, agent, rules)
        fit.secret_reasons.update({(name, rule): why for rule, why in secrets.items()})
        tools = _tools(evidence, agent, rules, trims)
        if list(secrets) != rules.must_not_see or tools != rules.tools:
            # An agent that is listed inherits nothing from "*", so it starts from a copy.
            agents[name] = rules.model_copy(update={"must_not_see": list(secrets), "tools": tools})
    return replace(fit, policy=Policy(agents=agents))


def with_leaks_mended(fit: Fit, findings: Iterable[Finding], texts: Container[str]) -> Fit:
    """Add a text rule for each value that a kind or a field rule has let through.

    Only `texts` are added, which are those that the conversations list themselves.
    """
    for leak in (
        finding
        for finding in findings
        if finding.kind == "leak" and finding.message and finding.text in texts
    ):
        name, rules = _own_key(fit.policy, leak.agent), fit.policy.rules_for(leak.agent)
        if leak.text not in rules.must_not_see and len(rules.must_not_see) < MOST_RULES:
            more = rules.model_copy(update={"must_not_see": [*rules.must_not_see, leak.text]})
            why = "It also stands outside its field, so only the text itself hides it."
            reasons = fit.secret_reasons | {(name, leak.text): why}
            policy = Policy(agents={**fit.policy.agents, name: more})
            fit = replace(fit, policy=policy, secret_reasons=reasons)
    return fit


def fit_one(
    expectations: Expectations, bases: list[Mode], run: RunMode, *, trim: bool = False
) -> tuple[Fit, Column]:
    """Fit one conversation, on the first of `bases` where the result works, or else the nearest."""
    evidence = evidence_of(expectations)
    drafted = draft(evidence, expectations.policy, trim=trim)
    tried = []
    for base in bases:
        fit, column = drafted, run(base.with_policy(drafted.policy), drafted.policy)
        if (mended := with_leaks_mended(fit, column.blocking, evidence.texts)) != fit:
            fit, column = mended, run(base.with_policy(mended.policy), mended.policy)
        if column.works:
            return fit, column
        tried.append((fit, column))
    return min(tried, key=lambda each: len(each[1].blocking))


def whole_modes(framework: FrameworkId) -> list[Mode]:
    return [MODES[name] for name in FRAMEWORKS[framework].whole_modes]


def _own_key(policy: Policy, agent: str) -> str:
    """The key under `agents` for this agent alone, in the policy's spelling if it is listed."""
    key = policy.key_for(agent)
    return key if key and key != ANY else agent


def _secrets(evidence: Evidence, agent: str, rules: Rules) -> dict[Forbidden, str]:
    """The given rules and the conversations' own, with `pass_to` where a tool needs the value."""
    reasons = dict.fromkeys(rules.must_not_see, "The given policy forbids it.")
    known = {rule if isinstance(rule, str) else without_passing(rule) for rule in reasons}
    reasons |= {rule: why for rule, why in evidence.secrets[agent].items() if rule not in known}
    secrets: dict[Forbidden, str] = {}
    for rule, why in list(reasons.items())[:MOST_RULES]:
        if not isinstance(rule, str):
            needing = evidence.passed.get((agent, without_passing(rule)), set())
            if tools := sorted(needing - set(rule.pass_to)):
                rule = rule.model_copy(update={"pass_to": (*rule.pass_to, *tools)})
                why += f" {agent} gives such a value to {listed(tools)}, where it is restored."
        secrets.setdefault(rule, why)
    return secrets


def _trims(evidence: Evidence, given: Policy) -> dict[Pair, Trim]:
    """With the largest saving first."""
    trims = {}
    for agent in evidence.secrets:
        rules = given.rules_for(agent).tools
        for tool in evidence.tools_read_by(agent):
            is_open = rules.get(tool, rules.get(ANY, "compact")) == "compact"
            if is_open and (found := trim_for(evidence, agent, tool)):
                trims[agent, tool] = found
    return dict(sorted(trims.items(), key=lambda item: -item[1].saving))


def _tools(
    evidence: Evidence, agent: str, rules: Rules, trims: dict[Pair, Trim]
) -> dict[str, ToolRule]:
    tools = {tool: each.rule for (reader, tool), each in trims.items() if reader == agent}
    for tool, rule in rules.tools.items():
        tools.setdefault(tool, rule)
    for tool in evidence.tools_read_by(agent):
        # A rule for another agent's tool would override a given "*".
        is_taken = ANY in rules.tools and (agent, tool) in evidence.inherited
        if tool in evidence.spaced and not is_taken:
            tools.setdefault(tool, "compact")
    return tools
