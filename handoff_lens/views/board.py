"""The columns of one request, side by side, in any of the three views."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from ..analysis.alignment import Piece
from ..analysis.column import Column
from ..comparison import Comparison
from ..timeline import Moment
from .aligned import aligned_rows, transcript_cards
from .asides import aside_rows
from .cards import card
from .folding import Marks, fold, marks_for
from .headers import header, legend
from .markup import Html, div, tag
from .shipped_answers import answers_row

VIEWS = {"aligned": "Aligned", "sent": "As sent", "json": "JSON"}
_MOST_THAT_FIT = 6


def board(
    comparison: Comparison, key: str, view: str = "aligned", columns: Sequence[Column] = ()
) -> Html:
    """The request that `key` names, in each of the comparison's columns or in those given."""
    moment = comparison.timeline.moments[key]
    requests = {column: column.pieces(key) for column in columns or comparison.columns}
    marks = marks_for(comparison.expectations, moment)
    headers = (header(comparison, column, moment, pieces) for column, pieces in requests.items())
    if view == "aligned":
        rows = [answers_row(list(requests), key, marks)]
        rows += aligned_rows(comparison.timeline, moment, requests, marks)
    else:
        lanes = (
            _as_sent(c, key, p, marks) if view == "sent" else _json(c, key, marks)
            for c, p in requests.items()
        )
        rows = [div("hl-row", div("hl-label"), (div("hl-lane", lane) for lane in lanes))]
    # A guardrail's or a summariser's call comes first only where a finding leads to it.
    asides = aside_rows(list(requests), key)
    is_at_fault = any(f.aside and f.request == key for column in requests for f in column.blocking)
    return div(
        f"hl hl-board {_density(len(requests))}",
        div("hl-top", div("hl-row hl-headers", div("hl-label"), headers)),
        _notices(requests, moment),
        [asides, *rows] if is_at_fault else [*rows, asides],
        legend(),
        style=f"--columns:{len(requests)}",
    )


def _density(columns: int) -> str:
    return "hl-wide" if columns > _MOST_THAT_FIT else "hl-narrow" if columns > 4 else ""


def _notices(columns: Iterable[Column], moment: Moment) -> Html:
    notices = [_notice(column, moment) for column in columns]
    if not any(notices):
        return Html()
    return div("hl-row", div("hl-label"), (div("hl-cell", notice) for notice in notices))


def _notice(column: Column, moment: Moment) -> Html:
    if column.run.error:
        return div("hl-notice hl-failed", tag("b", "", "This mode failed. "), column.run.error)
    if moment.key in column.run.by_moment:
        return Html()
    if column.mode.is_recorded:
        return div("hl-notice", "The log has no such request.")
    agent = moment.visit.agent
    return div("hl-notice", f"This handoff is one-way, so {agent} is not called here.")


def _as_sent(column: Column, key: str, pieces: list[Piece], marks: Marks) -> Iterator[Html]:
    for number, group in groupby(pieces, key=lambda piece: piece.message):
        run = list(group)
        if run[0].in_transcript:
            caption = div("hl-caption", f"{number} · assistant")
            yield div("hl-band hl-head hl-tail", caption, transcript_cards(run, marks))
        elif number:
            speaker = f" ({run[0].speaker})" if run[0].speaker else ""
            yield card(run, marks, f"{number} · {run[0].role}{speaker}")
        else:
            tools = column.run.by_moment[key].request.tools
            names = ", ".join(str(tool.get("name") or tool.get("type")) for tool in tools)
            captions = {"overhead": "start of the reply", "schemas": f"schemas · {names}"[:200]}
            yield from (card([p], marks, captions.get(p.kind, "").rstrip(" ·")) for p in run)


def _json(column: Column, key: str, marks: Marks) -> Iterator[Html]:
    if exchange := column.run.by_moment.get(key):
        body = json.dumps(exchange.request.body, indent=1, ensure_ascii=False)
        yield div("hl-card hl-text hl-code hl-json", fold(body, [(0, len(body))], marks)[0])
