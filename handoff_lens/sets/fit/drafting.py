"""Writes a policy that keeps what agents were seen to use, and masks what they must not see."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field, replace

from ...analysis.column import Column
from ...analysis.expectations import Expectations
from ...analysis.findings import Finding
from ...core.fields import Path, covers, join_path
from ...modes import FRAMEWORKS, MODES, FrameworkId, Mode
from ...policy import Policy
from ...policy.rules import ANY, Cut, ToolRule
from ...policy.secrets import MOST_RULES, Forbidden, Secrets
from ...text.words import counted
from .evidence import WHOLE, Evidence, evidence_of

LIMIT = (
    "A fit keeps the values that an agent was seen to use. It cannot see what the agent only "
    "reads to decide."
)
_ENOUGH_CALLS = 30
# Two keys with the same fields below them are often a pair, such as billing and shipping.
_ENOUGH_KEYS = 3
RunMode = Callable[[Mode, Policy], Column]
"""Gives a mode's column, checked against a policy."""


@dataclass(frozen=True)
class Fit:
    """A policy, with the reason for each agent's rule on a tool or a secret, and its conflicts."""

    policy: Policy
    tool_reasons: dict[tuple[str, str], str] = field(default_factory=dict)
    secret_reasons: dict[tuple[str, Forbidden], str] = field(default_factory=dict)
    conflicts: tuple[str, ...] = ()


def draft(evidence: Evidence, given: Policy | None = None) -> Fit:
    """What the evidence suggests, which no replay has confirmed. Every rule of `given` stays."""
    given, fit = given or Policy(), Fit(Policy(), conflicts=tuple(evidence.conflicts))
    agents = dict(given.agents)
    for agent, general in evidence.secrets.items():
        name, rules = _own_key(given, agent), given.rules_for(agent)
        kept = dict.fromkeys(rules.must_not_see, "The given policy forbids it.")
        secrets = dict(list((kept | general | kept).items())[:MOST_RULES])
        fit.secret_reasons.update({(name, rule): why for rule, why in secrets.items()})
        tools = dict(rules.tools)
        for tool in (tool for owner, tool in evidence.inherited if owner == agent):
            # A new rule for a tool would override the given one, or the given "*".
            if tool in rules.tools or ANY in rules.tools:
                continue
            rule, fit.tool_reasons[name, tool] = _tool_rule(
                evidence, agent, tool, Secrets(list(secrets))
            )
            if rule != "keep":
                tools[tool] = rule
        if general or tools != rules.tools:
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


def fit_one(expectations: Expectations, bases: list[Mode], run: RunMode) -> tuple[Fit, Column]:
    """Fit one conversation, on the first of `bases` where the result works, or else the nearest."""
    evidence = evidence_of(expectations)
    drafted = draft(evidence, expectations.policy)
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


def _tool_rule(evidence: Evidence, agent: str, tool: str, secrets: Secrets) -> tuple[ToolRule, str]:
    pair, seen = (agent, tool), counted(evidence.conversations, "conversation")
    # With few calls to go by, it may be luck that somebody also put a value into words.
    is_sure = evidence.inherited[pair] >= _ENOUGH_CALLS
    used, paths = (evidence.vital if is_sure else evidence.used).get(pair), evidence.fields[tool]
    beyond = " that the words do not hold too" if is_sure else ""
    if evidence.own[pair] >= evidence.inherited[pair] or (evidence.own[pair] and not used):
        return "keep", f"{agent} calls it itself."
    if used is None:
        return "drop", f"In {seen}, {agent} used nothing from it{beyond}."
    if WHOLE in used:
        return "keep", f"{agent} uses its text, which has no fields."
    allowed = (p for p in paths if not any(covers(r.path, p) for r in secrets.fields_of(tool)))
    likely = set() if is_sure else {p for p in allowed if _is_asked_for(p, evidence, agent)}
    wanted = [path for path in paths if path in used or path in likely]
    if len(wanted) == len(paths) or not all(map(all, wanted)):
        return "keep", f"{agent} uses all of it."
    if not wanted:
        return Cut(fields=[]), f"{agent} used the call's arguments, and nothing of its result."
    some = f"{len(used)} of its {counted(len(paths), 'field')}"
    why = f"In {seen}, {some} gave {agent} a value{beyond}."
    if len(wanted) > len(used):
        why += " The others that are kept are named like its own tools' arguments."
    return Cut(fields=list(dict.fromkeys(map(join_path, _for_any_key(wanted, paths))))), why


def _for_any_key(wanted: list[Path], known: Iterable[Path]) -> Iterator[Path]:
    """Turn `cars.golf.vin` into `cars.*.vin` if many keys have the same field below them."""
    counts = Counter(each for path in known for each in _starred(path))
    for path in wanted:
        yield next((each for each in _starred(path) if counts[each] >= _ENOUGH_KEYS), path)


def _starred(path: Path) -> Iterator[Path]:
    return ((*path[:at], "*", *path[at + 1 :]) for at in range(len(path) - 1))


def _is_asked_for(path: Path, evidence: Evidence, agent: str) -> bool:
    """A field that is named like one of the agent's arguments will be used sooner or later."""
    return bool(path) and path[-1] in evidence.arguments.get(agent, ())
