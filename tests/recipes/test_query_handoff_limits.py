"""The limits in docs/recipes.md. When one of these fails, update that page."""

import pytest
from langchain_core.messages import ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START
from langgraph.prebuilt import ToolNode
from langgraph.types import Command
from langgraph_supervisor import create_handoff_tool, create_supervisor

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
SHIP = create_query_handoff_tool(agent_name="shipping")


def one_handoff(tools, *beside):
    boss = script(calls(ask("shipping", "Ship it."), *beside), "Done.")
    return create_supervisor([worker("shipping", script("Ok."))], model=boss, tools=tools)


def test_the_stock_supervisor_adds_hand_backs_whatever_the_tool_says():
    boss = script(calls(ask("shipping", "Ship it.")), "Done.")

    result = team(boss, [worker("shipping", script("Ok."))], quiet=True).invoke(QUESTION)

    assert outline(result["messages"])[:3] == [USER, "Ok.", "transfer_back_to_supervisor"]


def test_a_stock_handoff_in_the_same_reply_wins_and_the_loss_is_logged(caplog):
    both = calls(ask("shipping", "Ship it."), call("transfer_to_audit"))
    boss = script(both, calls(ask("shipping", "Ship it now.")), "Done.")
    shipping, audit = script("Ok."), script("Fine.")
    workers = [worker("shipping", shipping), worker("audit", audit)]
    tools = [SHIP, create_handoff_tool(agent_name="audit")]

    create_supervisor(workers, model=boss, tools=tools).compile().invoke(QUESTION)

    assert audit.requests[0][0].text == USER
    assert [outline(request) for request in shipping.requests] == [["Ship it now."]]
    assert "transfer_to_shipping is dropped" in caplog.text


@pytest.mark.parametrize(("goto", "last"), [((), "Refused."), ("agent", "Done.")])
def test_a_wrapper_that_refuses_a_handoff_ends_the_turn_unless_it_routes_on(goto, last):
    def refuse(request, execute):
        refusal = ToolMessage("Refused.", tool_call_id=request.tool_call["id"])
        return Command(update={"messages": [refusal]}, goto=goto)

    result = one_handoff(ToolNode([SHIP], wrap_tool_call=refuse)).compile().invoke(QUESTION)

    assert result["messages"][-1].text == last


def test_a_wrapper_sees_a_batched_handoff_twice():
    seen = []

    def watch(request, execute):
        seen.append(request.tool_call["name"])
        return execute(request)

    tools = ToolNode([SHIP, order_tool([])], wrap_tool_call=watch)
    one_handoff(tools, call("lookup_order")).compile().invoke(QUESTION)

    assert sorted(seen) == ["lookup_order", "transfer_to_shipping", "transfer_to_shipping"]


def test_an_extra_edge_from_start_is_followed_again_at_each_handoff():
    visits = []
    builder = one_handoff([SHIP]).add_node("greet", visits.append).add_edge(START, "greet")

    builder.compile().invoke(QUESTION)

    assert len(visits) == 2


def test_a_worker_with_its_own_memory_keeps_and_returns_its_earlier_queries():
    boss = script(calls(ask("shipping", "One.")), calls(ask("shipping", "Two.")), "Done.")
    shipping = script("A.", "B.")
    workers = [worker("shipping", shipping, checkpointer=True)]
    app = team(boss, workers, checkpointer=InMemorySaver(), output_mode="full_history")

    result = app.invoke(QUESTION, THREAD)

    assert outline(shipping.requests[-1]) == ["One.", "A.", "Two."]
    assert user_turns(result["messages"]) == [USER, "One."]


def test_under_full_history_the_workers_streamed_update_still_holds_the_query():
    boss = script(calls(ask("shipping", "Ship it.")), "Done.")
    app = team(boss, [worker("shipping", script("Ok."))], output_mode="full_history")

    _, from_worker, _ = app.stream(QUESTION, stream_mode="updates")

    assert user_turns(from_worker["shipping"]["messages"]) == ["Ship it."]
