import pytest

from handoff_lens import compare
from handoff_lens.importers import read_scenario
from handoff_lens.views.board import board
from tests.scenarios import BLENDER, COFFEE, PARALLEL, column

CARD = "4111 1111 1111 1111"
INFERRED = """
agents: [{name: desk}, {name: booker, instructions: Always use depot NORTH.}]
tools: [{name: book, parameters: {properties: {speed: {enum: [fast, slow]}}}}]
turns:
  - user: Send order 7731 fast to 18 Alder Row from depot NORTH, slot S-9.
    steps:
      - {call: find, result: {sku: QF-900, weight: 1423}}
      - delegate: booker
        query: Book order 7731, reference R-55.
        steps:
          - {call: slots, args: {depot: NORTH, order: 7731, boxes: 42}, result: S-9}
          - call: book
            args: {to: {at: 18 Alder Row}, slot: S-9, speed: fast, ref: R-55, note: Pack QF-900}
"""
CHAIN = """
agents: [{name: a}, {name: b}, {name: c}]
turns:
  - user: Please sort out my booking for me
    steps:
      - delegate: b
        query: Handle the booking of this user
        steps: [{delegate: c, query: Change it, steps: [{say: Changed}]}, {say: Handled}]
      - say: Sorted
"""
MIXED = BLENDER.replace(
    "      - say: Your", "      - together: [{call: note}, {delegate: shipping}]\n      - say: Your"
)


def found(text, mode, kind, api="chat"):
    return [finding for finding in column(text, mode, api).findings if finding.kind == kind]


@pytest.mark.parametrize(
    "mode", ["sdk-tool", "sdk-handoff-query", "graph-supervisor-query", "graph-tool"]
)
def test_a_missing_fact_says_where_it_was(mode):
    (finding,) = found(BLENDER, mode, "missing")
    assert (finding.agent, finding.text, finding.inferred) == ("shipping", "18 Alder Row", False)
    assert finding.detail.endswith("It was in the user's message in turn 1.")


def test_a_fact_that_only_the_query_holds_is_missing_from_a_full_handoff():
    (finding,) = found(BLENDER.replace('["7731", ', '["replacement", '), "sdk-handoff", "missing")
    assert finding.detail.endswith("It is only in the query.")


@pytest.mark.parametrize("api", ["chat", "responses"])
@pytest.mark.parametrize(
    ("mode", "message"),
    [("sdk-handoff", 4), ("sdk-handoff-nested", 2), ("sdk-tool-history", 2), ("graph-swarm", 4)],
)
def test_a_leak_points_at_its_message(mode, message, api):
    (finding,) = found(BLENDER, mode, "leak", api)
    assert (finding.agent, finding.text, finding.request, finding.message) == (
        "shipping",
        CARD,
        "d1.1",
        message,
    )


def test_a_transcripts_line_number_is_no_leak():
    assert not found(BLENDER.replace(f'["{CARD}"]', '["3"]'), "sdk-handoff-nested", "leak")


def test_a_call_without_its_result_is_invalid_by_rule():
    finding = found(MIXED, "graph-swarm", "invalid")[0]
    assert finding.text == "note"
    assert "no provider was asked" in finding.detail
    assert not found(MIXED, "sdk-handoff", "invalid")


def test_a_destructive_filter_makes_the_parent_forget():
    (finding,) = found(BLENDER, "sdk-handoff-query", "forgot")
    assert (finding.agent, finding.request) == ("triage", "t1.3")
    assert "the user's latest message" in finding.detail


@pytest.mark.parametrize(
    "mode", ["sdk-tool", "graph-supervisor-query", "sdk-handoff-nested", "graph-swarm"]
)
def test_an_agent_in_mid_chain_cannot_forget_what_it_never_had(mode):
    assert not column(CHAIN, mode).blocking


def test_each_dropped_delegation_fails_the_mode():
    assert [(f.agent, f.delegation) for f in found(PARALLEL, "sdk-handoff", "failed")] == [
        ("b", 2),
        ("a", 3),
    ]


def test_a_relayed_answer_is_an_advisory_duplicate():
    (finding,) = found(COFFEE, "sdk-tool", "duplicate")
    assert (finding.text, finding.blocking) == ("Bought", False)
    assert not found(COFFEE, "sdk-handoff", "duplicate")


def test_a_call_to_a_tool_that_the_agent_lacks_is_foreign():
    assert [(f.agent, f.text) for f in found(BLENDER, "sdk-handoff", "foreign-tool")] == [
        ("shipping", "lookup_order")
    ]


def test_an_image_is_kept_dropped_or_pasted():
    columns = compare("meter-photo", "sdk-handoff,sdk-tool,sdk-handoff-nested").columns
    texts = [[f.text for f in each.findings if f.kind == "image"] for each in columns]
    assert texts == [
        [],
        ["the image from turn 1, dropped"],
        ["the image from turn 1, as base64 text"],
    ]


def test_needs_are_inferred_from_values_that_only_the_history_holds():
    each = column(INFERRED, "sdk-tool")
    needs = each.expectations.needs(each.timeline.delegations[0])
    assert [need.text for need in needs] == ["7731", "18 Alder Row", "QF-900"]
    assert [(f.text, f.inferred) for f in each.blocking] == [
        ("18 Alder Row", True),
        ("QF-900", True),
    ]


def test_the_best_mode_is_the_cheapest_without_a_blocking_finding():
    comparison = compare(
        read_scenario(BLENDER), "sdk-handoff,sdk-handoff-query,sdk-handoff-no-tools"
    )
    assert comparison.best == "sdk-handoff-no-tools"
    assert "hl-best" in board(comparison, "d1.1")


def test_with_every_mode_blocked_best_is_null_with_the_reason():
    result = compare(read_scenario(BLENDER), "sdk-handoff,sdk-tool,graph-tool").to_dict()
    assert result["best"] is None
    assert result["reason"] == (
        "None of the compared modes works here: Full handoff leaks the card number to shipping; "
        "Agent as tool and Isolated sub-agent lose “18 Alder Row”."
    )


def test_with_no_needs_nothing_was_checked_and_there_is_no_green_tick():
    comparison = compare(read_scenario(COFFEE), "sdk-handoff,sdk-tool")
    assert comparison.verdict.sentence.startswith("Nothing was checked")
    assert "✓" not in board(comparison, "d1.1")


def test_an_unknown_model_gets_a_verdict_by_tokens_and_no_price():
    result = compare(read_scenario(COFFEE), "sdk-tool,sdk-handoff", model="my-own-llm").to_dict()
    assert result["best"] == "sdk-handoff"
    assert [run["cost"] for run in result["runs"]] == [None, None]


def test_a_later_turn_is_checked_even_when_the_delegation_states_its_needs():
    later = "  - {user: Yes, to: shipping, steps: [{call: book, args: {at: 18 Alder Row}}]}\n"
    text = BLENDER.replace(', "18 Alder Row"]', "]") + later
    (finding,) = found(text, "sdk-tool", "depends-on-query")
    assert (finding.text, finding.request, finding.inferred) == ("18 Alder Row", "t2d1.1", True)


def test_a_need_is_not_met_by_a_choice_in_the_agents_own_schema():
    text = INFERRED.replace("        steps:", "        needs: [fast]\n        steps:")
    assert [finding.text for finding in found(text, "sdk-tool", "missing")] == ["fast"]
    assert "lacks the speed" in board(compare(read_scenario(text), "sdk-tool"), "d1.1")


def test_a_run_that_stopped_early_is_ranked_last_and_never_costs_less():
    verdict = compare("parallel-offsite", "sdk-handoff,sdk-tool,sdk-tool-history").verdict
    assert [each.mode.id for each in verdict.ranked][-1] == "sdk-handoff"
    assert "Agent as tool costs less" in verdict.sentence
