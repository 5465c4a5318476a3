"""Cuts a request into pieces, and gives each a row, a source and its share of the tokens."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple

from ..core.messages import Message
from ..core.transcript import Transcript
from ..request import Request
from ..run import Exchange, Run
from ..text.tokenizer import count_text
from ..timeline import Event, Timeline
from .matching import Chunk, chunks_of, match
from .tokens import TokenCount, apportion
from .transcript import find_transcript, gist, read_line

Source = Literal["instructions", "schemas", "user", "tools", "answers", "routing", "query"]
SOURCES: dict[Source, str] = {
    "instructions": "Instructions",
    "schemas": "Tool schemas",
    "user": "User",
    "tools": "Tool traffic",
    "answers": "Answers",
    "routing": "Routing",
    "query": "Query",
}
_BY_EVENT: dict[str, Source] = {
    "user": "user",
    "text": "answers",
    "answer": "answers",
    "call": "tools",
    "query": "query",
    "delegation": "routing",
    "handback": "routing",
    "relay": "routing",
}
_BY_ROLE: dict[str, Source] = {
    "system": "instructions",
    "developer": "instructions",
    "user": "user",
    "tool": "tools",
}


class Row(NamedTuple):
    """An event by its index or, if `extra`, the place after it for what matches no event."""

    event: int
    extra: bool = False


SETUP = Row(-1)
_Opened = tuple[Transcript | None, list[list[Chunk]]]


@dataclass(frozen=True)
class Piece:
    """Text exactly as sent. `message` counts from 1, and is 0 for what is in no message.

    `kind` is a `Part`'s, or `schemas`, or `overhead`. A transcript is a `head`, `line`s and a
    `tail`. Where a line is JSON, `gist` is the stretch of it that says something.
    `original` is the conversation's own text, where a filter or a policy sent another.
    """

    row: Row
    source: Source
    kind: str
    text: str
    tokens: int
    message: int = 0
    role: str = ""
    speaker: str = ""
    name: str = ""
    gist: tuple[int, int] | None = None
    original: str | None = None
    said: str = ""
    """The text without the framing that a transcript gives it."""

    @property
    def in_transcript(self) -> bool:
        return self.kind in ("head", "line", "tail")


def align(timeline: Timeline, run: Run, exchange: Exchange, count: TokenCount) -> list[Piece]:
    """The whole request in the order sent. The pieces' tokens add up to the request's."""
    request = exchange.request
    opened, chunks = _matched(timeline, run, exchange)
    rows = dict(zip(chunks, _rows(chunks), strict=True))
    pieces: list[Piece] = []
    for number, ((transcript, groups), tokens) in enumerate(
        zip(opened, count.parts, strict=True), 1
    ):
        if transcript:
            pieces += _lines(transcript, groups, rows, number, sum(tokens), request.model)
        else:
            pieces += _parts(groups[0], rows, number, request.messages[number - 1], iter(tokens))
    return [*pieces, *_outside_messages(request, count)]


def events_in(timeline: Timeline, run: Run, exchange: Exchange) -> set[Event]:
    """The events that a request carries, as they were or edited."""
    return {chunk.event for chunk in _matched(timeline, run, exchange)[1] if chunk.event}


def _matched(timeline: Timeline, run: Run, exchange: Exchange) -> tuple[list[_Opened], list[Chunk]]:
    opened = [_open(message) for message in exchange.request.messages]
    chunks = [chunk for _, groups in opened for group in groups for chunk in group]
    match(chunks, _passable(timeline, run, exchange), run.transfers)
    return opened, chunks


def by_source(pieces: list[Piece]) -> dict[Source, int]:
    totals = dict.fromkeys(SOURCES, 0)
    for piece in pieces:
        totals[piece.source] += piece.tokens
    return totals


def happened(event: Event, run: Run) -> bool:
    """Whether a run has this event at all: a mode may drop a delegation, or need no relay."""
    if event.kind == "query" and (not run.passes_query or event.visit.agent in run.without_query):
        return False
    moment = event.visit.moments[-1 if event.kind == "relay" else 0]
    return event.kind == "user" or moment.key in run.by_moment


def _passable(timeline: Timeline, run: Run, exchange: Exchange) -> list[Event]:
    # Not `timeline.before`: the calls beside a delegation are in the reply that it quotes.
    earlier = timeline.events[: timeline.moments[exchange.moment].start]
    return [event for event in earlier if happened(event, run)]


def _open(message: Message) -> _Opened:
    transcript = find_transcript(message)
    quoted = [read_line(line) for line in transcript.lines] if transcript else [message]
    return transcript, [chunks_of(each) for each in quoted]


def _rows(chunks: list[Chunk]) -> Iterator[Row]:
    row = SETUP
    for chunk in chunks:
        if chunk.event:
            row = Row(chunk.event.index)
        elif row != SETUP or _source(chunk) != "instructions":
            row = Row(row.event, extra=True)
        yield row


def _source(chunk: Chunk) -> Source:
    if chunk.event:
        return _BY_EVENT[chunk.event.kind]
    return "tools" if chunk.kind == "call" else _BY_ROLE.get(chunk.role, "answers")


def _parts(
    chunks: list[Chunk], rows: dict[Chunk, Row], number: int, sent: Message, tokens: Iterator[int]
) -> list[Piece]:
    where = number, sent.role, sent.name
    return [
        Piece(
            rows[chunk],
            _source(chunk),
            part.kind,
            part.text,
            next(tokens),
            *where,
            part.name,
            original=chunk.original if part is chunk.parts[0] else None,
            said=part.text,
        )
        for chunk in chunks
        for part in chunk.parts
    ]


def _lines(
    transcript: Transcript,
    groups: list[list[Chunk]],
    rows: dict[Chunk, Row],
    number: int,
    tokens: int,
    model: str,
) -> list[Piece]:
    firsts = [group[0] for group in groups]
    placed = [rows[chunk] for chunk in firsts]
    piece = partial(Piece, tokens=0, message=number, role="assistant")
    pieces = [
        piece(min(placed), "routing", "head", transcript.head),
        *(
            piece(
                rows[chunk],
                _source(chunk),
                "line",
                line,
                gist=gist(line, chunk.parts[0]),
                original=chunk.original,
                said=chunk.parts[0].text,
            )
            for chunk, line in zip(firsts, transcript.lines, strict=True)
        ),
        piece(max(placed), "routing", "tail", transcript.tail),
    ]
    weights = [count_text(each.text + "\n", model) for each in pieces]
    # What the message costs beyond its text belongs to the wrapper, not to what it quotes.
    weights[0] += max(tokens - sum(weights), 0)
    shares = apportion(tokens, weights)
    return [replace(each, tokens=share) for each, share in zip(pieces, shares, strict=True)]


def _outside_messages(request: Request, count: TokenCount) -> list[Piece]:
    pieces = [Piece(SETUP, "instructions", "overhead", "", count.overhead)]
    if count.tools or request.tools:
        schemas = json.dumps(request.body.get("tools", []), indent=1, ensure_ascii=False)
        pieces.insert(0, Piece(SETUP, "schemas", "schemas", schemas, count.tools))
    return pieces
