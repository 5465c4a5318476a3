import pytest

from handoff_lens import compare
from handoff_lens.analysis.expectations import Expectations
from handoff_lens.importers import read_scenario
from handoff_lens.timeline import Timeline
from handoff_lens.views.board import board
from tests.importers.samples import exchange, imported, says, user
from tests.scenarios import column, visible_text

TRIP = """
agents: [{name: desk}, {name: rules}]
turns:
- user: May I send the lamp back?
  steps:
  - {call: find, result: {order: LMP-4471}}
  - {delegate: rules, query: Returns?, steps: [{say: Within a month.}]}
  - {call: note}
  - {call: send_back, args: {order: LMP-4471}, result: done}
"""


def handing_over(result, steps, query="Go on."):
    return (
        "agents: [{name: a}, {name: b}]\nturns:\n- user: Help me, yes or no\n  steps:\n"
        f"  - {{call: look, result: {result}}}\n"
        f"  - {{delegate: b, query: '{query}', steps: {steps}}}"
    )


def needs(text):
    expectations = Expectations(Timeline(read_scenario(text)))
    return [need.text for v in expectations.timeline.visits for need in expectations.needs(v)]


def test_the_parent_has_needs_at_the_request_where_it_uses_them():
    (finding,) = column(TRIP, "sdk-handoff-no-tools").blocking
    assert (finding.kind, finding.agent, finding.text) == ("missing", "desk", "LMP-4471")
    assert (finding.request, finding.about) == ("t1.4", "find.order")
    assert column(TRIP, "sdk-handoff").facts == "passed"


@pytest.mark.parametrize(
    ("result", "steps", "expected"),
    [
        (
            "{ref: QX-2210, sum: 1480.5}",
            "[{say: 'QX-2210 comes to $1,480.5.'}]",
            ["QX-2210", "1,480.5"],
        ),
        ("{year: 2031, n: 39}", "[{say: 39 of them in 2031}]", []),
        ("{ok: 'no', n: 39}", "[{call: do, args: {a: 'no', b: 39, c: 'yes'}}]", []),
        ("{topic: baggage}", "[{call: search_faq, args: {about: baggage}}]", []),
        ("{id: QX-2210}", "[{call: search, args: {query: status of QX-2210}}]", ["QX-2210"]),
        ("{r: 33.33}", "[{call: divide, result: '33.33333'}, {say: It is 33.33}]", []),
        ("{cabin: economy}", "[{call: book, args: {cabin: economy}}]", ["economy"]),
    ],
)
def test_what_is_and_is_not_a_need(result, steps, expected):
    assert needs(handing_over(result, steps)) == expected


def test_what_an_agent_once_worked_out_is_no_need():
    first = handing_over("{}", "[{call: book, args: {ref: ZZ-9001}, result: ZZ-9001 booked}]")
    assert needs(first + "\n  - {delegate: b, query: Again, steps: [{say: ZZ-9001}]}") == []


def test_a_value_that_the_recorded_agent_never_received_is_no_need():
    handoff = {
        "id": "c1",
        "type": "function",
        "function": {"name": "transfer_to_b", "arguments": "{}"},
    }
    log = [
        exchange("Route.", [user("Fix QX-2210")], {"role": "assistant", "tool_calls": [handoff]}),
        exchange("Fix.", [user("Fix it")], says("QX-2210 is fixed")),
    ]
    result = compare(imported(log), "as-recorded").to_dict()
    assert [request["agent"] for request in result["runs"][0]["requests"]] == ["assistant", "b"]
    assert (result["needs"], result["runs"][0]["facts"]) == ([], "unchecked")


@pytest.mark.parametrize("mode", ["sdk-tool", "sdk-handoff-query", "graph-supervisor-query"])
def test_with_a_stand_in_query_a_query_only_mode_is_neither_best_nor_a_loss(mode):
    text = handing_over("{ref: QX-2210}", "[{say: QX-2210 it is}]", query="")
    result = compare(read_scenario(text), mode)
    assert (result.best, result.columns[0].blocking, result.columns[0].facts) == (
        None,
        [],
        "unchecked",
    )
    assert "depends on the query, which must hold QX-2210" in visible_text(board(result, "d1.1"))


def test_thousands_of_ids_are_each_checked():
    ids = [f"SKU-{number:05}" for number in range(3000)]
    text = handing_over(ids[:2000], f"[{{call: order, args: {{skus: {ids[1000:]}}}}}]")
    assert needs(text) == ids[1000:2000]
    assert len(column(text, "sdk-tool").blocking) == 1000


def test_an_agent_is_not_failed_for_expressions_that_it_wrote(shared_data):
    result = compare(
        shared_data / "conversations/langfuse/research_nodes.sdk_trace.json", "sdk-tool"
    )
    assert result.columns[0].of_kind("missing") == []
