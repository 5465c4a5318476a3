"""Which rules of a policy meet anything in a conversation. One that never does protects nothing."""

from collections.abc import Collection, Iterator

from ..core.fields import covers, leaves, read_data, split_path
from ..policy import Policy
from ..policy.rules import ANY, Cut
from ..policy.secrets import Forbidden
from ..text.words import quote
from .expectations import Expectations

Key = tuple[str, ...]
"""An agent's key in the policy, then a section, a rule's name, and a field."""


def rules_met(expectations: Expectations) -> frozenset[Key]:
    policy, scenario = expectations.policy or Policy(), expectations.timeline.scenario
    tools = {ANY, *(tool for tool, _ in expectations.results), *(t.name for t in scenario.tools)}
    tools.update(*(agent.tools for agent in scenario.agents))
    tools.update(expectations.recorded.transfers if expectations.recorded else ())
    met: set[Key] = set()
    for caller in expectations.callers:
        key, rules = policy.key_for(caller) or "", policy.rules_for(caller)
        met.add((key,))
        for number, rule in enumerate(rules.must_not_see, 1):
            if (caller, rule) not in expectations.absent:
                met.add((key, "must_not_see", str(number)))
        for tool in tools.intersection(rules.tools):
            met.add((key, "tools", tool))
            met |= {
                (key, "tools", tool, f) for f in _fields_met(expectations, tool, rules.tools[tool])
            }
    return frozenset(met)


def idle_rules(policy: Policy, met: Collection[Key]) -> list[str]:
    """A sentence for each rule that met nothing. None quotes a forbidden text."""
    secrets = (
        f"The rule that {agent} must not see {named(rule, number)} matched nothing."
        for agent, rules in policy.agents.items()
        for number, rule in enumerate(rules.must_not_see, 1)
        if (agent,) in met and (agent, "must_not_see", str(number)) not in met
    )
    names = (f"A rule protects nothing: there is no {each}." for each in unknown_names(policy, met))
    return [*dict.fromkeys(names), *secrets]


def unknown_names(policy: Policy, met: Collection[Key]) -> Iterator[str]:
    """The agents, tools and fields that a policy names, and that never occur."""
    for agent, rules in policy.agents.items():
        if (agent,) not in met:
            yield from [] if agent == ANY else [f"agent {quote(agent)}"]
            continue
        for tool, rule in rules.tools.items():
            if (agent, "tools", tool) not in met:
                yield f"tool {quote(tool)}"
                continue
            absent = (each for each in _fields(rule) if (agent, "tools", tool, each) not in met)
            yield from (f"field {quote(each)} in {tool}" for each in absent)


def named(rule: Forbidden, number: int) -> str:
    if isinstance(rule, str):
        return f"forbidden text {number}"
    return " ".join(f"the {key} {value}" for key, value in rule.model_dump().items() if value)


def _fields(rule: object) -> list[str]:
    return rule.fields or [] if isinstance(rule, Cut) else []


def _fields_met(expectations: Expectations, tool: str, rule: object) -> list[str]:
    texts = [text for name, text in expectations.results if tool in (ANY, name) and _fields(rule)]
    paths = {path for text in texts for path, _ in leaves(read_data(text))}
    return [f for f in _fields(rule) if any(covers(split_path(f), path) for path in paths)]
