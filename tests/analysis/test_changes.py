import pytest

from handoff_lens import compare
from handoff_lens.analysis.changes import likeness, what_went
from handoff_lens.importers import read_scenario
from handoff_lens.modes.custom import custom_modes
from handoff_lens.views.board import board
from tests.importers.samples import imported
from tests.scenarios import BLENDER, column, visible_text

REDACTOR = """
import json
def redact(data):
    history = json.loads(json.dumps(data.input_history).replace("ada@example.com", "<EMAIL>"))
    return data.clone(input_history=history if isinstance(history, str) else tuple(history))
"""
LETTER = """
agents: [{name: desk}, {name: post, must_not_see: [ada@example.com]}]
turns:
- user: I am ada@example.com, where is parcel PX-1177?
  steps: [{delegate: post, needs: [PX-1177], steps: [{say: On its way.}]}, {say: Soon.}]
"""
BESIDE = """
agents: [{name: desk}, {name: sums}]
turns:
- user: Remember me, and add these.
  steps: [{together: [{call: remember, result: kept}, {delegate: sums, steps: [{say: "9"}]}]}]
"""


def test_a_correct_redactor_wins_and_its_edit_keeps_its_row(tmp_path):
    (tmp_path / "mine.py").write_text(REDACTOR)
    result = compare(read_scenario(LETTER), custom_modes([f"sdk:{tmp_path / 'mine.py'}:redact"]))
    shown = visible_text(board(result, "d1.1"))
    assert (result.best, result.verdict.is_earned) == ("sdk-custom-redact", True)
    assert "changed: masked show what wentada@example.com," in shown
    assert "not passed" not in shown
    assert "added by the mode" not in shown


def test_another_text_is_no_edit():
    assert not likeness("Ship a replacement for order 7731.", "Order 7731 arrived cracked today.")
    assert what_went('{"a": 1, "b": {"c": 2}}', '{"a": 1}') == ("1 of 2 fields", ["b.c: 2"])


def test_an_answer_that_was_relayed_is_not_called_lost():
    result = compare("three-hop-repair", "sdk-tool")
    last = list(result.columns[0].tokens)[-1]
    assert "dispatchanswerspassed on word for word" in visible_text(board(result, last))


@pytest.mark.parametrize(("mode", "lost"), [("graph-supervisor", True), ("sdk-tool", False)])
def test_a_call_beside_a_handoff_that_nobody_sees_is_a_finding(mode, lost):
    assert any("no agent ever sees it" in f.detail for f in column(BESIDE, mode).findings) is lost


@pytest.mark.parametrize("mode", ["sdk-handoff-nested", "graph-supervisor-quiet"])
@pytest.mark.parametrize(
    ("model", "kind"),
    [
        ("claude-sonnet-4-6", "invalid"),
        ("claude-opus-5", "invalid"),
        ("bedrock/anthropic.claude-sonnet-4-20250514-v1:0", "invalid"),
        ("claude-sonnet-4-20250514", "unportable"),
        ("claude-3-7-sonnet-latest", "unportable"),
        ("gpt-5.4", "unportable"),
    ],
)
def test_ending_on_the_assistant_blocks_only_models_that_refuse_it(mode, model, kind):
    findings = compare(read_scenario(BLENDER), mode, model=model).columns[0].findings
    assert kind in {f.kind for f in findings if f.text == "ends on an assistant message"}
    assert kind == "invalid" or "invalid" not in {finding.kind for finding in findings}


def test_an_empty_message_is_invalid_for_claude():
    scenario = read_scenario("agents: [{name: a}]\nturns: [{user: ''}, {user: Hi}]")
    column = compare(scenario, "sdk-handoff", model="claude-haiku-4-5").columns[0]
    assert [finding.text for finding in column.blocking] == ["holds an empty message"]


def test_a_reasoning_item_alone_is_invalid():
    items = [{"role": "user", "content": "Hi"}, {"type": "reasoning", "id": "rs_9", "summary": []}]
    reply = {"object": "response", "output": [{"role": "assistant", "content": "Hello"}]}
    log = imported([{"request": {"model": "gpt-5.4", "input": items}, "response": reply}])
    assert [f.text for f in compare(log, "as-recorded").columns[0].blocking] == ["reasoning"]


def test_data_that_only_lost_its_spaces_is_not_called_masked():
    assert what_went('{"a": 1, "b": 2}', '{"a":1,"b":2}') == ("compacted", [])
    assert what_went('{"a": 1, "b": 2}', '{"a":1,"b":"[b]"}') == ("masked", ["b: 2"])
