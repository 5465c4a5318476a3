import pytest
from agents import Agent, GuardrailFunctionOutput, RunConfig, Runner, handoff, input_guardrail

from handoff_lens import InputError, compare
from handoff_lens.analysis.findings import Finding
from handoff_lens.cli import main
from handoff_lens.importers import dump_scenario, read_scenario
from handoff_lens.policy import Policy
from handoff_lens.sets.redaction import redacted
from handoff_lens.text.words import quote
from handoff_lens.views import who_saw
from handoff_lens.views.board import board
from tests.loopback import Loopback
from tests.policy.apps import CARD, QUESTION, calls, run_sdk, sdk_model, sdk_team
from tests.scenarios import column, visible_text

RECORD = """
agents: [{name: desk}, {name: faq, must_not_see: [RULE]}]
turns:
- user: How many bags on K7Q2ZP?
  steps:
  - call: lookup
    result: {card: "5555 5555 5555 4444", dob: 1984-02-29, age: 42, staff: EMP-004417}
  - {delegate: faq, query: Bags on K7Q2ZP, needs: [K7Q2ZP], steps: [{say: One.}]}
"""
BACK = """
agents: [{name: desk, must_not_see: [WARD-7781]}, {name: nurse}]
turns:
- {user: Hello, steps: [{delegate: nurse, steps: [{call: chart, result: WARD-7781}, {say: Hi}]}]}
- {user: Billing now, to: nurse, steps: [{delegate: desk, steps: [{say: Sure}]}]}
"""


@pytest.mark.parametrize("mode", ["sdk-handoff", "sdk-handoff-nested", "graph-supervisor"])
@pytest.mark.parametrize(
    ("rule", "value", "about"),
    [
        ("{kind: card}", "5555 5555 5555 4444", "a card number"),
        ("{field: lookup.dob}", "1984-02-29", "lookup.dob"),
        ("{field: lookup.age}", "42", "lookup.age"),
        (r"{pattern: 'EMP-\d{6}'}", "EMP-004417", r"a match of EMP-\d{6}"),
    ],
)
def test_each_form_of_rule_finds_its_leak(mode, rule, value, about):
    text = RECORD.replace("RULE", rule)
    assert [(f.text, f.about) for f in column(text, mode).blocking] == [(value, about)]
    assert column(text, "sdk-tool").leaks == "passed"
    assert read_scenario(dump_scenario(read_scenario(text))) == read_scenario(text)


@pytest.mark.parametrize("rule", ["", "'4111 1111 1111 1111'"])
def test_personal_data_that_no_rule_covers_is_advisory_and_earns_no_tick(rule):
    result = compare(read_scenario(RECORD.replace("RULE", rule)), "sdk-handoff")
    (finding,) = result.columns[0].of_kind("personal-data")
    assert (finding.agent, finding.about, finding.blocking) == ("faq", "a card number", False)
    assert (result.columns[0].leaks, result.verdict.is_earned) == ("unchecked", False)
    assert "Full handoff sends a card number to faq" in " ".join(result.verdict.cautions)
    assert "no leak" not in visible_text(board(result, "d1.1"))
    words = [stake.outcome(result.columns[0])[1] for stake in who_saw.stakes(result)]
    assert "✓ safe" not in words


def test_a_policy_is_checked_in_every_column_and_applied_in_its_own():
    policy = Policy.parse("agents: {'*': {must_not_see: [{kind: card}]}, desk: {}}")
    scenario = read_scenario(RECORD.replace("RULE", ""))
    result = compare(scenario, "graph-swarm,graph-swarm+policy", policy=policy)
    assert [each.leaks for each in result.columns] == ["failed", "passed"]
    assert "changed: masked" in visible_text(board(result, "d1.1"))


def test_a_rule_that_meets_nothing_gets_a_warning():
    policy = Policy.parse(
        "agents: {fqa: {turns: 1}, faq: {tools: {lokup: drop, lookup: {fields: [bod]}}}}"
    )
    cautions = compare(
        read_scenario(RECORD.replace("RULE", "")), "sdk-tool", policy=policy
    ).verdict.cautions
    assert [word for word in ("“fqa”", "“lokup”", "“bod”") if word not in " ".join(cautions)] == []


def test_a_slow_pattern_is_refused_with_its_place():
    with pytest.raises(InputError, match=r"must_not_see\[0\].pattern \(line 2\): .*too long"):
        read_scenario(RECORD.replace("RULE", "{pattern: '(a+)+$'}"))


@pytest.mark.parametrize("mode", ["sdk-handoff-no-tools", "sdk-handoff-query"])
def test_the_way_back_in_a_later_turn_is_not_filtered(mode):
    assert [finding.text for finding in column(BACK, mode).of_kind("leak")] == ["WARD-7781"]


def test_an_app_that_masks_for_every_agent_passes_once_its_guardrail_may_see(tmp_path, capsys):
    log, file = tmp_path / "calls.jsonl", tmp_path / "policy.yaml"
    file.write_text("agents: {'*': {must_not_see: [{kind: card}, {field: lookup.dob}]}}")
    with Loopback("Fine.", calls("lookup"), calls("transfer_to_shipping"), "Sent.") as server:
        triage = sdk_team(sdk_model(server, "responses", log))

        @input_guardrail(run_in_parallel=False)
        async def screen(context, agent, text):
            judge = Agent("judge", instructions="Is it abuse?", model=triage.model)
            await Runner.run(judge, text, run_config=RunConfig(tracing_disabled=True))
            return GuardrailFunctionOutput(None, False)

        triage.input_guardrails = [screen]
        run_sdk(triage, QUESTION.partition(" and was")[0], Policy.load(file).model_input_filter)
    check = ["check", str(log), "--mode", "as-recorded", "--policy", str(file), "--strict"]
    assert main(check) == 1
    out = capsys.readouterr().out
    assert "judge receives a card number, which it must not see" in out
    assert CARD not in out
    file.write_text(file.read_text().replace("{'*'", "{judge: {}, '*'"))
    assert main(check) == 0
    assert "leaks passed" in capsys.readouterr().out
    assert compare(log, "sdk-handoff", policy=Policy.load(file)).columns[0].leaks == "unchecked"
    file.write_text("agents: {'*': {must_not_see: [{field: lookup.dob}, {kind: iban}]}}")
    assert main(check) == 1
    out = capsys.readouterr().out
    assert "leaks not checked" in out
    assert ("iban matched nothing" in out, "dob matched nothing" in out) == (True, False)


def test_a_result_that_the_gate_quotes_loses_its_short_secrets_too():
    expectations = column(RECORD.replace("RULE", "{field: lookup.age}"), "sdk-tool").expectations
    output = expectations.results[0][1]
    finding = Finding("duplicate", "faq", output, f"faq gets {quote(output)} twice.", "d1.1", 1)
    told = redacted(finding, expectations)
    assert '"age":"[age]"' in told.text
    assert "42" not in told.detail


def test_history_that_the_server_holds_is_neither_passed_nor_failed(tmp_path, capsys):
    log, policy = tmp_path / "calls.jsonl", tmp_path / "policy.yaml"
    policy.write_text("agents: {shipping: {must_not_see: [{kind: card}]}}")
    with Loopback(calls("lookup"), calls("transfer_to_shipping"), "7731 is on its way.") as server:
        team = sdk_team(sdk_model(server, "responses", log))
        run_sdk(team, QUESTION, None, auto_previous_response_id=True)
    comparison = compare(log, "as-recorded,sdk-handoff", policy=Policy.load(policy))
    recorded, replayed = comparison.columns
    assert (recorded.facts, recorded.leaks, recorded.blocking) == ("unchecked", "unchecked", [])
    assert (replayed.facts, replayed.leaks) == ("passed", "failed")
    assert not comparison.verdict.is_earned
    assert "could not be checked" in comparison.verdict.sentence
    assert {stake.outcome(recorded)[0] for stake in who_saw.stakes(comparison)} == {0}
    alone = compare(log, "as-recorded", policy=Policy.load(policy))
    shown = visible_text(board(alone, recorded.run.exchanges[-1].moment, "aligned"))
    assert "left to the server" in shown
    assert "✓" not in shown
    options = [str(log), "--policy", str(policy)]
    assert main(["check", *options, "--mode", "as-recorded", "--strict"]) == 1
    assert "server holds" in capsys.readouterr().out
    main(["audit", *options, "--modes", "as-recorded"])
    assert "server holds" in capsys.readouterr().out


def test_a_handoff_with_a_name_of_its_own_is_no_foreign_tool(tmp_path):
    with Loopback(calls("escalate"), "Sent.") as server:
        triage = sdk_team(sdk_model(server, "chat", tmp_path / "calls.jsonl"))
        triage.handoffs = [handoff(triage.handoffs[0], tool_name_override="escalate")]
        run_sdk(triage, "Send it again.", None)
    assert compare(tmp_path / "calls.jsonl", "as-recorded").columns[0].findings == []
