"""What one conversation shows about the history that each agent reads and uses."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial

from ...analysis.expectations import Expectations
from ...analysis.needs import Need, argument_values
from ...core.fields import Path
from ...core.search import Haystack
from ...policy.secrets import Forbidden, Secret
from ...policy.steps.compact import compacted
from ...timeline import Event, Moment
from .contents import LONG_TEXT, WHOLE, Contents, Mentions, contents_of, instructions_of, setup_of
from .forbidden import conflicts, general_rules, passed_to_tools

Pair = tuple[str, str]
"""An agent, and a tool."""
_InBrief = Callable[[Moment], Haystack]
# A shorter word would be found in almost any answer by chance.
_QUOTED_LENGTHS = range(4, 121)
# An answer that shares this many long words with a text is taken to retell it.
_LONG_WORD, _RETOLD_FROM = re.compile(r"\w{6,}"), 3


@dataclass
class Evidence:
    """Small enough to send between processes, and added up over many conversations.

    `inherited` and `own` count the requests in which an agent could read a tool's result, by who
    made the call. `used` has the fields that held a value which the agent used, and `named` the
    tools that its instructions name. `spaced` has the tools that return JSON with spaces.
    `secrets` has each agent's rules in their general form, with the reason for that form, and
    `texts` the forbidden texts as they were written. `passed` has, for an agent and a rule, the
    tools to which the agent gave a value that the rule finds.
    """

    conversations: int = 0
    inherited: Counter[Pair] = field(default_factory=Counter)
    own: Counter[Pair] = field(default_factory=Counter)
    contents: dict[str, Contents] = field(default_factory=dict)
    used: dict[Pair, set[Path]] = field(default_factory=dict)
    named: set[Pair] = field(default_factory=set)
    spaced: set[str] = field(default_factory=set)
    secrets: dict[str, dict[Forbidden, str]] = field(default_factory=dict)
    texts: set[str] = field(default_factory=set)
    passed: dict[tuple[str, Secret], set[str]] = field(default_factory=dict)
    conflicts: dict[str, None] = field(default_factory=dict)

    def add(self, other: "Evidence") -> None:
        self.conversations += other.conversations
        self.inherited += other.inherited
        self.own += other.own
        self.named |= other.named
        self.spaced |= other.spaced
        self.conflicts |= other.conflicts
        self.texts |= other.texts
        for tool, contents in other.contents.items():
            self.contents.setdefault(tool, Contents()).add(contents)
        for pair, paths in other.used.items():
            self.used.setdefault(pair, set()).update(paths)
        for key, tools in other.passed.items():
            self.passed.setdefault(key, set()).update(tools)
        for agent, rules in other.secrets.items():
            self.secrets.setdefault(agent, {}).update(rules)

    def tools_read_by(self, agent: str) -> list[str]:
        return [tool for reader, tool in {**self.inherited, **self.own} if reader == agent]


def evidence_of(expectations: Expectations) -> Evidence:
    evidence, mentions = Evidence(1), Mentions(setup_of(expectations))
    for tool, output in expectations.results:
        found = contents_of(output, expectations, mentions)
        evidence.contents.setdefault(tool, Contents()).add(found)
        if compacted(output) != output.strip():
            evidence.spaced.add(tool)
    for agent in expectations.timeline.scenario.agents:
        _add_agent(evidence, expectations, agent.name)
        evidence.texts |= {rule for rule in agent.must_not_see if isinstance(rule, str)}
    return evidence


def _add_agent(evidence: Evidence, expectations: Expectations, agent: str) -> None:
    timeline = expectations.timeline
    calls = [event for event in timeline.events if event.call]
    moments = [each for each in timeline.moments.values() if each.visit.agent == agent]
    needs = [n for m in moments for n in (*expectations.uses(m), *expectations.needs_at(m))]
    # A timeline gives a parent later requests, which after a one-way handoff a log does not have.
    sent = expectations.recorded.by_moment if expectations.recorded else timeline.moments
    for event in calls:
        reads = sum(event.index < each.start for each in moments if each.key in sent)
        if event.call and reads:
            counts = evidence.own if event.visit.agent == agent else evidence.inherited
            counts[agent, event.call.call] += reads
    mentions = Mentions(instructions_of(expectations, agent))
    evidence.named |= {(agent, tool) for tool in evidence.contents if mentions.has(tool)}
    in_brief = cache(partial(_in_brief, expectations, calls))
    for tool, paths in _needed(expectations, needs, calls, in_brief):
        evidence.used.setdefault((agent, tool), set()).update(paths)
    for moment in moments:
        for tool, path in _repeated(expectations, moment, calls, in_brief):
            evidence.used.setdefault((agent, tool), set()).add(path)
    general = evidence.secrets[agent] = general_rules(expectations, agent, needs)
    given = expectations.policy.rules_for(agent).must_not_see if expectations.policy else []
    rules = [*given, *general]
    for rule, tool in passed_to_tools(expectations, agent, rules):
        evidence.passed.setdefault((agent, rule), set()).add(tool)
    evidence.conflicts |= dict.fromkeys(conflicts(expectations, agent, rules, needs))


def _needed(
    expectations: Expectations, needs: list[Need], calls: list[Event], in_brief: _InBrief
) -> Iterator[tuple[str, list[Path]]]:
    """Every field that held a need.

    Two fields may hold the same value here and differ in the next conversation, so both count. A
    long text does not count for a value that also stands in somebody's words or a short field.
    """
    tracer = expectations.tracer
    for need in needs:
        for event in calls:
            if event.call is None or event.index >= need.moment.start:
                break
            if tracer.gives(event, need.needle):
                fields = expectations.fields(event.call.output)
                paths = fields.holding(need.needle) or [WHOLE]
                if need.needle.is_in(in_brief(need.moment)):
                    values = {WHOLE: [event.call.output], **fields.values}
                    paths = [path for path in paths if min(map(len, values[path])) < LONG_TEXT]
                if paths:
                    yield event.call.call, paths
            elif event is need.origin:
                # Only the call's arguments have it, so the call must stay.
                yield event.call.call, []


def _repeated(
    expectations: Expectations, moment: Moment, calls: list[Event], in_brief: _InBrief
) -> Iterator[tuple[str, Path]]:
    """The fields whose value a reply repeats, such as `CA`, or retells in its own words.

    Such a match may be chance, so it fails no mode. It is still a reason to keep the field.
    """
    own = (action.call for action in moment.actions if action.call)
    passed = {value.lower() for call in own for _, value in argument_values(call.args)}
    words = Haystack(moment.words.text if moment.words and not moment.is_relay else "")
    if not passed and not words.text:
        return
    said = set(_LONG_WORD.findall(" ".join([words.text.lower(), *passed])))
    said -= set(_LONG_WORD.findall(in_brief(moment).text.lower()))
    for tool, path, value in _values_before(expectations, moment, calls):
        is_quoted = len(value) in _QUOTED_LENGTHS and expectations.tracer.needle(value).is_in(words)
        is_passed = value.lower() in passed and not _matches_by_chance(value)
        is_retold = len(said.intersection(_LONG_WORD.findall(value.lower()))) >= _RETOLD_FROM
        if is_quoted or is_passed or is_retold:
            yield tool, path


def _in_brief(expectations: Expectations, calls: list[Event], moment: Moment) -> Haystack:
    """What a request holds outside long texts: the words so far, and the short values."""
    earlier = expectations.timeline.events[: moment.start]
    words = [event.text for event in earlier if event.kind in ("user", "text", "answer")]
    values = (value for _, _, value in _values_before(expectations, moment, calls))
    return Haystack("\n|".join([*words, *(value for value in values if len(value) < LONG_TEXT)]))


def _matches_by_chance(value: str) -> bool:
    """Some field of almost any result holds a 0 or a no."""
    return len(value) == 1 or value.lower() in ("yes", "no")


def _values_before(
    expectations: Expectations, moment: Moment, calls: list[Event]
) -> Iterator[tuple[str, Path, str]]:
    for event in calls:
        if event.call and event.index < moment.start:
            fields = expectations.fields(event.call.output)
            by_path = fields.values if fields.is_data else {WHOLE: [event.call.output]}
            for path, values in by_path.items():
                yield from ((event.call.call, path, value) for value in set(values) if value)
