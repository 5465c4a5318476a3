"""What a mode leaves out, and the tick that it earns or does not."""

import pytest

from handoff_lens import compare
from handoff_lens.importers import read_scenario
from handoff_lens.locations import fixture_paths
from handoff_lens.policy import Policy
from handoff_lens.views.findings import verdict
from handoff_lens.views.ranking import ranking, ranking_csv
from handoff_lens.views.terminal import summary

ORDER = """
agents: [{name: desk}, {name: ship}]
turns:
- user: Hello, I am ada@example.com.
  steps: [{say: Hello!}]
- user: Send order OR-7731 again.
  steps:
  - call: lookup
    result: {mail: ada@example.com, age: 7, fragile: true, items: [{sku: A1, photo: null}]}
  - {call: read_log, result: Scanned at the depot. Held by customs.}
  - {delegate: ship, NEEDS steps: [{call: send, args: {order: OR-7731}}, {say: Sent.}]}
"""


def order(needs=""):
    return read_scenario(ORDER.replace("NEEDS", needs))


@pytest.mark.parametrize("mode", ["sdk-handoff", "sdk-handoff-nested"])
@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ("tools: {lookup: compact}", "nothing"),
        ("tools: {lookup: {without: [absent]}, read_log: {clip: 500}}", "nothing"),
        ("must_not_see: [{kind: email}, {field: lookup.age}]", "only secrets"),
        ("must_not_see: [{kind: email, pass_to: send}, customs]", "only secrets"),
        ("must_not_see: [{kind: email}], tools: {lookup: {without: [mail]}}", "only secrets"),
        ("must_not_see: [{kind: email}], tools: {lookup: {without: [fragile]}}", "1 field"),
        ("tools: {lookup: {fields: [mail, items.sku]}}", "3 fields"),
        ("tools: {read_log: {clip: 21}}", "some text of read_log"),
        ("tools: {lookup: drop, read_log: drop}", "the results of 2 tools"),
        ("turns: 1", "earlier messages"),
    ],
)
def test_what_is_left_out_is_read_from_the_requests(mode, rules, words):
    policy = Policy.parse(f"agents: {{ship: {{{rules}}}}}")
    assert compare(order(), f"{mode}+policy", policy=policy).columns[0].left_out.words == words


def test_inferred_needs_earn_no_tick_anywhere():
    result = compare(order(), "sdk-handoff,sdk-handoff-no-tools")
    data = result.to_dict()
    assert (data["best"], data["try_first"]) == ("sdk-handoff", ["sdk-handoff-no-tools"])
    assert data["best_by_framework"]["sdk"] == "sdk-handoff"
    assert [run["leaves_out"] for run in data["runs"]] == ["nothing", "the results of 2 tools"]
    assert "is cheaper, but try it first: it leaves out the results of 2 tools." in data["reason"]
    for shown in (summary(result), ranking(result), ranking_csv(result).decode()):
        assert "try it first" in shown


def test_a_mode_that_is_alone_and_unearned_is_not_the_best():
    result = compare(order(), "sdk-handoff-no-tools")
    assert (result.best, result.verdict.is_earned) == (None, False)
    assert "hl-warn" in verdict(result)


def test_stated_needs_earn_it_only_for_the_agents_that_have_them():
    stated = order("needs: [OR-7731],")
    assert compare(stated, "sdk-handoff,sdk-handoff-no-tools").best == "sdk-handoff-no-tools"
    policy = Policy.parse("agents: {desk: {tools: {lookup: {without: [fragile]}}}}")
    result = compare(stated, "sdk-handoff,sdk-handoff+policy", policy=policy)
    assert (result.best, result.columns[1].left_out.unstated) == ("sdk-handoff", ("desk",))


@pytest.mark.parametrize("name", fixture_paths())
def test_the_examples_state_their_needs(name):
    assert compare(name, "sdk-tool").columns[0].left_out.unstated == ()


def test_modes_are_ranked_as_they_are_billed():
    result = compare("bulky-build-log", "sdk-handoff-no-tools,sdk-tool")
    lean, cached = result.to_dict()["runs"]
    assert lean["cost"] < cached["cost"]
    assert result.best == "sdk-tool"
