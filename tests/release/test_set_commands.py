"""`check`, `audit`, `fit` and `export` as release 0.1.0 offered them, with their JSON keys."""

import csv
import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from handoff_lens.policy import Policy
from tests.release.offered import ADDRESS, CALL_LOG, CARD, MANUAL_SCENARIO
from tests.scenarios import visible_text

REPLAY_FLAGS = "--model", "gpt-4o", "--api", "responses", "--window", 400
QUESTION = [{"role": "user", "content": f"Charge {CARD}."}]

MODE_KEYS = """
mode passed failed unchecked with_missing with_leak with_other_failure depends_on_query
missing_rate missing_rate_low missing_rate_high missing_checked
leak_rate leak_rate_low leak_rate_high leak_checked
input_tokens output_tokens cost cost_with_caching mean_input_tokens p95_input_tokens
monthly_cost monthly_cost_with_caching against_baseline
"""


@pytest.fixture
def logs(tmp_path):
    """A folder with two conversations that leak a card under a full handoff, and a broken file."""
    folder = tmp_path / "logs"
    folder.mkdir()
    (folder / "a.yaml").write_text(MANUAL_SCENARIO)
    (folder / "b.yaml").write_text(MANUAL_SCENARIO.replace("7731", "8842"))
    (folder / "broken.json").write_text("{")
    return folder


@pytest.fixture
def audited(run):
    return lambda *arguments: json.loads(run("audit", *arguments, "--json").out)


def test_the_keys_of_check_json_and_its_junit(run, logs, tmp_path):
    flags = "--mode", "sdk-handoff", "--max-tokens", 10, "--json", "--junit", tmp_path / "out.xml"
    printed = run("check", logs, *flags, code=1)
    result, junit = json.loads(printed.out), (tmp_path / "out.xml").read_text()
    assert (result["ok"], result["conversations"]) == (False, 2)
    counts = {"mode": "sdk-handoff", "passed": 0, "failed": 2, "unchecked": 0}
    assert result["modes"][0].items() >= counts.items()
    first = result["results"][0]
    states = {"mode": "sdk-handoff", "state": "failed", "facts": "passed", "leaks": "failed"}
    assert first.items() >= {"conversation": str(logs / "a.yaml"), **states}.items()
    assert first["largest_request"] > 10
    assert "the most allowed is 10" in first["over_budget"][0]
    leak = {"kind": "leak", "agent": "shipping", "request": "d1.1", "blocking": True}
    assert any(each.items() >= leak.items() for each in first["findings"])
    assert [each["conversation"] for each in result["unreadable"]] == [str(logs / "broken.json")]
    assert (result["idle_rules"], result["strict_failures"]) == ([], [])
    assert len(ElementTree.fromstring(junit).findall(".//testcase/failure")) == 2
    assert "4111" not in printed.out + printed.err + junit


def test_check_exits_2_if_only_a_file_is_unreadable(run, logs):
    assert "broken.json" in run("check", logs, "--mode", "sdk-handoff-no-tools", code=2).err


def test_check_is_strict_about_a_rule_that_matched_nothing(run, manual_policy):
    arguments = "check", CALL_LOG, "--mode", "as-recorded", "--policy", manual_policy, "--json"
    lenient = json.loads(run(*arguments).out)
    strict = json.loads(run(*arguments, "--strict", code=1).out)
    assert (lenient["ok"], strict["ok"]) == (True, False)
    assert any("read_log" in line for line in lenient["idle_rules"])
    # The log's result is prose, in which the policy's `field` rule cannot tell a value.
    unread, *idle = strict["strict_failures"]
    assert "lookup_order.dob is not checked" in unread
    assert idle == lenient["idle_rules"]


def test_the_keys_of_audit_json_and_its_files(audited, logs, tmp_path):
    files = "--csv", tmp_path / "out.csv", "-o", tmp_path / "out.html"
    flags = "--modes", "sdk-handoff,sdk-handoff-no-tools", "--runs", 2000, "--tolerance", 5
    result = audited(logs, *flags, "--framework", "sdk", *files)
    expected = {
        **{"conversations": 2, "unreadable": 1, "with_delegation": 2, "partial": False},
        **{"best": "sdk-handoff-no-tools", "too_few": True, "baseline": "sdk-handoff"},
        **{"runs_a_month": 2000, "cost_is_rough": False},
    }
    assert result.items() >= expected.items()
    assert "5%" in result["rule"]
    assert isinstance(result["reason"], str)
    assert isinstance(result["warnings"], list)
    assert result["unreadable_conversations"][0].keys() >= {"conversation", "error"}
    full = result["modes"][0]
    assert full.keys() >= set(MODE_KEYS.split())
    assert (full["failed"], full["with_leak"], full["leak_rate"]) == (2, 2, 1)
    assert sum(full["input_tokens_by_agent"].values()) == full["input_tokens"]
    assert full["monthly_cost"] == pytest.approx(full["cost"] * 1000, abs=0.01)
    (cause,) = result["causes"]
    assert cause.items() >= {"kind": "leak", "agent": "shipping", "conversations": 2}.items()
    assert cause.keys() >= {"about", "modes", "example"}
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert rows[0].keys() >= set(MODE_KEYS.split())
    assert [row["mode"] for row in rows] == ["sdk-handoff", "sdk-handoff-no-tools"]
    assert CARD not in (tmp_path / "out.html").read_text("utf-8")


def test_the_report_of_an_audit_quotes_when_asked(run, support, tmp_path):
    run("audit", support, "--modes", "sdk-tool", "--output", tmp_path / "out.html", "--with-text")
    assert ADDRESS in (tmp_path / "out.html").read_text("utf-8")


def test_audit_takes_a_sample_a_split_and_a_policy(audited, logs, manual_policy):
    (logs / "broken.json").unlink()
    flags = "--sample", 1, "--split", "orders=lookup_order", "--policy", manual_policy
    result = audited(logs, *flags, "--modes", "sdk-handoff+policy", *REPLAY_FLAGS)
    assert (result["conversations"], result["partial"]) == (1, True)
    assert result["modes"][0]["input_tokens_by_agent"]["orders"] > 0


def test_audit_runs_in_worker_processes(audited):
    result = audited(CALL_LOG, "--modes", "as-recorded", "--jobs", 1)
    assert (result["baseline"], result["modes"][0]["passed"]) == ("as-recorded", 1)


@pytest.mark.parametrize("command", ["audit", "fit"])
def test_the_flags_that_need_more_than_a_file(run, command):
    assert all(flag in run(command, "--help").out for flag in ("--scheduler", "--jobs", "--custom"))


@pytest.mark.parametrize(
    ("flags", "mode"),
    [("--mode sdk-handoff", "sdk-handoff"), ("--framework graph --sample 1", "graph-supervisor")],
)
def test_fit_writes_a_policy_that_mends_the_leak(run, support, tmp_path, flags, mode):
    fitted = tmp_path / "fitted.yaml"
    assert f"{mode}+policy" in run("fit", support, *flags.split(), *REPLAY_FLAGS, "-o", fitted).out
    run("check", support, "--mode", f"{mode}+policy", "--policy", fitted)
    assert Policy.load(fitted).apply("shipping", QUESTION)[0]["content"] == "Charge [card]."


def test_fit_keeps_what_the_given_policy_forbids(run, manual_policy, tmp_path):
    run("fit", CALL_LOG, "--policy", manual_policy, "--output", tmp_path / "fitted.yaml")
    seen = Policy.load(tmp_path / "fitted.yaml").apply("shipping", QUESTION)
    assert seen[0]["content"] == "Charge [card]."


def test_compare_and_report_take_a_policy_and_a_framework(
    run, compared, support, manual_policy, tmp_path
):
    flags = "--policy", manual_policy, "--framework", "sdk", "--modes", "sdk-handoff+policy"
    result = compared(support, *flags)
    assert (result["best"], result["framework"]) == ("sdk-handoff+policy", "sdk")
    assert result["best_by_framework"]["sdk"] == "sdk-handoff+policy"
    assert result["models"] == {"triage": "gpt-5.4", "shipping": "gpt-5.4"}
    assert result["cost_is_rough"] is False
    states = {"state": "passed", "facts": "passed", "leaks": "passed", "aside_input_tokens": 0}
    assert result["runs"][0].items() >= states.items()
    run("report", support, *flags, "-o", tmp_path / "out.html")
    assert result["reason"] in visible_text((tmp_path / "out.html").read_text("utf-8"))


def test_an_export_works_without_handoff_lens(run, manual_policy, tmp_path):
    run("export", manual_policy, "-o", tmp_path / "agent_policy")
    assert Policy.load(tmp_path / "agent_policy" / "policy.json") == Policy.load(manual_policy)
    program = (
        "import sys; sys.modules['handoff_lens'] = None; from agent_policy import policy; "
        f"print(policy.apply('shipping', {QUESTION})[0]['content'])"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert printed == "Charge [card].\n"
