"""Files that release 0.1.0 wrote still open whole."""

import json

import pytest
import yaml

from handoff_lens import compare, load_scenario
from handoff_lens.importers import dump_scenario
from tests.release.offered import ADDRESS, CALL_LOG, SCENARIO, assert_holds

STORED = yaml.safe_load(SCENARIO.read_text(encoding="utf-8"))
CALLS = [json.loads(line) for line in CALL_LOG.read_text(encoding="utf-8").splitlines()]


def test_import_keeps_every_key_of_the_scenario(run):
    assert_holds(yaml.safe_load(run("import", SCENARIO).out), STORED)


def test_import_json_has_every_key_and_opens_again(run, tmp_path):
    printed = run("import", SCENARIO, "--json").out
    assert_holds(json.loads(printed), STORED)
    (tmp_path / "scenario.json").write_text(printed, encoding="utf-8")
    assert_holds(yaml.safe_load(dump_scenario(load_scenario(tmp_path / "scenario.json"))), STORED)


@pytest.mark.parametrize("mode", ["sdk-tool", "graph-tool"])
def test_the_scenario_replays_to_its_last_turn(mode):
    (run,) = compare(SCENARIO, [mode]).to_dict()["runs"]
    assert run["error"] is None
    assert {each["agent"] for each in run["requests"]} == {"triage", "billing", "shipping"}
    sent = json.dumps([each["body"] for each in run["requests"]])
    for text in ("Hello, this is the shop.", "opening_hours", "image/png", "At what time?"):
        assert text in sent


def test_the_call_log_gives_its_whole_conversation(run):
    scenario = json.loads(run("import", CALL_LOG, "--json").out)
    assert [agent["instructions"] for agent in scenario["agents"]] == [
        "Find the order, then hand off to shipping.",
        "You arrange replacement deliveries.",
    ]
    assert {tool["name"] for tool in scenario["tools"]} >= {"lookup_order", "book_delivery"}
    lookup = {
        "call": "lookup_order",
        "args": {"order_id": "7731"},
        "result": "Order 7731: one blender, delivered on Monday.",
    }
    booking = {
        "call": "book_delivery",
        "args": {"address": ADDRESS},
        "result": f"Booked for Friday to {ADDRESS}.",
    }
    handoff = {"delegate": "shipping", "steps": [booking, {"say": "Booked for Friday."}]}
    user = f"Order 7731 arrived cracked. Send a new one to {ADDRESS}."
    assert_holds(scenario["turns"], [{"user": user, "steps": [lookup, handoff]}])


def test_as_recorded_has_each_request_of_the_call_log_with_its_bill(compared):
    result = compared(CALL_LOG, "--modes", "as-recorded,sdk-handoff")
    assert (result["model"], result["api"]) == ("gpt-5.4", "responses")
    recorded, replayed = result["runs"]
    assert (recorded["mode"], replayed["error"]) == ("as-recorded", None)
    assert [each["body"] for each in recorded["requests"]] == [call["request"] for call in CALLS]
    assert [each["billed_input_tokens"] for each in recorded["requests"]] == [11] * 4
    for each in (recorded, replayed):
        assert [request["id"] for request in each["requests"]] == ["t1.1", "t1.2", "d1.1", "d1.2"]
