"""One handoff at a time, through the stock `create_supervisor`."""

import pytest
from langchain_core.messages import HumanMessage
from langchain_core.tools import tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt
from langgraph_supervisor import create_handoff_tool

from handoff_lens.recipes import create_query_handoff_tool
from tests.recipes.query_graphs import (
    QUESTION,
    THREAD,
    ask,
    call,
    calls,
    order_tool,
    outline,
    script,
    team,
    user_turns,
    worker,
)

USER = QUESTION["messages"][0][1]
HANDOFF = ["transfer_to_shipping", "Successfully transferred to shipping"]
HAND_BACK = ["transfer_back_to_supervisor", "Successfully transferred back to supervisor"]

both_output_modes = pytest.mark.parametrize("output_mode", ["last_message", "full_history"])


def test_the_model_is_offered_one_required_query_that_names_the_agent():
    handoff = create_query_handoff_tool(agent_name="shipping", name="ship", description="Ships.")

    offered = convert_to_openai_tool(handoff)["function"]

    assert (offered["name"], offered["description"]) == ("ship", "Ships.")
    assert list(offered["parameters"]["properties"]) == offered["parameters"]["required"]
    assert "'shipping'" in offered["parameters"]["properties"]["query"]["description"]


def test_the_defaults_and_the_metadata_are_those_of_the_stock_tool():
    ours = create_query_handoff_tool(agent_name="Front Desk")
    stock = create_handoff_tool(agent_name="Front Desk")

    assert (ours.name, ours.description) == (stock.name, stock.description)
    assert ours.metadata == stock.metadata


@both_output_modes
def test_the_worker_gets_only_the_query_and_the_supervisor_keeps_everything(output_mode):
    boss = script(calls(call("lookup_order")), calls(ask("shipping", "Ship it.")), "Done.")
    shipping = script("Booked.")
    app = team(
        boss, [worker("shipping", shipping)], tools=[order_tool([])], output_mode=output_mode
    )

    result = app.invoke(QUESTION)

    [[received]] = shipping.requests
    assert (type(received), received.content) == (HumanMessage, "Ship it.")
    expected = [USER, "lookup_order", "a blender", *HANDOFF, "Booked.", *HAND_BACK]
    assert outline(boss.requests[-1]) == expected
    assert outline(result["messages"]) == [*expected, "Done."]


def test_full_history_returns_the_workers_steps_but_not_the_query():
    boss = script(calls(ask("shipping", "Ship it.")), "Done.")
    shipping = worker("shipping", script(calls(call("lookup_order")), "Booked."), [order_tool([])])

    team(boss, [shipping], output_mode="full_history").invoke(QUESTION)

    steps = ["lookup_order", "a blender", "Booked."]
    assert outline(boss.requests[-1]) == [USER, *HANDOFF, *steps, *HAND_BACK]


@both_output_modes
def test_a_quiet_handoff_leaves_only_the_answer(output_mode):
    boss = script(calls(ask("shipping", "Ship it.")), "Done.")
    workers = [worker("shipping", script("Booked."))]
    app = team(boss, workers, quiet=True, add_handoff_messages=False, output_mode=output_mode)

    assert outline(app.invoke(QUESTION)["messages"]) == [USER, "Booked.", "Done."]


@pytest.mark.parametrize("quiet", [False, True])
@pytest.mark.parametrize(
    "args", [{}, {"query": None}, {"query": " "}, {"query": 7}, {"query": ["a"]}, {"task": "a"}]
)
def test_a_bad_query_goes_back_to_the_model_which_can_try_again(args, quiet):
    bad = call("transfer_to_shipping", **args)
    boss, shipping = script(calls(bad), calls(ask("shipping", "Ship it.")), "Done."), script("Ok.")

    result = team(boss, [worker("shipping", shipping)], quiet=quiet).invoke(QUESTION)

    error = boss.requests[1][-1]
    assert (error.status, error.tool_call_id) == ("error", bad["id"])
    assert "`query`" in error.text
    assert [outline(request) for request in shipping.requests] == [["Ship it."]]
    assert result["messages"][-1].text == "Done."


@both_output_modes
def test_a_checkpointer_keeps_every_turn_and_the_worker_still_gets_one_message(output_mode):
    # The call id repeats, as it does with providers that number the calls of each reply.
    first, second = ({**ask("shipping", query), "id": "call_0"} for query in ("One.", "Two."))
    boss, shipping = script(calls(first), "Done.", calls(second), "Again."), script("A.", "B.")
    workers = [worker("shipping", shipping)]
    app = team(boss, workers, checkpointer=InMemorySaver(), output_mode=output_mode)

    app.invoke(QUESTION, THREAD)
    app.invoke({"messages": [("user", "Another.")]}, THREAD)

    assert [outline(request) for request in shipping.requests] == [["One."], ["Two."]]
    assert outline(app.get_state(THREAD).values["messages"]) == [
        *[USER, *HANDOFF, "A.", *HAND_BACK, "Done."],
        *["Another.", *HANDOFF, "B.", *HAND_BACK, "Again."],
    ]


async def test_it_runs_async_and_streams_no_user_turn():
    boss, shipping = script(calls(ask("shipping", "Ship it.")), "Done."), script("Booked.")
    app = team(boss, [worker("shipping", shipping)], output_mode="full_history")

    streamed = [m async for m, _ in app.astream(QUESTION, stream_mode="messages")]

    assert outline(shipping.requests[0]) == ["Ship it."]
    assert user_turns(streamed) == []
    assert outline(boss.requests[-1]) == [USER, *HANDOFF, "Booked.", *HAND_BACK]


@both_output_modes
def test_each_level_of_nested_supervisors_gets_only_its_own_query(output_mode):
    boss = script(calls(ask("logistics", "Replace it.")), "Done.")
    lead, shipping = script(calls(ask("shipping", "Ship it.")), "Replaced."), script("Booked.")
    logistics = team(
        lead,
        [worker("shipping", shipping)],
        name="logistics",
        supervisor_name="lead",
        output_mode=output_mode,
    )

    result = team(boss, [logistics], output_mode=output_mode).invoke(QUESTION)

    assert outline(lead.requests[0]) == user_turns(lead.requests[1]) == ["Replace it."]
    assert outline(shipping.requests[0]) == ["Ship it."]
    assert user_turns(result["messages"]) == [USER]
    assert outline(result["messages"])[-4:] == ["Replaced.", *HAND_BACK, "Done."]


@both_output_modes
def test_an_interrupted_worker_resumes_with_its_query(output_mode):
    @tool
    def book() -> str:
        """Book a courier."""
        return interrupt("Which day?")

    boss = script(calls(ask("shipping", "Ship it.")), "Done.")
    shipping = script(calls(call("book")), "Booked.")
    workers = [worker("shipping", shipping, [book])]
    app = team(boss, workers, checkpointer=InMemorySaver(), output_mode=output_mode)

    app.invoke(QUESTION, THREAD)
    paused = app.get_state(THREAD)
    result = app.invoke(Command(resume="Friday"), THREAD)

    assert (paused.next, outline(paused.values["messages"])) == (("shipping",), [USER, *HANDOFF])
    assert outline(shipping.requests[-1]) == ["Ship it.", "book", "Friday"]
    assert user_turns(result["messages"]) == [USER]
    assert result["messages"][-1].text == "Done."


def test_a_breakpoint_before_the_worker_resumes():
    boss, shipping = script(calls(ask("shipping", "Ship it.")), "Done."), script("Booked.")
    workers = [worker("shipping", shipping)]
    app = team(boss, workers, checkpointer=InMemorySaver(), output_mode="full_history")

    app.invoke(QUESTION, THREAD, interrupt_before=["shipping"])
    assert shipping.requests == []

    result = app.invoke(None, THREAD)
    assert outline(result["messages"]) == [USER, *HANDOFF, "Booked.", *HAND_BACK, "Done."]
