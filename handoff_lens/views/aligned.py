"""One row for each event of the conversation, so that a gap shows what a mode did not pass."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from ..analysis.alignment import SETUP, Piece, Row, happened
from ..analysis.changes import quotes
from ..analysis.column import Column
from ..analysis.names import need_name
from ..text.words import shortlist
from ..timeline import Event, Moment, Timeline
from .cards import card, marker
from .folding import Marks
from .labels import row_label
from .markup import Html, div, join, span, tag

# Every mode could have passed these. Routing and queries exist only in the modes that make them.
_CONTENT = ("user", "text", "call", "answer")
# A longer stretch of nothing but gaps would push what was passed off the screen.
_FOLDED_FROM = 6
_TELLING_LENGTH = 20


def aligned_rows(
    timeline: Timeline, moment: Moment, requests: dict[Column, list[Piece]], marks: Marks
) -> Iterator[Html]:
    expected = {
        Row(event.index)
        for event in timeline.before(moment)
        if event.kind in _CONTENT and (event.text or event.kind in ("user", "call"))
    }
    lanes = [_Lane(column, pieces, moment, marks) for column, pieces in requests.items()]
    rows = sorted(expected.union(*(lane.cells for lane in lanes)))
    for blank, run in groupby(rows, key=lambda row: all(lane.is_blank(row) for lane in lanes)):
        drawn = [
            div(
                "hl-row hl-slim" if _is_routing(timeline, row) else "hl-row",
                _label(timeline, row, moment),
                (n.cell(row, row in expected) for n in lanes),
            )
            for row in run
        ]
        if blank and len(drawn) >= _FOLDED_FROM:
            summary = tag("summary", "", f"{len(drawn):,} more events that no mode here passed")
            drawn = [tag("details", "hl-unpassed", summary, drawn)]
        yield from drawn


def _is_routing(timeline: Timeline, row: Row) -> bool:
    if row == SETUP or row.extra:
        return False
    return timeline.events[row.event].kind in ("delegation", "handback")


def _label(timeline: Timeline, row: Row, moment: Moment) -> Html:
    title, detail = row_label(timeline, row, moment)
    return div("hl-label", tag("b", "", _breakable(title)) if title else "", div("hl-sub", detail))


class _Lane:
    """One column's pieces, by row."""

    def __init__(self, column: Column, pieces: list[Piece], moment: Moment, marks: Marks) -> None:
        self.column = column
        self.marks = marks
        self.pieces = pieces
        self.is_partial = moment.key in column.partial
        missing = {finding.text for finding in column.of_kind("missing")}
        self.lost: dict[int, list[str]] = defaultdict(list)
        for need in column.expectations.needs(moment):
            if need.origin and need.text in missing and column.lacks(need):
                self.lost[need.origin.index].append(need_name(column.expectations, need.text))
        self.cells: dict[Row, list[Piece]] = defaultdict(list)
        for piece in pieces:
            self.cells[piece.row].append(piece)
        ends = ([p.row for p in pieces if p.kind == kind] for kind in ("head", "tail"))
        self.transcripts = list(zip(*ends, strict=True))

    def is_blank(self, row: Row) -> bool:
        return not (self.cells.get(row) or self._lost_in(row) or self.is_partial)

    def cell(self, row: Row, expected: bool) -> Html:
        pieces = self.cells.get(row, [])
        inside = any(first <= row <= last for first, last in self.transcripts)
        if not pieces:
            gap = self._gap(row) if expected and self.cells else ""
            return div("hl-cell hl-band" if inside else "hl-cell", gap)
        lost = self._lost_in(row)
        loss = div("hl-gap hl-loses", span("", _is_lost(lost))) if lost else ""
        return div("hl-cell", _groups(pieces, inside, self.marks), loss)

    def _lost_in(self, row: Row) -> list[str]:
        return [] if row.extra else self.lost.get(row.event, [])

    def _gap(self, row: Row) -> Html:
        event = self.column.timeline.events[row.event]
        if not happened(event, self.column.run):
            return div("hl-gap", span("", "never ran"))
        if self.is_partial:
            return div("hl-gap", span("", "left to the server"))
        if lost := self._lost_in(row):
            return div("hl-gap hl-loses", span("", f"not passed, so {_is_lost(lost)}"))
        return div("hl-gap", span("", self._passed_on(event) or "not passed"))

    def _passed_on(self, event: Event) -> str:
        """A relay or a query may carry the very same words in a later row."""
        for piece in self.pieces if event.text.strip() and not event.call else ():
            carries = piece.source in ("routing", "query") or len(event.text) >= _TELLING_LENGTH
            if carries and piece.row.event > event.index and quotes(piece.said, event.text):
                return "passed on word for word, below"
        return ""


def _is_lost(texts: list[str]) -> str:
    return f"{shortlist(texts)} {'is' if len(texts) == 1 else 'are'} lost"


def _groups(pieces: list[Piece], inside_transcript: bool, marks: Marks) -> Iterator[Html]:
    seen: set[tuple[str, str]] = set()
    for quoted, group in groupby(pieces, key=lambda piece: piece.in_transcript):
        run = list(group)
        if quoted:
            ends = " ".join(f"hl-{p.kind}" for p in run if p.kind != "line")
            yield div(f"hl-band {ends}", transcript_cards(run, marks))
            continue
        for each in _belonging_together(run):
            repeated = (each[0].kind, each[0].text) in seen
            seen.add((each[0].kind, each[0].text))
            outside = "a message of its own" if inside_transcript else ""
            yield card(each, marks, "sent again" if repeated else outside)


def transcript_cards(pieces: Sequence[Piece], marks: Marks) -> Iterator[Html]:
    for (kind, _, _), group in groupby(pieces, key=lambda p: (p.kind, p.row, p.message)):
        run = list(group)
        yield from [card(run, marks)] if kind == "line" else map(marker, run)


def _belonging_together(pieces: list[Piece]) -> list[list[Piece]]:
    """A card holds one message, or a call with its result, or the whole set-up."""
    cards: list[list[Piece]] = []
    for piece in pieces:
        last = cards[-1][-1] if cards else None
        follows_words = last and piece.kind == "call" and last.kind == "text"
        answers_call = last and piece.kind == "result" and last.kind == "call"
        same_message = last and piece.message == last.message
        if cards and (piece.row == SETUP or follows_words or answers_call or same_message):
            cards[-1].append(piece)
        else:
            cards.append([piece])
    return cards


def _breakable(name: str) -> Html:
    """A long tool name wraps at its underscores, and not in mid-word."""
    return Html("_<wbr>".join(map(join, name.split("_"))))
