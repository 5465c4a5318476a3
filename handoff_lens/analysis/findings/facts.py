"""Checks on what an agent was told: too little, or too much."""

from collections.abc import Iterator

from ...policy.search import Haystack
from ...request import Request
from ...text.words import quote
from ...timeline import Event, Visit
from ..contents import Contents, words_of
from ..expectations import Need
from .finding import Finding, Seen

# A short message such as "yes" is inside other texts by chance, so it must stand by itself.
_DISTINCTIVE_LENGTH = 20


def missing(seen: Seen) -> Iterator[Finding]:
    """Only messages count: a schema that lists "express" does not say that the user chose it."""
    visit = seen.moment.visit
    for need in seen.expectations.needs(visit) if seen.moment.number == 1 else ():
        if seen.contents.position(need.needle, seen.request) is None:
            why = "uses in a tool call" if need.inferred else "needs"
            lacks = f"{seen.agent} never receives {quote(need.text)}, which it {why}."
            detail = f"{lacks} {_where(need, visit)}"
            yield seen.finding("missing", need.text, detail, inferred=need.inferred)


def leaks(seen: Seen) -> Iterator[Finding]:
    for needle in seen.expectations.forbidden(seen.agent):
        position = seen.contents.position(needle, seen.request)
        if position is not None or seen.contents.in_schemas(needle, seen.request):
            where = " It is in the tool schemas." if position is None else ""
            detail = f"{seen.agent} receives {quote(needle.text)}, which it must not see.{where}"
            yield seen.finding("leak", needle.text, detail, position)


def forgotten(seen: Seen) -> Iterator[Finding]:
    children = seen.moment.returned_from
    if not children:
        return
    wanted = [_task(seen)] + [
        (answer.text, f"the answer of {answer.visit.agent}")
        for child in children
        for answer in _answers(child, seen)
    ]
    for text, what in wanted:
        if not _holds(seen.contents, seen.request, text):
            detail = f"Back at {seen.agent}, the request lacks {what}, {quote(text)}."
            yield seen.finding("forgot", text, detail)


def _where(need: Need, visit: Visit) -> str:
    if need.origin:
        return f"It was in {need.origin.place}."
    if need.needle.is_in(Haystack(visit.query)):
        return "It is only in the query."
    return "It is nowhere earlier in the conversation."


def _task(seen: Seen) -> tuple[str, str]:
    """An agent in mid-chain cannot forget what it never had, so it may have only its query."""
    visit = seen.moment.visit
    words = seen.timeline.scenario.turns[visit.turn - 1].words
    first = seen.run.by_moment.get(visit.moments[0].key)
    if visit.parent is None or first is None or _holds(seen.contents, first.request, words):
        return words, "the user's latest message"
    had_query = _holds(seen.contents, first.request, visit.query)
    return (visit.query if had_query else ""), "its own task"


def _answers(visit: Visit, seen: Seen) -> Iterator[Event]:
    """The answers that should come back. A one-way chain skips those who would only relay."""
    last = visit.moments[-1]
    if last.is_relay:
        for child in last.returned_from:
            yield from _answers(child, seen)
    elif last.key in seen.run.by_moment:
        yield visit.answer


def _holds(contents: Contents, request: Request, text: str) -> bool:
    text = text.strip()
    quoted = (each for message in reversed(request.messages) for each in contents.quoted(message))
    said = map(words_of, quoted)
    if len(text) >= _DISTINCTIVE_LENGTH:
        return any(text in words for words in said)
    # Several relayed answers arrive as the paragraphs of one.
    return not text or any(f"\n\n{text}\n\n" in f"\n\n{words.strip()}\n\n" for words in said)
