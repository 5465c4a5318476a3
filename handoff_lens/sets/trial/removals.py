"""What a policy leaves out, as pieces that can be put back one by one."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from ...core.fields import Path, covers, join_path, split_path
from ...policy import Policy
from ...policy.rules import ANY, Cut, Rules, ToolRule
from .pairs import Pair


class RuleRemoval(NamedTuple):
    """One thing that the rules under the key `agent` leave out. No `must_not_see` is one."""

    agent: str
    kind: Literal["turns", "answers", "clip", "result", "field"]
    tool: str = ""
    path: Path = ()

    @property
    def words(self) -> str:
        what = {
            "turns": "the earlier turns",
            "answers": "the earlier answers",
            "clip": f"the whole length of {self.tool}",
            "result": f"the results of {self.tool}",
            "field": join_path((self.tool, *self.path)),
        }[self.kind]
        return f"{what} for {'every agent' if self.agent == ANY else self.agent}"


def removals_of(policy: Policy, pairs: Iterable[Pair]) -> list[RuleRemoval]:
    """All that the policy may have taken from these requests, but for what is forbidden."""
    allowed: dict[RuleRemoval, bool] = {}
    for pair in pairs:
        if (key := policy.key_for(pair.first.agent)) is not None:
            for removal, is_allowed in _removals(key, policy.agents[key], pair):
                allowed[removal] = allowed.get(removal, True) and is_allowed
    return sorted(removal for removal in allowed if allowed[removal])


def put_back(policy: Policy, back: Collection[RuleRemoval], every: Sequence[RuleRemoval]) -> Policy:
    """The policy without the removals `back`, which are some of `every`."""
    agents = {}
    for agent, rules in policy.agents.items():
        own = [each for each in back if each.agent == agent]
        tools = dict(rules.tools)
        for tool in {each.tool for each in own if each.tool}:
            fields = [e.path for e in every if (e.agent, e.kind, e.tool) == (agent, "field", tool)]
            tools[tool] = _rule(tools[tool], [each for each in own if each.tool == tool], fields)
        kinds = {each.kind for each in own}
        turns = None if "turns" in kinds else rules.turns
        answers = "all" if "answers" in kinds else rules.answers
        agents[agent] = rules.model_copy(
            update={"tools": tools, "turns": turns, "answers": answers}
        )
    return policy.model_copy(update={"agents": agents})


def _removals(agent: str, rules: Rules, pair: Pair) -> Iterator[tuple[RuleRemoval, bool]]:
    """Each removal, and whether this conversation allows it to be put back."""
    expectations = pair.conversation.expectations
    secrets = expectations.secrets(pair.first.agent)

    def stays_masked(text: str) -> bool:
        # A scenario may forbid more than the policy masks.
        return all(hit.rule in rules.must_not_see for hit in secrets.find(text))

    if rules.turns:
        yield RuleRemoval(agent, "turns"), True
    if rules.answers != "all":
        yield RuleRemoval(agent, "answers"), True
    for tool, text in expectations.results:
        key = tool if tool in rules.tools else ANY
        rule, fields = rules.tools.get(key, "keep"), expectations.fields(text)
        if isinstance(rule, Cut) and rule.clip:
            yield RuleRemoval(agent, "clip", key), stays_masked(text)
        if not fields.is_data and _removes(rule, ()):
            yield RuleRemoval(agent, "result", key), stays_masked(text)
        for path, values in fields.values.items():
            if path and _removes(rule, path):
                is_forbidden = any(covers(each.path, path) for each in secrets.fields_of(tool))
                is_allowed = not is_forbidden and stays_masked("\n".join(values))
                yield RuleRemoval(agent, "field", key, path), is_allowed


def _removes(rule: ToolRule, path: Path) -> bool:
    if not isinstance(rule, Cut):
        return rule == "drop"
    is_unlisted = rule.fields is not None and not _names(rule.fields, path)
    return is_unlisted or _names(rule.without or [], path)


def _names(paths: Iterable[str], path: Path) -> bool:
    return any(covers(split_path(each), path) for each in paths)


def _rule(rule: ToolRule, back: list[RuleRemoval], removed: list[Path]) -> ToolRule:
    kinds = {each.kind for each in back}
    paths = [each.path for each in back if each.kind == "field"]
    cut = rule if isinstance(rule, Cut) else Cut(fields=[])
    fields = None
    if cut.fields is not None and "result" not in kinds:
        fields = [*cut.fields, *(join_path(p) for p in paths if not _names(cut.fields, p))]
    without = []
    for name in cut.without or ():
        if any(_names([name], path) for path in paths):
            # The rule named more than is put back, so now it names the rest.
            without += [join_path(p) for p in removed if _names([name], p) and p not in paths]
        else:
            without.append(name)
    clip = None if "clip" in kinds else cut.clip
    if fields is None and not without and clip is None:
        return "compact"
    return Cut(fields=fields, without=without or None, clip=clip)
