"""Custom state, and what `create_query_supervisor` adds to the tool."""

import operator
from typing import Annotated

import pytest
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import InvalidUpdateError
from langgraph.graph import START, MessagesState, StateGraph, add_messages
from langgraph.managed import RemainingSteps
from langgraph.prebuilt import ToolNode, ToolRuntime
from langgraph.types import Command, interrupt
from langgraph_supervisor import create_handoff_tool
from pydantic import BaseModel

from handoff_lens.recipes import create_query_handoff_tool, create_query_supervisor
from tests.recipes.query_graphs import (
    QUESTION,
    THREAD,
    ask,
    call,
    calls,
    outline,
    script,
    team,
    user_turns,
    worker,
)

USER = QUESTION["messages"][0][1]
START_STATE = {**QUESTION, "customer": "Ada", "notes": ["start"]}


class State(MessagesState):
    remaining_steps: RemainingSteps
    customer: str
    notes: Annotated[list, operator.add]
    cost: Annotated[float, lambda total, more: total + more]
    priority: Annotated[int, lambda old, new: max(old, new)]


class ModelState(BaseModel):
    messages: Annotated[list, add_messages]
    remaining_steps: RemainingSteps = 25
    customer: str = ""
    notes: Annotated[list, operator.add] = []


def clerk(name, seen, schema=State, **writes):
    """A worker that shares the supervisor's state."""

    def work(state):
        seen.append(state)
        return {"messages": [AIMessage("Ok.")], **writes}

    graph = StateGraph(schema).add_node("work", work).add_edge(START, "work")
    return graph.compile(name=name)


@tool
def identify(runtime: ToolRuntime) -> Command:
    """Find out who the customer is."""
    result = ToolMessage("Grace", tool_call_id=runtime.tool_call_id)
    return Command(update={"messages": [result], "customer": "Grace", "notes": ["identified"]})


@pytest.mark.parametrize("schema", [State, ModelState])
def test_custom_state_reaches_the_worker(schema):
    seen, boss = [], script(calls(ask("shipping", "Ship it.")), "Done.")

    team(boss, [clerk("shipping", seen)], state_schema=schema).invoke(START_STATE)

    [state] = seen
    assert (state["customer"], state["notes"]) == ("Ada", ["start"])
    assert outline(state["messages"]) == ["Ship it."]


@pytest.mark.parametrize("together", [False, True])
def test_what_the_supervisors_tools_wrote_survives_the_handoff(together):
    first, second = call("identify"), ask("shipping", "Ship it.")
    replies = [calls(first, second)] if together else [calls(first), calls(second)]
    workers = [worker("shipping", script("Ok."))]
    app = team(script(*replies, "Done."), workers, tools=[identify], state_schema=State)

    assert app.invoke(START_STATE)["customer"] == "Grace"


def test_a_hooks_writes_survive_and_its_copy_of_the_history_is_not_sent():
    class HookState(State):
        llm_input_messages: list

    def hook(state):
        return {"llm_input_messages": state["messages"], "cost": 1}

    seen, boss = [], script(calls(ask("shipping", "Ship it.")), "Done.")
    workers = [clerk("shipping", seen, HookState)]
    app = team(boss, workers, state_schema=State, pre_model_hook=hook, checkpointer=InMemorySaver())

    assert app.invoke(START_STATE, THREAD, interrupt_before=["shipping"])["cost"] == 1
    app.invoke(None, THREAD)
    assert "llm_input_messages" not in seen[0]


@pytest.mark.parametrize("handoffs", [1, 2])
def test_the_handoff_itself_does_not_double_an_added_field(handoffs):
    boss = script(calls(*(ask("shipping", "Ship it.") for _ in range(handoffs))))
    app = team(boss, [clerk("shipping", [])], state_schema=State, checkpointer=InMemorySaver())

    assert app.invoke(START_STATE, THREAD, interrupt_before=["shipping"])["notes"] == ["start"]


def test_the_stock_supervisor_doubles_an_added_field_even_with_no_handoff():
    app = team(script("Hello."), [clerk("shipping", [])], state_schema=State)

    assert app.invoke(START_STATE)["notes"] == ["start", "start"]


def test_under_the_stock_supervisor_parallel_workers_collide_on_a_plain_field():
    boss = script(calls(ask("shipping", "One."), ask("shipping", "Two.")))

    with pytest.raises(InvalidUpdateError, match="customer"):
        team(boss, [clerk("shipping", [])], state_schema=State).invoke(START_STATE)


@pytest.mark.parametrize("use_async", [False, True])
async def test_the_query_supervisor_applies_every_write_exactly_once(use_async):
    boss = script(calls(call("identify"), ask("a", "One."), ask("b", "Two.")), "Done.", "Bye.")
    workers = [clerk("a", [], notes=["a"], cost=0.2, priority=5), clerk("b", [], notes=["b"])]
    builder = create_query_supervisor(workers, model=boss, tools=[identify], state_schema=State)
    app = builder.compile(checkpointer=InMemorySaver())

    for turn in ({**START_STATE, "cost": 0.1, "priority": 3}, {"messages": [("user", "Thanks.")]}):
        result = await app.ainvoke(turn, THREAD) if use_async else app.invoke(turn, THREAD)

    assert result["notes"] == ["start", "identified", "a", "b"]
    assert (result["customer"], result["priority"]) == ("Grace", 5)
    assert result["cost"] == pytest.approx(0.3)


def test_the_query_supervisor_takes_a_pydantic_state():
    boss, workers = script(calls(ask("a", "One.")), "Done."), [clerk("a", [], notes=["a"])]
    app = create_query_supervisor(workers, model=boss, state_schema=ModelState).compile()

    assert app.invoke(START_STATE)["notes"] == ["start", "a"]


def test_the_query_supervisor_leaves_another_tools_parent_command_alone():
    @tool
    def close() -> Command:
        """End the conversation."""
        return Command(graph=Command.PARENT, update={"notes": ["start"]}, goto="__end__")

    options = {"model": script(calls(call("close"))), "tools": [close], "state_schema": State}
    app = create_query_supervisor([clerk("a", [])], **options).compile()

    assert app.invoke(START_STATE)["notes"] == ["start", "start"]


def handoff(**options):
    return create_query_handoff_tool(agent_name="shipping", **options)


@pytest.mark.parametrize(
    "options",
    [
        {"add_handoff_messages": False},
        {"add_handoff_messages": False, "tools": [handoff()]},
        {"tools": [handoff(add_handoff_messages=False)]},
        {"tools": ToolNode([handoff(add_handoff_messages=False)])},
    ],
)
def test_the_query_supervisor_needs_add_handoff_messages_in_one_place_only(options):
    boss = script(calls(ask("shipping", "Ship it.")), "Done.")
    builder = create_query_supervisor([worker("shipping", script("Ok."))], model=boss, **options)

    assert outline(builder.compile().invoke(QUESTION)["messages"]) == [USER, "Ok.", "Done."]


def test_the_query_supervisor_makes_only_the_missing_tools():
    boss = script(calls(call("transfer_to_audit")), calls(call("ask_desk", query="Go.")), "Done.")
    audit, desk = script("Fine."), script("Ok.")
    app = create_query_supervisor(
        [worker("audit", audit), worker("Desk", desk)],
        model=boss,
        tools=[create_handoff_tool(agent_name="audit")],
        handoff_tool_prefix="ask_",
    ).compile()

    app.invoke(QUESTION)

    assert (audit.requests[0][0].text, outline(desk.requests[0])) == (USER, ["Go."])


@pytest.mark.parametrize("tools", [[identify], [handoff()]])
def test_the_query_supervisor_refuses_a_tool_node_that_it_would_have_to_change(tools):
    with pytest.raises(ValueError, match="ToolNode cannot be changed"):
        create_query_supervisor(
            [clerk("shipping", [])],
            model=script(),
            tools=ToolNode(tools),
            add_handoff_messages=False,
        )


def test_the_query_supervisors_subgraphs_can_be_inspected_and_resumed():
    @tool
    def book() -> str:
        """Book a courier."""
        return interrupt("Which day?")

    boss = script(calls(ask("shipping", "Ship it.")), "Done.")
    shipping = worker("shipping", script(calls(call("book")), "Booked."), [book])
    builder = create_query_supervisor([shipping], model=boss, state_schema=State)
    app = builder.compile(checkpointer=InMemorySaver())

    app.invoke(START_STATE, THREAD)
    paused = app.get_state(THREAD, subgraphs=True).tasks[0].state
    result = app.invoke(Command(resume="Friday"), THREAD)

    assert {name for name, _ in app.get_subgraphs()} == {"supervisor", "shipping"}
    assert outline(paused.values["messages"]) == ["Ship it.", "book"]
    assert (result["messages"][-1].text, result["notes"]) == ("Done.", ["start"])


def test_query_supervisors_nest_without_doubling_a_field():
    def level(name, member):
        model = script(calls(ask(member.name, f"For {member.name}.")), "Done.")
        options = {"state_schema": State, "output_mode": "full_history"}
        return create_query_supervisor([member], model=model, **options).compile(name=name)

    result = level("top", level("middle", clerk("a", [], notes=["a"]))).invoke(START_STATE)

    assert (result["notes"], user_turns(result["messages"])) == (["start", "a"], [USER])
