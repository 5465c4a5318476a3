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
        "tools": {"profile": "compact"},
    }
    assert (column.state, fit.conflicts) == ("passed", ())
    assert column.left_out.words == "only secrets"


CONFLICT = """
agents: [{name: desk}, {name: pay, must_not_see: [4111 1111 1111 1111, hunter2-Xq9]}]
turns:
- user: Refund card 4111 1111 1111 1111. My password is hunter2-Xq9.
  steps: [{delegate: pay, steps: [{call: refund, args: {with: VALUE}}, {say: Done.}]}]
"""


@pytest.mark.parametrize(
    ("value", "code", "said"),
    [
        ("4111 1111 1111 1111", 0, "a card number, and pass_to gives the real one to refund"),
        ("hunter2-Xq9", 1, "Conflict: pay needs a forbidden text from the user's words"),
    ],
)
def test_a_tool_gets_a_masked_value_or_the_fit_fails(tmp_path, capsys, value, code, said):
    scenario, file = tmp_path / "pay.yaml", tmp_path / "policy.yaml"
    scenario.write_text(CONFLICT.replace("VALUE", value))
    assert main(["fit", str(scenario), "-o", str(file)]) == code
    printed = "".join(capsys.readouterr())
    assert said in printed
    comments = [line for line in file.read_text().splitlines() if "#" in line]
    assert not any("4111" in text or "hunter2" in text for text in (printed, *comments))


def test_a_fit_has_no_rule_for_a_tool_that_ran_after_the_agents_last_request(tmp_path):
    log = tmp_path / "calls.jsonl"
    with Loopback(calls("transfer_to_shipping"), calls("book"), "Booked.") as server:
        run_sdk(sdk_team(sdk_model(server, "chat", log)), "Send it again.", None)
    evidence = evidence_of(compare(log, "as-recorded").expectations)
    assert evidence.tools_read_by("triage") == []


def test_a_text_that_is_a_small_part_of_its_field_does_not_hide_the_field():
    fit, column = fitted("Ben", words="Ben said so. Pay it")
    assert fit.policy.rules_for("pay").must_not_see == ["Ben"]
    assert column.leaks == "passed"


def test_a_fit_says_that_an_answer_can_no_longer_quote_a_forbidden_value():
    fit, column = fitted("ada@example.com", answer="Sent to ada@example.com")
    assert fit.conflicts == (
        "pay quotes an e-mail address from profile.mail in an answer, which will now hold a label.",
    )
    assert (column.facts, column.leaks) == ("passed", "passed")


def refitted(given):
    expectations = compare(read_scenario(WALLET.replace("SECRETS", "")), "sdk-tool").expectations
    fit = draft(evidence_of(expectations), Policy.parse({"agents": given}))
    return Policy.parse(policy_yaml(fit.policy, fit)).to_dict()["agents"]


@pytest.mark.parametrize(("key", "fitted_key"), [("pay", "pay"), ("Pay", "Pay"), ("*", "pay")])
def test_every_given_rule_stays_and_a_fit_only_adds(key, fitted_key):
    tools = {"profile": "keep", "unseen": {"clip": 9}}
    rules = {"must_not_see": ["Heron"], "turns": 1, "answers": "last", "tools": tools}
    given = {key: rules, "gone": {"turns": 2}, "desk": {"tools": {"profile": "keep"}}}
    assert refitted(given) == given
    del tools["profile"]
    added = rules | {"tools": tools | {"profile": "compact"}}
    assert refitted(given) == given | {fitted_key: added}


def test_a_fit_does_not_override_a_rule_for_every_tool():
    given = {"pay": {"tools": {"*": {"clip": 50}}}, "desk": {"tools": {"profile": "drop"}}}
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
