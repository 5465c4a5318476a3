"""Turns what one conversation forbids into rules that hold for the next, and finds conflicts."""

from collections.abc import Iterator, Sequence

from ...analysis.expectations import Expectations
from ...analysis.findings.facts import PERSONAL_DATA
from ...analysis.needs import Need, argument_values
from ...core.fields import covers, join_path
from ...core.search import Needle
from ...policy.kinds import KINDS
from ...policy.masking import masked_text
from ...policy.secrets import Forbidden, Secret, Secrets


def general_rules(
    expectations: Expectations, agent: str, needs: list[Need]
) -> dict[Forbidden, str]:
    """The scenario's rules for an agent, each with the reason for its form."""
    rules = expectations.timeline.scenario.agent(agent).must_not_see
    return dict(each for rule in rules for each in _general(rule, needs, expectations))


def without_passing(rule: Secret) -> Secret:
    return rule.model_copy(update={"pass_to": ()})


def passed_to_tools(
    expectations: Expectations, agent: str, rules: Sequence[Forbidden]
) -> Iterator[tuple[Secret, str]]:
    """Each rule that finds a value in the agent's own calls, with the tool that was called.

    Every kind is tried, since another conversation of the set may be the one to forbid it.
    """
    tried = [without_passing(r) for r in (*rules, *PERSONAL_DATA.rules) if isinstance(r, Secret)]
    values = {
        (event.call.call, value)
        for event in expectations.timeline.events
        if event.call and event.visit.agent == agent
        for _, value in argument_values(event.call.args)
    }
    for rule in dict.fromkeys(tried):
        secrets = Secrets([rule], expectations.results)
        yield from ((rule, tool) for tool, value in values if secrets.find(value))


def conflicts(
    expectations: Expectations, agent: str, rules: Sequence[Forbidden], needs: list[Need]
) -> Iterator[str]:
    """The needs that masking takes away and `pass_to` cannot give back. No value is quoted."""
    secrets = Secrets(rules, expectations.results)
    called_with = {need.text for need in needs if need.use == "call"}
    for need in needs:
        hits = secrets.find(need.text) if need.use != "query" else []
        if not hits:
            continue
        is_text = any(isinstance(hit.rule, str) for hit in hits)
        is_for_a_tool = need.use != "answer" and need.text in called_with
        if is_for_a_tool and not is_text:
            continue
        # A field's path may have a secret as one of its keys.
        source = masked_text(expectations.source(need), secrets)
        what = value_name(hits[0].rule)
        line = f"Conflict: {agent} needs {what} from {source}, yet must not see it."
        if need.use == "answer":
            line = f"{agent} quotes {what} from {source} in an answer, which will now hold a label."
        elif is_for_a_tool:
            line += " Forbid it by a kind, a field or a pattern, which can take pass_to."
        yield line


def value_name(rule: Forbidden) -> str:
    """What a rule finds, in words that give neither a text nor a pattern away."""
    if isinstance(rule, str):
        return "a forbidden text"
    if rule.kind:
        return KINDS[rule.kind].one
    return f"the value of {rule.field}" if rule.field else "a match of a forbidden pattern"


def _general(
    rule: Forbidden, needs: list[Need], expectations: Expectations
) -> list[tuple[Forbidden, str]]:
    """A kind or the fields in place of a text, unless that would also hide something needed."""
    if not isinstance(rule, str):
        return [(rule, "The conversation forbids it.")]
    kinds = [hit.rule for hit in PERSONAL_DATA.find(rule) if hit.end - hit.start == len(rule)]
    fields = list(_fields_for(rule, expectations))
    for rules, form in ((kinds[:1], "has this shape"), (fields, "stands in this field")):
        secrets = Secrets(rules, expectations.results)
        hidden = (need for need in needs if secrets.find(need.text))
        if rules and all(Secrets([rule]).find(need.text) for need in hidden):
            return [
                (each, f"A forbidden text {form}, as the next customer's will.") for each in rules
            ]
    return [(rule, "The conversation forbids it, and no kind or field can stand for it.")]


def _fields_for(text: str, expectations: Expectations) -> Iterator[Forbidden]:
    """The fields that hold a text and little else, so that masking them hides no more than it."""
    needle = Needle(text)
    for tool, output in expectations.results:
        fields = expectations.fields(output)
        for path in fields.holding(needle):
            is_alone = path and all(path) and path[-1] != "*"
            has_others_below = any(covers(path, other) for other in fields.values if other != path)
            holders = [value for value in fields.values[path] if any(needle.spans(value))]
            fills_it = holders and all(len(value) <= 2 * len(text) for value in holders)
            if is_alone and fills_it and not has_others_below:
                yield Secret(field=join_path((tool, *path)))
