import json

import pytest

from handoff_lens import compare
from handoff_lens.importers import read, read_conversations, read_scenario
from handoff_lens.modes import pick_modes
from handoff_lens.timeline import Timeline
from tests.importers.samples import (
    ANSWER,
    CALLS,
    CHAT,
    FOUND,
    QUESTION,
    RESPONSES,
    call,
    exchange,
    imported,
    lines,
    notes,
    outline,
    result,
    says,
    tool,
    user,
)

TRIP = """
agents:
  - {name: desk, instructions: Route the traveller.}
  - {name: rail, instructions: Book trains.}
  - {name: hotel, instructions: Find rooms.}
turns:
  - user: Get me to Leeds.
    steps:
      - {call: profile, result: Prefers mornings}
      - delegate: rail
        text: Asking rail.
        query: Book a morning train to Leeds.
        steps: [{call: book, args: {to: Leeds}, result: Seat 4}, {say: The train is booked.}]
      - say: You have seat 4.
  - user: And a room?
    steps:
      - {delegate: hotel, query: Find a room in Leeds., steps: [{say: Room 9 is free.}]}
      - say: You have room 9.
"""


def test_the_recorded_run_holds_each_request_at_its_moment_with_its_bill():
    got = read(lines(CALLS))
    exchanges = got.recorded.exchanges
    assert [(each.moment, each.delegation, each.billed_tokens) for each in exchanges] == [
        ("t1.1", None, 10),
        ("t1.2", None, 30),
        ("d1.1", 1, 50),
    ]
    assert [each.request.body for each in exchanges] == [each["request"] for each in CALLS]
    assert {each.moment for each in exchanges} <= Timeline(got.scenario).moments.keys()
    assert (got.recorded.mode, exchanges[-1].reply.raw) == ("as-recorded", says(ANSWER))


def test_a_message_list_has_no_recorded_run():
    assert imported(CHAT).recorded is None


@pytest.mark.parametrize("mode", pick_modes("all"), ids=lambda mode: mode.id)
def test_the_log_of_any_mode_imports_as_the_conversation_that_made_it(mode):
    run = compare(read_scenario(TRIP), [mode]).columns[0].run
    log = [
        {"request": each.request.body, "response": {"choices": [{"message": each.reply.raw}]}}
        for moment in run.exchanges
        for each in (*(aside for aside in run.asides if aside.moment == moment.moment), moment)
    ]
    got = imported(log)
    assert outline(got.scenario) == "profile >rail[book say] say | >hotel[say] say"
    assert [e.moment for e in got.recorded.exchanges] == [e.moment for e in run.exchanges]
    # deepagents needs a description, so a replay gives it one.
    if not mode.id.startswith("graph-deep"):
        assert [agent.description for agent in got.scenario.agents] == ["", "", ""]


def test_handoffs_that_were_offered_keep_only_their_own_description():
    tools = [
        tool("transfer_to_sales", "Handoff to the Sales Desk agent to handle the request. Sells."),
        tool("transfer_to_billing", "Ask agent 'billing' for help"),
    ]
    scenario = imported([exchange("Route.", [user("Hi")], says("Yes"), tools)]).scenario
    assert (scenario.agents[0].delegates, scenario.tools) == (["Sales Desk", "billing"], [])
    assert [agent.description for agent in scenario.agents[1:]] == ["Sells.", ""]


def as_tool(prompt, output):
    asked = [user("Hi"), says(None, call("spanish", "1", input="Good day"))]
    return [
        exchange("Route.", asked[:1], asked[1]),
        exchange("Translate.", [user(prompt)], says("Buen día")),
        exchange("Route.", [*asked, result("1", output)], says("Done")),
    ]


@pytest.mark.parametrize(
    ("prompt", "output"),
    [("Good day", "Buen día"), ("Translate: Good day", "Buen día"), ("Good day", "It is Buen día")],
)
def test_an_agent_used_as_a_tool_is_a_delegation_with_its_real_query(prompt, output):
    got = imported(as_tool(prompt, output))
    step = got.scenario.turns[0].steps[0]
    assert outline(got.scenario) == ">spanish[say] say"
    assert (step.query, step.query_derived, got.recorded.passes_query) == (prompt, False, True)


def test_an_unrelated_call_during_a_tool_is_its_own_conversation():
    entries = read_conversations(lines(as_tool("Other words", "Other result")))
    assert [outline(entry.load().scenario) for entry in entries] == ["spanish say", "say"]


def test_interleaved_conversations_are_split_even_with_the_same_call_ids():
    other = json.loads(json.dumps(CALLS).replace(QUESTION, "Where is order 8 now?"))
    entries = read_conversations(
        lines(each for pair in zip(CALLS, other, strict=True) for each in pair)
    )
    assert [entry.label for entry in entries] == [QUESTION, "Where is order 8 now?"]
    assert {outline(entry.load().scenario) for entry in entries} == {"lookup >billing[say]"}


def test_two_runs_of_one_script_are_two_conversations():
    entries = read_conversations(lines(CALLS * 2))
    assert [outline(entry.load().scenario) for entry in entries] == ["lookup >billing[say]"] * 2


@pytest.mark.parametrize(
    "response",
    [None, {"error": {"code": 429}}, {"choices": [{"message": says(None, call("lost", "c9"))}]}],
)
def test_a_retried_call_counts_once(response):
    got = imported([CALLS[0], {**CALLS[1], "response": response}, *CALLS[1:]])
    assert got.scenario == imported(CALLS).scenario
    assert len(got.recorded.exchanges) == 3
    assert "only its last try" in notes(got)


def test_a_last_call_that_failed_still_gives_the_result_before_it():
    got = imported([CALLS[0], {**CALLS[1], "response": None}])
    assert got.scenario.turns[0].steps[0].result == FOUND
    assert "A call that failed" in notes(got)


def test_a_line_of_another_endpoint_is_left_out_with_a_note():
    embedding = {"request": {"model": "text-embedding-3-small", "input": "Hi"}, "response": {}}
    got = imported([CALLS[0], embedding, *CALLS[1:]])
    assert outline(got.scenario) == "lookup >billing[say]"
    assert "call 2: the request holds no messages" in notes(got)


def test_history_that_the_provider_stores_is_followed_by_its_id():
    def line(id, previous, given, output):
        request = {"model": "gpt-4o", "input": given, "previous_response_id": previous}
        return {"request": request, "response": {"id": id, "output": [output]}}

    log = [line("a", None, QUESTION, RESPONSES[2]), line("b", "a", [RESPONSES[3]], says("Yes"))]
    assert (
        outline(imported([*log, line("c", "b", "More", says("No"))]).scenario) == "lookup say | say"
    )


def test_instructions_that_hold_the_time_are_one_agents():
    def at(time, messages, reply):
        return exchange(
            f"You look up orders for the shop. It is {time}", messages, reply, [tool("lookup")]
        )

    got = imported([at("9:00", CHAT[:1], CHAT[1]), at("9:01", CHAT[:3], says("Yes"))])
    assert outline(got.scenario) == "lookup say"
    assert "Instructions changed" in notes(got)


@pytest.mark.parametrize("tools", [5, [{"function": "lookup"}]])
def test_a_request_with_malformed_tools_is_not_recorded(tools):
    got = imported([{**CALLS[0], "request": {**CALLS[0]["request"], "tools": tools}}])
    assert got.recorded is None
    assert "not valid in its API" in notes(got)


def test_half_an_emoji_is_replaced_in_the_recorded_request_too():
    got = imported([exchange("Help.", [user("😀 cut \ud83d")], says("Yes"))])
    assert list(got.recorded.exchanges[0].request.parts())[-1].text == "😀 cut \ufffd"


def test_anthropic_bills_cached_input_apart():
    usage = {"input_tokens": 3, "cache_read_input_tokens": 100}
    response = {"role": "assistant", "content": [{"type": "text", "text": "Yes"}], "usage": usage}
    got = imported({"request": {"system": "Help.", "messages": [user("Hi")]}, "response": response})
    assert got.recorded.exchanges[0].billed_tokens == 103


def test_a_reply_that_was_cut_off_gets_a_note():
    choice = {"message": says("Half an ans"), "finish_reason": None}
    line = {"request": {"messages": [user(QUESTION)]}, "response": {"choices": [choice]}}
    assert any("cut off" in note for note in read(lines([line])).notes)


def test_a_bill_that_was_stored_as_decimals_is_read():
    usage = {"prompt_tokens": 100.0, "completion_tokens": 7.0}
    got = imported([{**CALLS[0], "response": {**CALLS[0]["response"], "usage": usage}}])
    assert got.recorded.exchanges[0].billed_tokens == 100
