"""An audit says what its figures rest on."""

import gzip
import json

import pytest

from handoff_lens import compare
from handoff_lens.cli import main
from handoff_lens.sets.files import conversations_in
from tests.importers.samples import CALLS, exchange, lines, says, user


def chat(who):
    past = [user(f"I am {who}."), says(f"Hello, {who}."), user("Bye"), says("Goodbye.")]
    return [
        {"conversation": who, "run": f"{who}{at}", **exchange("Help.", past[:at], past[at])}
        for at in (1, 3)
    ]


@pytest.fixture
def audited(tmp_path, capsys):
    def audit(records, *options):
        (tmp_path / "calls.jsonl").write_text(lines(records))
        assert main(["audit", str(tmp_path), "--json", *options]) == 0
        result = json.loads(capsys.readouterr().out)
        return result, "\n".join(result["warnings"])

    return audit


def test_a_log_that_was_cut_into_files_gets_a_warning(audited, tmp_path):
    first, second = chat("Jo")
    assert "join the files" not in audited([first, second], "--modes", "as-recorded")[1]
    (tmp_path / "calls.1.gz").write_bytes(gzip.compress(lines([first]).encode()))
    warnings = audited([second], "--modes", "as-recorded")[1]
    assert "In 1 conversation, the first calls are not in the file" in warnings


def test_a_log_beside_its_gzipped_copy_gets_a_warning(audited, tmp_path):
    assert "counts twice" not in audited(chat("Jo"), "--modes", "as-recorded")[1]
    (tmp_path / "calls.jsonl.gz").write_bytes(gzip.compress(lines(chat("Jo")).encode()))
    result, warnings = audited(chat("Jo"), "--modes", "as-recorded")
    assert result["conversations"] == 2
    assert "calls.jsonl both plain and gzipped" in warnings


@pytest.mark.parametrize("ending", ["", '{"request": '])
def test_calls_that_cannot_be_read_are_never_dropped_in_silence(tmp_path, capsys, ending):
    lost = [{**line, "response": "<html>Bad gateway</html>"} for line in chat("Al")]
    (tmp_path / "log").write_text(lines([*chat("Jo"), *lost]) + ending)
    for command, option in [("audit", "--modes"), ("check", "--mode")]:
        main([command, str(tmp_path / "log"), option, "as-recorded"])
        assert f"{2 + bool(ending)} lines could not be read" in "".join(capsys.readouterr())


def test_a_first_conversation_that_failed_does_not_cost_the_recorded_column(audited):
    failed = {**chat("Al")[0], "response": {"error": {"status": 500}}}
    result, _ = audited([failed, *chat("Jo")], "--framework", "sdk")
    assert (result["baseline"], result["conversations"]) == ("as-recorded", 1)
    assert "a call that was answered" in result["unreadable_conversations"][0]["error"]


def test_no_mode_saves_the_calls_of_a_guardrail(audited, tmp_path):
    guard = {**chat("Jo")[0], **exchange("Be strict. " * 200, [user("I am Jo.")], says("Fine"))}
    log = [{**guard, "aside": True}, *chat("Jo")]
    result, warnings = audited(log, "--modes", "as-recorded,sdk-handoff")
    assert result["modes"][1]["against_baseline"] == pytest.approx(0, abs=0.01)
    assert "calls that no replay makes" in warnings
    both = compare(tmp_path / "calls.jsonl", "as-recorded,sdk-handoff")
    recorded, replayed = (each.expense(both.price, both.settings) for each in both.columns)
    assert replayed == pytest.approx(recorded, rel=0.01)


def test_a_file_that_is_named_twice_counts_once(tmp_path):
    (tmp_path / "calls.jsonl").write_text(lines(chat("Jo")))
    assert len(list(conversations_in([str(tmp_path), str(tmp_path / "calls.jsonl")]))) == 1


def test_a_model_without_a_price_is_named(audited):
    log = [{**line, "request": {**line["request"], "model": "our-own"}} for line in chat("Jo")]
    assert "There is no price for our-own" in audited(log, "--modes", "as-recorded")[1]


def test_a_split_names_the_tools_that_it_did_not_find(audited):
    warnings = audited(CALLS[:1], "--split", "orders=lookup,refnud", "--modes", "sdk-handoff")[1]
    assert warnings == "The split names tools that its agent never calls: refnud."
