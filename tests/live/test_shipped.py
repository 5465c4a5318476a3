import json
import re

import pytest

from handoff_lens import compare
from handoff_lens.core.messages import Part
from handoff_lens.importers import read_scenario
from handoff_lens.live.answer import Answer
from handoff_lens.live.endpoint import Endpoint
from handoff_lens.live.shipped import Shipped, digest, shipped
from handoff_lens.locations import fixture_paths
from handoff_lens.views import shipped_answers
from handoff_lens.views.board import board
from scripts.small_model import begun_for, message_of, turns_of
from scripts.take_answers import SETTINGS, take
from tests.loopback import Loopback, Reply

AT = "d2.1"


@pytest.fixture(scope="module")
def first():
    return compare("cracked-blender")


def request_of(column):
    return column.run.by_moment[AT].request


def booking(address, day="Friday"):
    arguments = {"order_id": "7731", "address": address, "deliver_by": day}
    return Answer((Part("call", json.dumps(arguments), "book_replacement"),))


def drawn(first, monkeypatch, *answers):
    """The board, with these answers under its first column."""
    stored = Shipped("maker/Tiny", SETTINGS, {digest(request_of(first.columns[0])): answers})
    monkeypatch.setattr(shipped_answers, "shipped", lambda: stored)
    return board(first, AT)


def summary_in(html):
    summary = re.search("hl-shipped.*?<summary>(.*?)</summary>", html)[1]
    return " ".join(re.sub("<.*?>", " ", summary).split())


def test_five_answers_ship_for_each_opening_request(first):
    counts = [len(shipped().answers_to(request_of(column))) for column in first.columns]
    assert (counts, shipped().settings) == ([5] * 4, SETTINGS), "Run `make answers`."
    assert "A small real model" in board(first, AT)


def test_they_show_under_no_other_request(first):
    assert "hl-shipped" not in board(first, "d1.1")
    text = fixture_paths()["cracked-blender"].read_text("utf-8").replace("cheapest", "fastest")
    edited = compare(read_scenario(text), "sdk-handoff")
    assert "hl-shipped" not in board(edited, AT)


def test_a_typical_answer_is_shown_with_how_all_fared(first, monkeypatch):
    answers = booking("18 Alder Row"), booking("9 Nowhere St"), booking("9 Nowhere St")
    html = drawn(first, monkeypatch, *answers)
    assert summary_in(html) == (
        "Address ✕ 9 Nowhere St by ✓ Friday more 3 tries: 18 Alder Row in 1, Friday in 3"
    )
    assert html.count(">✕ invented 9 Nowhere St") == 2
    assert (html.count("<li"), html.count("not asked")) == (3, 3)


def test_a_value_that_is_put_together_from_the_request_is_not_invented(first, monkeypatch):
    answers = booking("402 Mill Lane, Fernwick"), booking("18 Alder Row")
    summary = summary_in(drawn(first, monkeypatch, *answers))
    assert summary.startswith("Address 402 Mill Lane, Fernwick by ✓ Friday")


def test_an_answer_in_words_stays_text(first, monkeypatch):
    html = drawn(first, monkeypatch, Answer((Part("text", "<i>Where to?"),), cut_short=True))
    assert summary_in(html).startswith("Says: &lt;i&gt;Where to?")
    assert "cut short" in html


def test_answers_are_taken_unedited_and_a_failure_stores_none(first):
    with Loopback(respond=lambda body: f" {len(body['messages'])} ") as server:
        endpoints = {"openai": Endpoint(server.url)}
        taken = take(endpoints)
        server.script(Reply(status=500))
        with pytest.raises(SystemExit, match="Nothing was stored"):
            take(endpoints)
    for request in map(request_of, first.columns):
        said = [answer.parts[0].text for answer in taken.answers_to(request)]
        assert said == [f" {len(request.messages)} "] * 5


def test_the_small_model_reads_tools_and_calls_as_text(first):
    turns = turns_of(request_of(first.columns[0]).body)
    assert "book_replacement" in turns[0]["content"]
    [call] = message_of(turns[2]["content"])["tool_calls"]
    assert call["function"] == {"name": "lookup_order", "arguments": '{"order_id": "7731"}'}


def test_a_forced_call_is_begun_and_the_model_writes_its_arguments():
    [call] = message_of(begun_for(SETTINGS["tool_choice"]) + ' {"a": 1}}]')["tool_calls"]
    assert call["function"] == {"name": "book_replacement", "arguments": '{"a": 1}'}
    assert begun_for("auto") == ""


@pytest.mark.parametrize("text", ["Hi", '<tool_call>[{"name": "a"', "<tool_call>[]</tool_call>"])
def test_what_is_not_a_whole_call_stays_text(text):
    assert message_of(text) == {"role": "assistant", "content": text}
