"""A policy's rules in plain words."""

from ..policy.kinds import KINDS
from ..policy.rules import ANY, Cut, Rules
from ..policy.secrets import Forbidden
from ..text.words import counted, listed, quote, shortlist

_ANSWERS = {"last": "only the last earlier answer", "none": "no earlier answers"}


def secret_name(rule: Forbidden) -> str:
    if isinstance(rule, str):
        return quote(rule, 40)
    return KINDS[rule.kind].many if rule.kind else rule.field or f"matches of {rule.pattern}"


def in_short(rules: Rules) -> str:
    """What an agent gets, to follow the word "Gets". It is empty if the rules change nothing."""
    words = f"the last {counted(rules.turns, 'turn')}" if rules.turns else "the words"
    cuts = [_cut(tool, rule) for tool, rule in rules.tools.items() if isinstance(rule, Cut)]
    if len(cuts) > 1:
        cuts = [f"parts of {counted(len(cuts), 'tool')}"]
    dropped = [tool for tool, rule in rules.tools.items() if rule == "drop"]
    parts = [listed([words, *cuts])] if rules.turns or cuts or dropped else []
    if "compact" in rules.tools.values() and not cuts:
        parts = [*(parts or ["what the mode passes"]), "with compact JSON"]
    parts += [_ANSWERS[rules.answers]] if rules.answers in _ANSWERS else []
    if dropped and not cuts:
        parts.append(
            "without other tools" if ANY in dropped else f"less {counted(len(dropped), 'tool')}"
        )
    if rules.must_not_see and not cuts:
        parts = [*(parts or ["what the mode passes"]), "masked"]
    return ", ".join(parts)


def in_full(agent: str, rules: Rules) -> list[str]:
    """One sentence for each thing that the rules do, for a reader who is no engineer."""
    lines = []
    if rules.must_not_see:
        lines.append(f"Hides {shortlist(map(secret_name, rules.must_not_see))} from {agent}.")
    if rules.turns:
        lines.append(f"Shows {agent} only the last {counted(rules.turns, 'turn')}.")
    if rules.answers in _ANSWERS:
        lines.append(f"Shows {agent} {_ANSWERS[rules.answers]}.")
    for tool, rule in rules.tools.items():
        if isinstance(rule, Cut):
            only = "" if rule.without and rule.fields is None else "only "
            lines.append(f"Shows {agent} {only}{_cut(tool, rule)}.")
    if compact := [_tool(tool) for tool, rule in rules.tools.items() if rule == "compact"]:
        lines.append(f"Takes the spaces out of the JSON of {shortlist(compact)}.")
    if dropped := [_tool(tool) for tool, rule in rules.tools.items() if rule == "drop"]:
        lines.append(f"Leaves out the results of {shortlist(dropped)}.")
    return lines


def _cut(tool: str, rule: Cut) -> str:
    if rule.fields is not None:
        return f"{counted(len(rule.fields), 'field')} of {_tool(tool)}"
    if rule.without or not rule.clip:
        return f"all but {counted(len(rule.without or ()), 'field')} of {_tool(tool)}"
    return f"{counted(rule.clip, 'character')} of {_tool(tool)}"


def _tool(name: str) -> str:
    return "other agents' tools" if name == ANY else name
