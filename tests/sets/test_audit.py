import json
import subprocess
import sys
from dataclasses import replace

import pytest

from handoff_lens import compare
from handoff_lens.cli import main
from handoff_lens.importers import Imported, read_scenario
from handoff_lens.policy import Policy
from handoff_lens.sets import example
from handoff_lens.sets.advice import advise
from handoff_lens.sets.audit import Audit, run_audit, sample_of, start
from handoff_lens.sets.files import conversations_in
from handoff_lens.sets.fit.near_copies import groups_of, marks_of, set_aside
from handoff_lens.sets.split import Split, with_splits
from handoff_lens.sets.totals import Rate, totals_of
from handoff_lens.sets.workers import Workers
from handoff_lens.views.audit import audit_report
from scripts.generate_example import log_lines
from tests.conftest import ROOT
from tests.scenarios import BLENDER, COFFEE, visible_text

WRITING = "changes=book_reservation,cancel_reservation,send_certificate,update_reservation_baggages,update_reservation_flights,update_reservation_passengers"  # noqa: E501


@pytest.fixture
def folder(tmp_path):
    texts = [BLENDER, BLENDER.replace("Blender", "Other").replace("7731", "8842"), COFFEE]
    (tmp_path / "set").mkdir()
    for number, text in enumerate(texts):
        (tmp_path / "set" / f"{number}.yaml").write_text(text)
    (tmp_path / "set" / "broken.json").write_text("{")
    return tmp_path / "set"


def audited(capsys, *arguments):
    assert main(["audit", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def shipped():
    listed = example.conversations()
    return totals_of(
        Audit(example.plan(), [each.name for each in listed], len(listed), example.results()[1])
    )


def test_totals_are_the_sums_of_single_comparisons(folder, capsys):
    result = audited(capsys, folder, "--modes", "sdk-handoff,sdk-handoff-no-tools")
    runs = [compare(path, "sdk-handoff").to_dict()["runs"][0] for path in folder.glob("*.yaml")]
    full = result["modes"][0]
    assert (result["conversations"], result["unreadable"], result["too_few"]) == (3, 1, True)
    assert [
        full[key] for key in ("passed", "failed", "unchecked", "with_missing", "with_leak")
    ] == [0, 2, 1, 0, 2]
    assert (
        full["input_tokens"]
        == sum(run["input_tokens"] for run in runs)
        == sum(full["input_tokens_by_agent"].values())
    )
    assert full["cost"] == pytest.approx(sum(run["cost"] for run in runs))
    assert [(c["about"], c["conversations"]) for c in result["causes"]] == [("a card number", 2)]
    assert result["best"] == "sdk-handoff-no-tools"
    assert "4111" not in json.dumps(result)


def test_the_interval_is_wilsons():
    assert Rate(131, 200).interval == pytest.approx((0.5868, 0.7174), abs=1e-4)
    assert Rate(0, 200).interval == pytest.approx((0, 0.0188), abs=1e-4)


def test_a_worker_that_dies_costs_one_conversation(folder, capsys):
    # The last one dies, so that no second worker has to load the framework.
    (folder / "1.yaml").rename(folder / "3.yaml")
    assert sample_of(4)[-1] == 2
    (folder.parent / "die.py").write_text(
        "import os\ndef keep(data):\n"
        "    return os._exit(9) if '8842' in repr(data.input_history) else data"
    )
    result = audited(
        capsys,
        folder,
        "--modes",
        "sdk-tool",
        "--custom",
        f"sdk:{folder.parent / 'die.py'}:keep",
        "--jobs",
        "1",
    )
    assert result["conversations"] == 2
    died = result["unreadable_conversations"][0]
    assert (died["conversation"][-6:], "worker process died" in died["error"]) == ("3.yaml", True)


def test_recorded_requests_need_no_framework(tmp_path):
    (tmp_path / "log").write_text("".join(example.log_text().splitlines(keepends=True)[:60]))
    arguments = [
        "audit",
        str(tmp_path / "log"),
        "--modes",
        "as-recorded,as-recorded+policy",
        "--policy",
        str(example.POLICY),
    ]
    program = f"import sys; from handoff_lens.cli import main; main({arguments}); print('agents' in sys.modules, 'langgraph' in sys.modules)"  # noqa: E501
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True)
    assert printed.endswith("best: as-recorded+policy\nFalse False\n")


def test_another_policy_replays_only_the_modes_that_use_it(monkeypatch):
    listed, memory, plan = example.conversations(), {}, example.plan()
    plan = replace(plan, modes=plan.modes[2:3])
    before = run_audit(start(listed, plan, [17]), listed, [17], Workers(), memory=memory)
    monkeypatch.setattr("handoff_lens.comparison.replay", None)
    plan = replace(plan, policy=Policy())
    after = run_audit(start(listed, plan, [17]), listed, [17], Workers(), memory=memory)
    assert [a.examined[17].outcomes["sdk-handoff-nested"].leaks for a in (before, after)] == [
        "failed",
        "unchecked",
    ]


def test_a_stopped_audit_keeps_what_is_done():
    listed, workers, plan = example.conversations(), Workers(), example.plan()
    audit = start(listed, replace(plan, modes=plan.modes[:1]), range(9))
    run_audit(audit, listed, range(9), workers, lambda a: a.done == 3 and workers.stopped.set())
    assert (totals_of(audit).conversations, totals_of(audit).is_partial) == (3, True)


def test_the_shipped_set_and_its_results_are_current():
    """If this fails, run `make example`."""
    assert "".join(log_lines()) == example.log_text()
    listed, stored = example.conversations(), example.results()[1]
    assert len(stored) == len(listed) >= 60
    plan = example.plan()
    recorded = tuple(mode for mode in plan.modes if mode.is_recorded)
    replayed = [mode for mode in plan.modes if not mode.is_recorded]
    # Replays are slow, so each conversation is replayed in one mode, by turns.
    for turn, mode in enumerate(replayed):
        places = range(turn, len(listed), len(replayed))
        audit = start(listed, replace(plan, modes=(*recorded, mode)), places)
        fresh = run_audit(audit, listed, places, Workers()).examined
        for place in places:
            outcomes = {each.id: stored[place].outcomes[each.id] for each in audit.plan.modes}
            costings = {each.id: stored[place].costings[each.id] for each in audit.plan.modes}
            assert fresh[place] == replace(stored[place], outcomes=outcomes, costings=costings)


def test_the_rule_refuses_a_rare_leak_and_lets_the_user_allow_lost_facts():
    totals = shipped()
    assert advise(totals, 100, 1).best.mode.id == "as-recorded+policy"
    assert [len(c.places) for c in totals.causes if c.example.about == "an IBAN"] == [2]
    lossy = replace(totals, modes=[replace(each, leaked=Rate(0, 72)) for each in totals.modes])
    strict, lenient = (advise(lossy, tolerance, 1) for tolerance in (1, 60))
    assert strict.best.mode.id == lenient.best.mode.id == "as-recorded+policy"
    assert strict.to_try == ()
    assert "sdk-handoff-no-tools" in [each.mode.id for each in lenient.to_try]


def test_the_report_quotes_no_conversation_unless_asked():
    totals = shipped()
    plain, quoting = (
        audit_report(totals, advise(totals, 1, 9), 9, with_text=t).rpartition("<body")[2]
        for t in (False, True)
    )
    assert ("DE89" in plain, "DE89" in quoting) == (False, True)
    assert "faq sees an IBAN" in visible_text(plain)


def test_a_split_takes_over_until_the_turn_ends():
    steps = "[{call: read}, {call: write}, {call: read}, {say: Done}]"
    text = f"agents: [{{name: a}}]\nturns: [{{user: Go, steps: {steps}}}, {{user: Bye}}]"
    scenario = with_splits(Imported(read_scenario(text), ""), [Split.parse("b=write")]).scenario
    assert [agent for _, agent, _ in scenario.walk()] == ["a", "a", "b", "b", "b"]
    assert scenario.turns[1].to is None


def test_the_airline_set_splits_as_documented_with_its_trials_together(shared_data):
    listed = conversations_in([str(shared_data / "sets/airline.json")])
    scenarios = [with_splits(each.load(), [Split.parse(WRITING)]).scenario for each in listed]
    counts = [sum(hasattr(step, "delegate") for _, _, step in each.walk()) for each in scenarios]
    assert (sum(map(bool, counts)), sum(counts)) == (118, 184)
    marks = dict(enumerate(map(marks_of, scenarios)))
    unseen = set(set_aside(marks, 1))
    sides = [
        {scenarios[p].title.split(":")[0].split(",")[0] for p in marks if (p in unseen) is side}
        for side in (True, False)
    ]
    assert (sides[0] & sides[1], 60 <= len(unseen) <= 66) == (set(), True)


def test_conversations_that_share_a_rare_id_stay_together():
    marks = {0: {"=a", "k7q2zp"}, 1: {"=b", "k7q2zp"}, 2: {"=c"}, 3: {"=c"}, 4: {"=d"}}
    assert groups_of(marks) == [[0, 1], [2, 3], [4]]


def test_a_damaged_line_is_never_dropped_in_silence(tmp_path, capsys):
    whole = read_scenario(COFFEE).model_dump_json()
    (tmp_path / "chats.jsonl").write_text(f"{whole}\n{whole[:40]}\n{whole}\n")
    (tmp_path / "log.jsonl").write_text("\n".join(example.log_text().split("\n")[:4])[:-9])
    result = audited(capsys, tmp_path, "--modes", "sdk-tool")
    assert (result["conversations"], result["unreadable"], result["partial"]) == (3, 1, False)
    assert "log.jsonl: 1 line could not be read" in result["warnings"][0]
    assert main(["check", str(tmp_path / "chats.jsonl"), "--mode", "sdk-tool"]) == 2
