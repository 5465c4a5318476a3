"""The columns of one request, side by side, in any of the three views."""

import json
from collections.abc import Iterator
from itertools import groupby

from ..analysis.alignment import Piece
from ..comparison import Column, Comparison
from ..timeline import Moment
from .aligned import aligned_rows, transcript_cards
from .cards import card
from .headers import against, header, legend
from .markup import Html, div, tag

VIEWS = {"aligned": "Aligned", "sent": "As sent", "json": "JSON"}
_MOST_THAT_FIT = 6


def board(comparison: Comparison, key: str, view: str = "aligned") -> Html:
    """The request that `key` names, in each of the comparison's columns."""
    moment = comparison.timeline.moments[key]
    requests = {column: column.pieces(key) for column in comparison.columns}
    if view == "aligned":
        rows = list(aligned_rows(comparison.timeline, moment, requests))
    else:
        lanes = (_as_sent(p) if view == "sent" else _json(c, key) for c, p in requests.items())
        rows = [div("hl-row", div("hl-label"), (div("hl-lane", lane) for lane in lanes))]
    return div(
        "hl hl-board hl-wide" if len(requests) > _MOST_THAT_FIT else "hl hl-board",
        div("hl-row hl-headers", div("hl-label", legend()), _headers(requests, key)),
        _notices(comparison, moment),
        rows,
        style=f"--columns:{len(requests)}",
    )


def _headers(requests: dict[Column, list[Piece]], key: str) -> Iterator[Html]:
    tokens = [column.tokens.get(key) for column in requests]
    scale = max(count or 1 for count in tokens)
    for index, (column, pieces) in enumerate(requests.items()):
        yield header(column, pieces, against(tokens[index], tokens[0], index == 0), scale)


def _notices(comparison: Comparison, moment: Moment) -> Html:
    notices = [_notice(column, moment) for column in comparison.columns]
    if not any(notices):
        return Html()
    return div("hl-row", div("hl-label"), (div("hl-cell", notice) for notice in notices))


def _notice(column: Column, moment: Moment) -> Html:
    if column.run.error:
        return div("hl-notice hl-failed", tag("b", "", "This mode failed. "), column.run.error)
    if moment.key in column.run.by_moment:
        return Html()
    agent = moment.visit.agent
    return div("hl-notice", f"This handoff is one-way, so {agent} is not called here.")


def _as_sent(pieces: list[Piece]) -> Iterator[Html]:
    for number, group in groupby(pieces, key=lambda piece: piece.message):
        run = list(group)
        if run[0].in_transcript:
            caption = div("hl-caption", f"{number} · assistant")
            yield div("hl-band hl-head hl-tail", caption, transcript_cards(run))
        elif number:
            speaker = f" ({run[0].speaker})" if run[0].speaker else ""
            yield card(run, f"{number} · {run[0].role}{speaker}")
        else:
            yield from (card([p], "start of the reply" * (p.kind == "overhead")) for p in run)


def _json(column: Column, key: str) -> Iterator[Html]:
    if exchange := column.run.by_moment.get(key):
        body = json.dumps(exchange.request.body, indent=1, ensure_ascii=False)
        yield div("hl-card hl-text hl-code hl-json", body)
