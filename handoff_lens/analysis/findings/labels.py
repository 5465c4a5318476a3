"""Checks on tools whose arguments a policy hides: they get a label, or nothing at all."""

import re
from collections.abc import Iterator

from ...core.search import Haystack, Needle
from ...policy.kinds import KINDS
from ...policy.labels import LABEL, label_key, tagged_label
from ...policy.secrets import HIDDEN, Forbidden, Secret, label_of
from ...text.words import quote
from ..expectations import NAMELESS
from ..needs import Need, argument_values
from .finding import Finding, Seen

_USUAL_LABELS = {HIDDEN, *(label_of(Secret(kind=kind)) for kind in KINDS)}
# With more words than this around it, a label is part of a note, and not the argument itself.
_MOST_WORDS_BESIDE = 2


def labels_in_calls(seen: Seen) -> Iterator[Finding]:
    for tool, key, value in _arguments(seen):
        for label in LABEL.finditer(value):
            if not _reaches_the_tool(seen, label, tool):
                continue
            plain = f"[{label[1]}]"
            detail = f"{seen.agent} calls {tool} with the label {plain} in {quote(key)}"
            if _is_the_value(label):
                detail += f", so the tool lacks the real value. {_remedy(tool)}"
                yield seen.finding("missing", plain, detail, about=f"the value behind {plain}")
            else:
                yield seen.finding("label", plain, f"{detail}, amid other words.", about=tool)


def masked_arguments(seen: Seen) -> Iterator[Finding]:
    """A scripted reply still gives its tool the real value, which a model could no longer do."""
    if seen.mode.policy is None:
        return
    expectations = seen.expectations
    for tool, _, argument in _arguments(seen):
        for value, rule in expectations.forbidden_in(NAMELESS, argument):
            needle = expectations.tracer.needle(value)
            if seen.search.holds(needle, seen.request) or not _was_given(seen, needle):
                continue
            if tool in _passed_to(seen, needle):
                continue
            is_hidden = any(expectations.forbidden_in(seen.agent, value))
            detail = f"{seen.agent} never receives {quote(value)}, which it gives to {tool}."
            if is_hidden and tool not in _tools_of(rule):
                detail = f"{seen.agent} must not see {quote(value)}, which {tool} needs."
                detail = f"{detail} {_remedy(tool)}"
            about = expectations.about(NAMELESS, rule)
            yield seen.finding("missing", value, detail, inferred=True, about=about)


def is_left_to_labels(seen: Seen, need: Need) -> bool:
    """Whether a label meets a stated need, or `masked_arguments` answers for an inferred one."""
    if seen.mode.policy is None:
        return False
    if need.use != "call":
        return need.use == "stated" and bool(_passed_to(seen, need.needle))
    expectations = seen.expectations
    return any(
        need.needle.is_in(Haystack(value)) or value in need.text
        for _, _, argument in _arguments(seen)
        for value, _ in expectations.forbidden_in(NAMELESS, argument)
        if _was_given(seen, expectations.tracer.needle(value))
    )


def _arguments(seen: Seen) -> Iterator[tuple[str, str, str]]:
    """Each tool, key and value in the reply. A sub-agent is no tool: a label is meant for it."""
    for call in (action.call for action in seen.moment.actions if action.call):
        yield from ((call.call, key, value) for key, value in argument_values(call.args))


def _reaches_the_tool(seen: Seen, label: re.Match[str], tool: str) -> bool:
    """Whether some words in brackets are a label, and one that does not become its value again."""
    plain = f"[{label[1]}]"
    rules = [rule for rule in seen.expectations.secrets(NAMELESS).rules if label_of(rule) == plain]
    if label[2]:
        # The log holds the model's reply, from before the client restored it.
        return bool(rules) and not any(tool in _tools_of(rule) for rule in rules)
    in_its_field = re.compile(rf"{re.escape(label[1])}\W{{1,8}}{re.escape(plain)}")
    results = (part.text for part in seen.request.parts() if part.kind == "result")
    return bool(rules) or plain in _USUAL_LABELS or any(map(in_its_field.search, results))


def _is_the_value(label: re.Match[str]) -> bool:
    """It stands alone, or nearly so, or as a literal in a query or a command."""
    before, after = label.string[: label.start()], label.string[label.end() :]
    words = re.findall(r"\S*\w\S*", LABEL.sub("", label.string))
    return len(words) <= _MOST_WORDS_BESIDE or before.endswith(("'", '"', "=")) or after[:1] == "&"


def _was_given(seen: Seen, needle: Needle) -> bool:
    """A value that the agent made up is none that a policy could keep from it."""
    if original := seen.exchange.original:
        return seen.search.holds(needle, original)
    instructions = seen.timeline.scenario.agent(seen.agent).instructions
    origin = seen.expectations.tracer.origin(needle, seen.timeline.before(seen.moment))
    return origin is not None or needle.is_in(Haystack(instructions))


def _passed_to(seen: Seen, needle: Needle) -> set[str]:
    """The tools that get a value, because the request holds the label that stands for it."""
    tools, key = set[str](), label_key(is_replay=True)
    text = "\n".join(part.text for part in seen.request.parts())
    # The agent's own rules decide. Without any, it may pass on a label that it was handed.
    is_own = any(seen.expectations.forbidden_in(seen.agent, needle.text))
    for value, rules in seen.expectations.held(seen.agent if is_own else NAMELESS).items():
        if needle.is_in(Haystack(value)) and Needle(value).is_in(Haystack(needle.text)):
            passing = [rule for rule in rules if isinstance(rule, Secret) and rule.pass_to]
            if any(tagged_label(rule, value, key).rpartition("_")[2] in text for rule in passing):
                tools.update(*(rule.pass_to for rule in passing))
    return tools


def _tools_of(rule: Forbidden) -> tuple[str, ...]:
    return rule.pass_to if isinstance(rule, Secret) else ()


def _remedy(tool: str) -> str:
    return f"Give the rule pass_to: [{tool}]."
