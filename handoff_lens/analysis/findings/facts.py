"""Checks on what an agent was told: too little, or too much."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...core.escapes import unescaped
from ...core.search import Haystack, Needle
from ...policy.kinds import KINDS
from ...policy.secrets import Secret, Secrets
from ...run import Exchange
from ...text.words import quote
from ...timeline import Event, Visit
from ..alignment import events_in
from ..changes import quotes
from ..expectations import NAMELESS, value_of
from ..needs import Need
from ..request_search import words_of
from ..summarised import fate_of, summary_in
from .finding import Finding, Kind, Seen
from .labels import is_left_to_labels

PERSONAL_DATA = Secrets([Secret(kind=kind) for kind in KINDS])
_USES = {"stated": "needs", "call": "uses in a tool call", "answer": "quotes in its answer"}
_BY_A_SUMMARY = {
    "left out": " A summary leaves it out.",
    "never read": " The summariser never reads it, so no summary can pass it on.",
}
# An app may frame, shorten or translate a part of a task, and has still passed it on.
_ENOUGH_OF_A_TASK = 0.5


def missing(seen: Seen) -> Iterator[Finding]:
    """Only messages count: a schema that lists "express" does not say that the user chose it."""
    run, timeline = seen.run, seen.timeline
    has_summary = not seen.mode.is_recorded and summary_in(run, timeline, seen.exchange)
    for need in seen.expectations.needs_at(seen.moment):
        fate = (
            fate_of(need.needle, run, timeline, seen.exchange, seen.search) if has_summary else ""
        )
        if _rests_on_the_query(need, seen):
            detail = (
                f"What {seen.agent} gets depends on the query, which must hold {quote(need.text)}."
            )
            kind: Kind = "depends-on-query"
        elif fate == "depends":
            detail = f"What {seen.agent} gets depends on the summary, which must hold "
            detail += f"{quote(need.text)}."
            kind = "depends-on-summary"
        elif is_left_to_labels(seen, need):
            continue
        elif fate in _BY_A_SUMMARY or not seen.search.holds(need.needle, seen.request):
            lacks = "no longer has" if _had_it(need) else "never receives"
            detail = f"{seen.agent} {lacks} {quote(need.text)}, which it {_USES[need.use]}."
            detail = f"{detail} {_where(need, seen.moment.visit)}{_BY_A_SUMMARY.get(fate, '')}"
            kind = "missing"
        else:
            continue
        about = seen.expectations.source(need)
        yield seen.finding(kind, need.text, detail, inferred=need.inferred, about=about)


def lost_task(seen: Seen) -> Iterator[Finding]:
    """The parent wrote a task, and no message of the sub-agent's first request has most of it."""
    visit, task = seen.moment.visit, seen.exchange.task
    if seen.moment.number > 1 or visit.parent is None:
        return
    if seen.mode.wiring_for(visit.agent).query_argument and not _is_way_back(seen):
        task = visit.query
    open_words = task
    for value, _ in seen.expectations.forbidden_in(NAMELESS, task):
        open_words = open_words.replace(value, " ")
    words = set(re.findall(r"\w{4,}", open_words.lower()))
    texts = ("\n".join(p.text for p in each.parts) for _, each in seen.opened())
    shares = (sum(word in text for word in words) for text in map(_plain, texts))
    if words and all(share < _ENOUGH_OF_A_TASK * len(words) for share in shares):
        detail = f"{seen.agent} never receives its task from {visit.parent.agent}: {quote(task)}"
        yield seen.finding("missing", task, detail, about="its task")


def leaks(seen: Seen) -> Iterator[Finding]:
    secrets, name = seen.expectations.secrets(seen.agent), seen.exchange.receiver_name
    for found, rule, message in seen.search.exposures(secrets, seen.request):
        value, where = value_of(rule, found), "" if message else " It is outside the messages."
        detail = f"{name} receives {quote(value)}, which it must not see.{where}"
        about = seen.expectations.about(seen.agent, rule)
        yield seen.finding("leak", value, detail, message, about=about)


def unread_fields(seen: Seen) -> Iterator[Finding]:
    """A value that is not known cannot be looked for, in this request or in any later one."""
    for event, rule in seen.expectations.unread(seen.agent):
        if event.index < seen.moment.start:
            detail = (
                f"Whether {seen.agent} receives {rule.field} is not checked: the result of "
                f"{event.place} could not be read for that field."
            )
            yield seen.finding("unread", str(rule.field), detail, about=str(rule.field))


def personal_data(seen: Seen) -> Iterator[Finding]:
    """What no rule forbids, yet a sub-agent should seldom see. Its instructions are its own."""
    if seen.agent in (seen.timeline.scenario.agents[0].name, NAMELESS):
        return
    secrets = seen.expectations.secrets(seen.agent)
    for found, rule, message in seen.search.exposures(PERSONAL_DATA, seen.request):
        role = seen.request.messages[(message or 1) - 1].role
        if role in ("system", "developer") or rule in secrets.rules or secrets.find(found):
            continue
        assert isinstance(rule, Secret) and rule.kind
        value, about = value_of(rule, found), KINDS[rule.kind].one
        detail = f"{seen.agent} receives {about}, {quote(value)}, and no rule forbids it."
        # The name is the one that a rule to forbid it takes, also for an agent's summariser.
        finding = seen.finding("personal-data", value, detail, message, about=about)
        yield replace(finding, agent=seen.agent)


def forgotten(seen: Seen) -> Iterator[Finding]:
    children = seen.moment.returned_from
    if not children:
        return
    answers = (answer for child in children for answer in _answers(child, seen))
    wanted = [*_task(seen), *((each, f"the answer of {each.visit.agent}") for each in answers)]
    for event, what in wanted:
        if not _carries(seen, seen.exchange, event):
            detail = f"Back at {seen.agent}, the request lacks {what}, {quote(event.text)}."
            yield seen.finding("forgot", event.text, detail, about=what)


def unseen_calls(seen: Seen) -> Iterator[Finding]:
    """A call in the same reply as a handoff runs, and some modes then drop every trace of it."""
    calls = [action for action in seen.moment.actions if action.call]
    if not calls or not seen.moment.children:
        return
    later = [
        e for e in seen.run.exchanges if seen.timeline.moments[e.moment].start > seen.moment.start
    ]
    for event in calls:
        if (
            later
            and event.call
            and not any(event in events_in(seen.timeline, seen.run, e) for e in later)
        ):
            tool = event.call.call
            detail = f"{seen.agent}'s call to {tool} runs, and no agent ever sees it or its result."
            if any(exchange.agent == seen.agent for exchange in later):
                yield seen.finding(
                    "forgot", tool, f"{detail} It may make the call again.", about=tool
                )
            else:
                yield seen.finding("unseen-call", tool, detail, about=tool)


def _rests_on_the_query(need: Need, seen: Seen) -> bool:
    """The user's words only stand in for a query, so what a real one would hold is not known."""
    visit = seen.moment.visit
    wiring = seen.mode.wiring_for(visit.agent)
    if not (wiring.query_only and visit.query_derived and visit.called_at):
        return False
    is_older = need.origin is None or need.origin.index < visit.moments[0].start
    was_delegated = visit.called_at.key in seen.run.by_moment
    return need.at_stake and is_older and was_delegated and not _is_way_back(seen)


def _is_way_back(seen: Seen) -> bool:
    visit = seen.moment.visit
    pair = visit.parent.agent if visit.parent else "", visit.agent
    return seen.mode.hands_off(*pair) and pair in seen.timeline.ways_back


def _plain(text: str) -> str:
    return unescaped(text)[0].lower()


def _had_it(need: Need) -> bool:
    return need.origin is not None and need.origin.visit.agent == need.moment.visit.agent


def _where(need: Need, visit: Visit) -> str:
    if need.origin:
        return f"It was in {need.origin.place}."
    if need.needle.is_in(Haystack(visit.query)):
        return "It is only in the query."
    return "It is nowhere earlier in the conversation."


def _task(seen: Seen) -> Iterator[tuple[Event, str]]:
    """An agent in mid-chain cannot forget what it never had, so it may have only its query."""
    visit, events = seen.moment.visit, seen.timeline.events
    words = next(e for e in events if e.kind == "user" and e.visit.turn == visit.turn)
    first = seen.run.by_moment.get(visit.moments[0].key)
    if visit.parent is None or first is None or _carries(seen, first, words):
        yield words, "the user's latest message"
        return
    query = next(event for event in events if event.kind == "query" and event.visit is visit)
    if _carries(seen, first, query):
        yield query, "its own task"


def _answers(visit: Visit, seen: Seen) -> Iterator[Event]:
    """The answers that should come back. A one-way chain skips those who would only relay."""
    last = visit.moments[-1]
    if last.is_relay:
        for child in last.returned_from:
            yield from _answers(child, seen)
    elif last.key in seen.run.by_moment:
        yield visit.answer


def _carries(seen: Seen, exchange: Exchange, event: Event) -> bool:
    """Word for word, or as a filter edited it, or as another agent relayed it."""
    messages = reversed(exchange.request.messages)
    said = (words_of(each) for message in messages for each in seen.search.quoted(message))
    if any(quotes(words, event.text) for words in said):
        return True
    first = seen.run.by_moment.get(event.visit.moments[0].key)
    if first and first.is_tool and seen.search.holds(Needle(event.text), exchange.request):
        # A team's tool puts its own words or JSON around an answer, however short that is.
        return True
    carried = events_in(seen.timeline, seen.run, exchange)
    return event in carried or any(
        e.kind == "relay" and quotes(e.text, event.text) for e in carried
    )
