import re

import pytest

from handoff_lens import compare
from handoff_lens.analysis.alignment import by_source
from handoff_lens.importers import read_scenario
from handoff_lens.modes import MODES
from handoff_lens.text.words import change
from handoff_lens.views.board import board
from tests.scenarios import BLENDER, COFFEE, PARALLEL, TANGLE, column, visible_text

REPEATS = """
agents: [{name: a}, {name: b}]
turns:
  - {user: yes, steps: [{say: Sure?}]}
  - {user: yes, steps: [{say: Sure?}]}
  - {user: yes, steps: [{delegate: b, steps: [{say: Sure?}]}]}
"""


def kinds(text, mode, moment, api="chat"):
    each = column(text, mode, api)
    rows = dict.fromkeys(piece.row for piece in each.pieces(moment) if piece.row.event >= 0)
    return [each.timeline.events[row.event].kind for row in rows]


@pytest.mark.parametrize("api", ["chat", "responses"])
@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("sdk-handoff", ["user", "call", "delegation", "answer", "handback"]),
        ("sdk-handoff-query", ["query", "answer", "handback"]),
        ("sdk-tool", ["user", "call", "delegation", "answer"]),
        ("graph-supervisor", ["user", "call", "delegation", "answer", "handback"]),
        ("graph-supervisor-quiet", ["user", "call", "answer"]),
    ],
)
def test_an_answer_lands_in_one_row_however_it_travels(mode, expected, api):
    assert kinds(BLENDER, mode, "t1.3", api) == expected


def test_a_transcript_is_opened_into_rows():
    assert kinds(BLENDER, "sdk-tool-history", "d1.1") == ["user", "call", "delegation", "query"]


def test_a_relay_is_told_from_the_answer_that_it_repeats():
    assert kinds(COFFEE, "sdk-tool", "t2.1") == ["user", "delegation", "answer", "relay", "user"]
    assert "relay" not in kinds(COFFEE, "sdk-handoff", "t2d1.1")


@pytest.mark.parametrize(
    ("mode", "last"), [("sdk-handoff-no-tools", []), ("graph-tool-history", ["query"])]
)
def test_repeated_words_keep_their_own_rows(mode, last):
    assert kinds(REPEATS, mode, "d1.1") == ["user", "answer", "user", "answer", "user", *last]


def test_a_query_only_request_has_no_tokens_from_the_history():
    sources = by_source(column(BLENDER, "sdk-tool").pieces("d1.1"))
    assert [source for source, tokens in sources.items() if tokens] == ["instructions", "query"]


@pytest.mark.parametrize("view", ["aligned", "sent"])
@pytest.mark.parametrize("mode", MODES)
def test_all_that_was_sent_is_on_the_page(mode, view):
    comparison = compare(read_scenario(TANGLE), mode)
    for exchange in comparison.columns[0].run.exchanges:
        shown = visible_text(board(comparison, exchange.moment, view))
        for part in exchange.request.parts():
            lines = [] if part.kind == "image" else part.text.split("\n")
            assert all(line in shown for line in lines)


def test_a_gap_marks_each_event_that_was_not_passed():
    html = board(compare(read_scenario(BLENDER), "sdk-handoff,sdk-tool"), "d1.1")
    assert html.count("not passed") == 2


def test_work_that_runs_beside_a_delegation_is_no_gap():
    html = board(compare(read_scenario(PARALLEL), "graph-tool-history"), "d3.1")
    assert "not passed" not in html


def test_a_column_without_the_request_says_why():
    html = board(compare(read_scenario(COFFEE), "sdk-handoff,sdk-tool"), "t1.2")
    assert "This handoff is one-way, so main is not called here." in html


@pytest.mark.parametrize(
    ("value", "expected"),
    [(1000, "same"), (1220, "+22%"), (170, "−83%"), (997, "−0.3%"), (4, "−99.6%"), (0.1, "−99.9%")],
)
def test_a_change_is_never_rounded_to_nothing_or_everything(value, expected):
    assert change(value, 1000) == expected


def test_a_long_stretch_that_no_mode_passed_folds_but_never_a_lost_fact():
    alone = board(compare("long-house-move", "sdk-tool"), "d4.1")
    shown = re.sub(r'<details class="hl-unpassed">.*?</details>', "", alone)
    assert shown.count("hl-gap") < alone.count("hl-gap") / 2
    assert shown.count("hl-loses") == alone.count("hl-loses") > 0
    assert "hl-unpassed" not in board(compare("long-house-move", "sdk-tool,sdk-handoff"), "d4.1")


def test_as_sent_names_the_tools_whose_schemas_it_counts():
    result = compare(read_scenario(BLENDER), "sdk-tool")
    assert "schemas · lookup_order, shipping" in board(result, "t1.1", "sent")
