"""What one conversation shows about the history that each agent uses."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...analysis.expectations import Expectations
from ...analysis.findings.facts import PERSONAL_DATA
from ...analysis.needs import Need, argument_values
from ...core.fields import Path, join_path
from ...core.search import Haystack, Needle
from ...policy.secrets import Forbidden, Secret, Secrets
from ...text.words import quote
from ...timeline import Event, Moment

Pair = tuple[str, str]
"""An agent, and a tool."""
WHOLE: Path = ()
# A shorter word would be found in almost any answer by chance.
_QUOTED_LENGTHS = range(4, 121)


@dataclass
class Evidence:
    """Small enough to send between processes, and added up over many conversations.

    `inherited` and `own` count the calls whose results an agent could read, by who made them.
    `used` counts, for each field, the conversations in which it held a value that the agent used.
    `vital` counts the same for values that nobody had put into words.
    `secrets` has each agent's rules in their general form, with the reason for that form, and
    `texts` the forbidden texts as they were written.
    """

    conversations: int = 0
    inherited: Counter[Pair] = field(default_factory=Counter)
    own: Counter[Pair] = field(default_factory=Counter)
    fields: dict[str, dict[Path, None]] = field(default_factory=dict)
    used: dict[Pair, Counter[Path]] = field(default_factory=dict)
    vital: dict[Pair, Counter[Path]] = field(default_factory=dict)
    arguments: dict[str, set[str]] = field(default_factory=dict)
    secrets: dict[str, dict[Forbidden, str]] = field(default_factory=dict)
    texts: set[str] = field(default_factory=set)
    conflicts: dict[str, None] = field(default_factory=dict)

    def add(self, other: "Evidence") -> None:
        self.conversations += other.conversations
        self.inherited += other.inherited
        self.own += other.own
        self.conflicts |= other.conflicts
        self.texts |= other.texts
        for tool, paths in other.fields.items():
            self.fields.setdefault(tool, {}).update(paths)
        for ours, theirs in ((self.used, other.used), (self.vital, other.vital)):
            for pair, counts in theirs.items():
                ours.setdefault(pair, Counter()).update(counts)
        for agent, names in other.arguments.items():
            self.arguments.setdefault(agent, set()).update(names)
        for agent, rules in other.secrets.items():
            self.secrets.setdefault(agent, {}).update(rules)


def evidence_of(expectations: Expectations) -> Evidence:
    timeline, evidence = expectations.timeline, Evidence(1)
    calls = [event for event in timeline.events if event.call]
    # A timeline gives a parent later requests, which after a one-way handoff a log does not have.
    sent = expectations.recorded.by_moment if expectations.recorded else timeline.moments
    for tool, output in expectations.results:
        evidence.fields.setdefault(tool, {}).update(
            dict.fromkeys(expectations.fields(output).values)
        )
    for agent in timeline.scenario.agents:
        moments = [each for each in timeline.moments.values() if each.visit.agent == agent.name]
        needs = [n for m in moments for n in (*expectations.uses(m), *expectations.needs_at(m))]
        last_request = max((each.start for each in moments if each.key in sent), default=0)
        for event in calls:
            if event.call and event.index < last_request:
                is_own = event.visit.agent == agent.name
                (evidence.own if is_own else evidence.inherited)[agent.name, event.call.call] += 1
            if event.call and event.visit.agent == agent.name:
                evidence.arguments.setdefault(agent.name, set()).update(_keys(event.call.args))
        for tool, paths in _used(expectations, needs, calls).items():
            evidence.used[agent.name, tool] = Counter(paths)
        unspoken = [n for n in needs if not _is_in_the_words(n.needle, n.moment, expectations)]
        for tool, paths in _used(expectations, unspoken, calls).items():
            evidence.vital[agent.name, tool] = Counter(paths)
        for moment in moments:
            _add_copied(evidence, expectations, moment, calls)
        general = (
            each for rule in agent.must_not_see for each in _general(rule, needs, expectations)
        )
        evidence.secrets[agent.name] = dict(general)
        evidence.texts |= {rule for rule in agent.must_not_see if isinstance(rule, str)}
        evidence.conflicts |= dict.fromkeys(_conflicts(agent.name, needs, expectations))
    return evidence


def _used(
    expectations: Expectations, needs: list[Need], calls: list[Event]
) -> dict[str, set[Path]]:
    """Every field that held a used value.

    Two fields may hold the same value here and differ in the next conversation, so both are kept.
    """
    used: dict[str, set[Path]] = {}
    for need in needs:
        for event in calls:
            if event.call is None or event.index >= need.moment.start:
                break
            if expectations.tracer.gives(event, need.needle):
                paths = expectations.fields(expectations.tracer.given(event).text).holding(
                    need.needle
                )
                used.setdefault(event.call.call, set()).update(paths or [WHOLE])
            elif event is need.origin:
                # Only the call's arguments have it, so the call must stay.
                used.setdefault(event.call.call, set())
    return used


def _add_copied(
    evidence: Evidence, expectations: Expectations, moment: Moment, calls: list[Event]
) -> None:
    """Count the fields of others' results whose whole value a reply repeats, such as `CA`.

    Such a match may be chance, so it fails no mode. It is still a reason to keep the field.
    """
    own = (action.call for action in moment.actions if action.call)
    passed = {value.lower() for call in own for _, value in argument_values(call.args)}
    words = Haystack(moment.words.text if moment.words and not moment.is_relay else "")
    if not passed and not words.text:
        return
    for tool, path, value in _others_values(expectations, moment, calls):
        pair, needle = (moment.visit.agent, tool), expectations.tracer.needle(value)
        is_passed = value.lower() in passed and not _matches_by_chance(value)
        if not is_passed and not (len(value) in _QUOTED_LENGTHS and needle.is_in(words)):
            continue
        evidence.used.setdefault(pair, Counter())[path] = 1
        # An answer may say "available" without having read it.
        is_plain_word = not is_passed and value.isalpha() and value.islower()
        if not is_plain_word and not _is_in_the_words(needle, moment, expectations):
            evidence.vital.setdefault(pair, Counter())[path] = 1


def _matches_by_chance(value: str) -> bool:
    """Some field of almost any result holds a 0 or a no."""
    return len(value) == 1 or value.lower() in ("yes", "no")


def _others_values(
    expectations: Expectations, moment: Moment, calls: list[Event]
) -> Iterator[tuple[str, Path, str]]:
    for event in calls:
        if event.call and event.index < moment.start and event.visit.agent != moment.visit.agent:
            for path, values in expectations.fields(event.call.output).values.items():
                yield from ((event.call.call, path, value) for value in values if value)


def _is_in_the_words(needle: Needle, moment: Moment, expectations: Expectations) -> bool:
    tracer, earlier = expectations.tracer, expectations.timeline.events[: moment.start]
    said = (
        tracer.given(e) if e.kind == "user" else tracer.written(e) for e in earlier if not e.call
    )
    return any(map(needle.is_in, said))


def _keys(arguments: object) -> Iterator[str]:
    if isinstance(arguments, dict):
        yield from arguments
        yield from _keys(list(arguments.values()))
    elif isinstance(arguments, list):
        for item in arguments:
            yield from _keys(item)


def _general(
    rule: Forbidden, needs: list[Need], expectations: Expectations
) -> list[tuple[Forbidden, str]]:
    """A kind or the fields in place of a text, unless that would also hide something needed."""
    if not isinstance(rule, str):
        return [(rule, "The conversation forbids it.")]
    needle = Needle(rule)
    kinds = [hit.rule for hit in PERSONAL_DATA.find(rule) if hit.end - hit.start == len(rule)]
    fields: list[Forbidden] = [
        Secret(field=join_path((tool, *path)))
        for tool, output in expectations.results
        for path in expectations.fields(output).holding(needle)
        if path and all(path)
    ]
    for rules, form in ((kinds[:1], "has this shape"), (fields, "stands in this field")):
        secrets = Secrets(rules, expectations.results)
        hidden = (need for need in needs if secrets.find(need.text))
        if rules and all(Secrets([rule]).find(need.text) for need in hidden):
            return [
                (each, f"A forbidden text {form}, as the next customer's will.") for each in rules
            ]
    return [(rule, "The conversation forbids it, and no kind or field can stand for it.")]


def _conflicts(agent: str, needs: list[Need], expectations: Expectations) -> Iterator[str]:
    for need in needs:
        for hit in expectations.secrets(agent).find(need.text)[:1]:
            what = (
                quote(need.text, 40)
                if isinstance(hit.rule, str)
                else expectations.about(agent, hit.rule)
            )
            source = expectations.source(need)
            yield f"Conflict: {agent} needs {what} from {source}, yet must not see it."
