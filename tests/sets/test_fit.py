import pytest

from handoff_lens import compare
from handoff_lens.cli import main
from handoff_lens.importers import read_scenario
from handoff_lens.locations import fixture_paths
from handoff_lens.policy import Policy
from handoff_lens.sets.fit.drafting import draft, fit_one, whole_modes
from handoff_lens.sets.fit.evidence import evidence_of
from handoff_lens.views.policy_file import policy_yaml
from tests.loopback import Loopback
from tests.policy.apps import calls, run_sdk, sdk_model, sdk_team

WALLET = """
agents: [{name: desk}, {name: pay, must_not_see: [SECRETS]}]
turns:
- user: Pay it with my gift card.
  steps:
  - call: profile
    result:
      born: 1984-02-29
      mail: ada@example.com
      cards: {gift_77: {id: gift_77, note: from Ben}, visa_12: {id: visa_12, note: work}}
  - {call: weather, result: sunny}
  - {delegate: pay, steps: [{call: charge, args: {with: gift_77}}, {say: ANSWER}]}
"""


def fitted(secrets="", answer="Paid.", words="Pay it"):
    text = WALLET.replace("SECRETS", secrets).replace("ANSWER", answer).replace("Pay it", words)
    scenario = read_scenario(text)
    expectations = compare(scenario, "sdk-tool").expectations
    run = lambda mode, policy: compare(scenario, [mode], policy=policy).columns[0]  # noqa: E731
    return fit_one(expectations, whole_modes("sdk")[:1], run)


@pytest.mark.parametrize("framework", ["sdk", "graph"])
@pytest.mark.parametrize("name", fixture_paths())
def test_every_example_gets_a_working_column_in_each_framework(name, framework):
    run = lambda mode, policy: compare(name, [mode], policy=policy).columns[0]  # noqa: E731
    fit, column = fit_one(compare(name, "sdk-tool").expectations, whole_modes(framework), run)
    assert (column.state, column.mode.framework) == ("passed", framework)
    assert Policy.parse(policy_yaml(fit.policy, fit)) == fit.policy


def test_a_fit_writes_rules_that_carry_over():
    fit, column = fitted("1984-02-29, ada@example.com")
    assert fit.policy.to_dict()["agents"]["pay"] == {
        "must_not_see": [{"field": "profile.born"}, {"kind": "email"}],
        "tools": {"profile": {"fields": ["cards.*.id"]}, "weather": "drop"},
    }
    assert (column.state, fit.conflicts) == ("passed", ())
    assert "# In 1 conversation, pay used nothing from it." in policy_yaml(fit.policy, fit)


CLAIM = """
agents: [{name: desk}, {name: claims}]
turns:
- user: I dented my car.
  steps:
  - call: contract
    result:
      region: CA
      deductible: 50
      handler: Priya Nair
      since: Spring
      cars: {golf: {vin: WVW111}, civic: {vin: JHM222}, van: {vin: WF0333}}
  - delegate: claims
    steps:
    - {call: open, args: {car: WVW111, state: CA, excess: 50}}
    - {say: Priya Nair will call you.}
"""


def test_a_fit_keeps_short_values_and_names_that_were_copied_and_stars_keys_that_are_names():
    evidence = evidence_of(compare(read_scenario(CLAIM), "sdk-tool").expectations)
    kept = ["region", "deductible", "handler", "cars.*.vin"]
    assert draft(evidence).policy.rules_for("claims").tools["contract"].fields == kept
    evidence.inherited["claims", "contract"] = 100
    assert draft(evidence).policy.rules_for("claims").tools["contract"].fields == kept


CHANCE = """
agents: [{name: desk}, {name: claims}]
turns:
- user: I dented my car.
  steps:
  - call: contract
    result: {excess: 50, penalties: 0, rental: "no", status: open, handler: Priya}
  - delegate: claims
    steps:
    - {call: report, args: {excess: 50, injured: 0, towed: "no"}}
    - {say: Your claim is open and Priya will call you.}
"""


def test_a_fit_drops_what_matched_by_chance_and_more_of_it_after_many_calls():
    evidence = evidence_of(compare(read_scenario(CHANCE), "sdk-tool").expectations)
    kept = draft(evidence).policy.rules_for("claims").tools["contract"].fields
    assert kept == ["excess", "status", "handler"]
    evidence.inherited["claims", "contract"] = 100
    kept = draft(evidence).policy.rules_for("claims").tools["contract"].fields
    assert kept == ["excess", "handler"]


def test_a_fit_has_no_rule_for_a_tool_that_ran_after_the_agents_last_request(tmp_path):
    log = tmp_path / "calls.jsonl"
    with Loopback(calls("transfer_to_shipping"), calls("book"), "Booked.") as server:
        run_sdk(sdk_team(sdk_model(server, "chat", log)), "Send it again.", None)
    assert draft(evidence_of(compare(log, "as-recorded").expectations)).policy == Policy()


def test_a_text_that_escapes_its_field_is_forbidden_as_a_text():
    fit, column = fitted("Ben", words="Ben said so. Pay it")
    assert "Ben" in fit.policy.rules_for("pay").must_not_see
    assert column.leaks == "passed"


def test_a_value_that_is_needed_and_forbidden_is_a_conflict_and_no_success():
    fit, column = fitted("ada@example.com", answer="Sent to ada@example.com")
    assert fit.conflicts == (
        "Conflict: pay needs “ada@example.com” from profile.mail, yet must not see it.",
    )
    assert (column.facts, column.leaks) == ("failed", "passed")


def refitted(given):
    expectations = compare(read_scenario(WALLET.replace("SECRETS", "")), "sdk-tool").expectations
    fit = draft(evidence_of(expectations), Policy.parse({"agents": given}))
    return Policy.parse(policy_yaml(fit.policy, fit)).to_dict()["agents"]


@pytest.mark.parametrize(("key", "fitted_key"), [("pay", "pay"), ("Pay", "Pay"), ("*", "pay")])
def test_every_given_rule_stays_and_a_fit_only_adds(key, fitted_key):
    tools = {"profile": "keep", "unseen": {"clip": 9}}
    rules = {"must_not_see": ["Heron"], "turns": 1, "answers": "last", "tools": tools}
    given = {key: rules, "gone": {"turns": 2}, "desk": {"tools": {"*": "keep"}}}
    assert refitted(given) == given | {fitted_key: rules | {"tools": tools | {"weather": "drop"}}}


def test_a_fit_does_not_override_a_rule_for_every_tool():
    given = {"pay": {"tools": {"*": {"clip": 50}}}, "desk": {"tools": {"*": "drop"}}}
    assert refitted(given) == given


def test_odd_names_stay_text_in_the_file():
    odd = "a\"b': #\n\u2028- x\x7f é😀"
    policy = Policy.parse(
        {
            "agents": {
                odd: {
                    "must_not_see": [odd, "no", "007"],
                    "tools": {odd: {"fields": [odd], "clip": 3}},
                }
            }
        }
    )
    assert Policy.parse(policy_yaml(policy, heading=[odd])) == policy


def test_fit_then_check_then_export(tmp_path, capsys):
    file, folder = str(tmp_path / "policy.yaml"), tmp_path / "rules"
    assert main(["fit", "parallel-offsite", "-o", file]) == 0
    assert "A replay confirms, under sdk-tool-history+policy: 1 of 1" in capsys.readouterr().out
    assert (
        main(
            [
                "check",
                "parallel-offsite",
                "--mode",
                "sdk-tool-history+policy",
                "--policy",
                file,
                "--strict",
            ]
        )
        == 0
    )
    assert main(["export", file, "-o", str(folder)]) == 0
    assert Policy.load(folder / "policy.json") == Policy.load(file)
