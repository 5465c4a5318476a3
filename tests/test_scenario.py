import json

import pytest

from handoff_lens import InputError, load_scenario
from handoff_lens.importers import read_scenario
from handoff_lens.timeline import Timeline
from tests.scenarios import BLENDER, COFFEE


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "query:",
            "querry:",
            "turns[0].steps[1].querry (line 15): unknown key 'querry'. Did you mean 'query'?",
        ),
        (
            "- call:",
            "- cal:",
            "turns[0].steps[0].cal (line 11): unknown key 'cal'. Did you mean 'call'?",
        ),
        (
            "delegate: shipping",
            "delegate: shiping",
            "unknown agent 'shiping'. Did you mean 'shipping'?",
        ),
        ("delegate: shipping", "delegate: triage", "'triage' cannot delegate to itself"),
        ("name: shipping", "name: triage", "agents[1].name (line 5): 'triage' is defined twice"),
        (
            "say: Booked for Friday.",
            "say: {a: b}",
            "steps[1].steps[0].say (line 18): expected text",
        ),
        ("say: Booked for Friday.", "Booked", "exactly one of: say, call, delegate, together"),
        (
            "    steps:\n      - call",
            "    to: shipping\n    steps:\n      - call",
            "no earlier turn",
        ),
        (
            "    steps:\n      - call",
            "   steps:\n      - call",
            "line 10, column 4: not valid YAML",
        ),
        ("title: Blender", "title: A\ntitle: B", "line 3: the key 'title' appears twice"),
        ("title: Blender", "version: 2", "reads version 1, not 2"),
    ],
)
def test_an_error_names_its_place_and_cause(old, new, message):
    with pytest.raises(InputError) as raised:
        read_scenario(BLENDER.replace(old, new))
    assert message in str(raised.value)


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
def test_a_file_reads_the_same_however_it_was_saved(encoding):
    text = BLENDER.replace("Blender", "Café “mixer”")
    assert read_scenario(text.replace("\n", "\r\n").encode(encoding)) == read_scenario(text)


def test_json_reads_like_yaml():
    scenario = read_scenario(BLENDER)
    assert read_scenario(json.dumps(scenario.model_dump(), indent="\t")) == scenario


@pytest.mark.parametrize("word", ["no", "007", "1.10", "12:30", "2026-01-02", "True", "1e3"])
def test_an_unquoted_scalar_stays_the_text_that_was_written(word):
    text = (
        f"agents: [{{name: a}}]\nturns:\n- user: {word}\n  steps:\n  - call: t\n    result: {word}"
    )
    turn = read_scenario(text).turns[0]
    assert (turn.user, turn.steps[0].output) == (word, word)


def test_arguments_keep_json_types_and_nothing_else_is_converted():
    text = BLENDER.replace('{id: "7731"}', "{n: 2, ok: true, zip: 02134, on: 2026-01-02, c: no}")
    arguments = read_scenario(text).turns[0].steps[0].args
    assert arguments == {"n": 2, "ok": True, "zip": "02134", "on": "2026-01-02", "c": "no"}


def test_half_an_emoji_is_replaced_because_no_client_can_send_it():
    text = '{"agents": [{"name": "a"}], "turns": [{"user": "cut \\ud83d"}]}'
    assert read_scenario(text).turns[0].user == "cut \ufffd"


def test_a_misspelt_fixture_gets_the_nearest_name():
    with pytest.raises(InputError, match="Did you mean 'cracked-blender'"):
        load_scenario("craked-blender")


def test_a_follow_up_turn_continues_its_delegation():
    timeline = Timeline(read_scenario(COFFEE))
    assert [(visit.key, visit.delegation) for visit in timeline.holders] == [
        ("t1", None),
        ("t2d1", 1),
    ]
