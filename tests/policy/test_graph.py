"""A policy in real `create_agent` and `create_supervisor` apps."""

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, dynamic_prompt
from langchain.agents.structured_output import ToolStrategy
from langchain_core.messages import (
    AIMessage,
    HumanMessage,
    RemoveMessage,
    SystemMessage,
    ToolMessage,
)
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt
from pydantic import create_model

from handoff_lens.policy import Policy, PolicyError
from handoff_lens.policy.graph import filtered
from handoff_lens.recipes import create_query_handoff_tool, create_query_supervisor
from tests.loopback import Loopback
from tests.policy.apps import (
    APIS,
    CARD,
    DOB,
    LOG,
    MASKED_QUESTION,
    POLICY,
    QUESTION,
    THREAD,
    assert_filtered,
    assert_whole,
    book,
    calls,
    graph_model,
    graph_team,
    messages_in,
    run_graph,
    shipping_agent,
)

MIDDLEWARE = [POLICY.middleware("shipping")]
FOR_SUPERVISOR = Policy.parse("""
agents:
  supervisor:
    must_not_see: [{kind: card}, {field: lookup.dob}]
    tools: {"*": drop}
""")
LOOK, HAND_OFF, BOOK = calls("lookup", "read_log"), calls("transfer_to_shipping"), calls("book")
both_apis = pytest.mark.parametrize("api", APIS)
every_way = pytest.mark.parametrize("way", ["sync", "async", "streamed"])


@pytest.fixture
def server():
    with Loopback() as server:
        yield server


def assert_stored_whole(messages):
    assert_whole([message.content for message in messages])
    assert "[card]" not in str(messages)


@both_apis
@every_way
def test_a_worker_is_filtered_on_every_turn_and_the_checkpoint_stays_whole(server, api, way):
    server.script(LOOK, HAND_OFF, BOOK, "Booked.", "Done.", HAND_OFF, "Friday.", "Friday.")
    app = graph_team(graph_model(server, api), MIDDLEWARE)
    run_graph(app, QUESTION, way)
    assert_stored_whole(run_graph(app, "When?", way))
    for to_shipping in (2, 3, 6):
        assert_filtered(server.bodies[to_shipping])
    assert "booked for Friday" in str(server.bodies[3])
    assert_whole(server.bodies[7])


@both_apis
@every_way
def test_a_supervisor_is_filtered_and_keeps_its_own_tools(server, api, way):
    server.script(LOOK, HAND_OFF, BOOK, "Booked.", "Done.", "Friday.")
    hook = FOR_SUPERVISOR.pre_model_hook("supervisor")
    app = graph_team(graph_model(server, api), [], pre_model_hook=hook)
    run_graph(app, QUESTION, way)
    stored = run_graph(app, "When?", way)
    assert_whole(server.bodies[2])
    for body in map(str, server.bodies[4:]):
        assert [part for part in (CARD, DOB, "booked for Friday") if part in body] == []
        assert [part for part in (MASKED_QUESTION, LOG, "Booked.") if part not in body] == []
    assert_stored_whole(stored)
    assert "booked for Friday" in str(stored)


@both_apis
@every_way
def test_a_worker_that_is_interrupted_and_resumed_is_still_filtered(server, api, way):
    server.script(LOOK, HAND_OFF, BOOK, "Booked.", "Done.")
    middleware = [HumanInTheLoopMiddleware({"book": True}), *MIDDLEWARE]
    app = graph_team(graph_model(server, api), middleware)
    run_graph(app, QUESTION, way)
    assert len(server.bodies) == 3
    assert_stored_whole(run_graph(app, Command(resume={"decisions": [{"type": "approve"}]}), way))
    assert_filtered(server.bodies[3])
    assert "booked for Friday" in str(server.bodies[3])


@both_apis
def test_a_supervisor_that_is_interrupted_and_resumed_is_still_filtered(server, api):
    def confirm() -> str:
        """Ask the customer."""
        return interrupt("Which card?")

    server.script(LOOK, calls("confirm"), "Done.")
    hook = FOR_SUPERVISOR.pre_model_hook("supervisor")
    app = graph_team(graph_model(server, api), [], tools=[confirm], pre_model_hook=hook)
    run_graph(app, QUESTION)
    assert_stored_whole(run_graph(app, Command(resume=f"Use {CARD}")))
    assert "Use [card]" in str(server.bodies[2])
    assert CARD not in str(server.bodies)


@both_apis
@pytest.mark.parametrize("way", ["sync", "async"])
@pytest.mark.parametrize("wrapper", [False, True], ids=["tool", "supervisor"])
def test_a_query_handoff_is_filtered_on_both_sides(server, api, way, wrapper):
    server.script(LOOK, calls("transfer_to_shipping", query=f"Refund {CARD}."), "Ok.", "Done.")
    tools = [create_query_handoff_tool(agent_name="shipping")]
    options = {"build": create_query_supervisor} if wrapper else {"tools": tools}
    options["pre_model_hook"] = FOR_SUPERVISOR.pre_model_hook("supervisor")
    stored = run_graph(graph_team(graph_model(server, api), MIDDLEWARE, **options), QUESTION, way)
    assert [each["content"] for each in messages_in(server.bodies[2])[1:]] == ["Refund [card]."]
    assert CARD not in str(server.bodies)
    assert_stored_whole(stored)


@both_apis
@every_way
def test_what_earlier_middleware_adds_is_filtered_too(server, api, way):
    server.script("Hello.")
    middleware = [dynamic_prompt(lambda request: f"The card on file is {CARD}."), *MIDDLEWARE]
    app = shipping_agent(graph_model(server, api), middleware, checkpointer=InMemorySaver())
    assert run_graph(app, CARD, way)[0].content == CARD
    sent = [each["content"] for each in messages_in(server.bodies[0])]
    assert sent == ["The card on file is [card].", "[card]"]


def add_note(state):
    return {"llm_input_messages": [SystemMessage(f"On file: {CARD}"), *state["messages"]]}


async def add_note_later(state):
    return add_note(state)


def add_note_with_extras(state, config, *, runtime, store):
    assert config["configurable"]["thread_id"] == "1"
    assert runtime.store is store
    return add_note(state)


def store_note(state):
    return {"messages": [SystemMessage(f"On file: {CARD}")]}


@pytest.mark.parametrize(
    ("first", "way"),
    [
        (add_note, "sync"),
        (add_note, "async"),
        (add_note_later, "async"),
        (add_note_with_extras, "sync"),
        (add_note_with_extras, "async"),
        (RunnableLambda(add_note), "sync"),
        (store_note, "sync"),
    ],
)
def test_what_the_users_own_hook_adds_is_filtered_too(server, first, way):
    server.script("Hello.")
    hook = FOR_SUPERVISOR.pre_model_hook("supervisor", after=first)
    stored = run_graph(graph_team(graph_model(server, "chat"), [], pre_model_hook=hook), CARD, way)
    sent = sorted(each["content"] for each in server.bodies[0]["messages"])
    assert sent == ["On file: [card]", "You sort.", "[card]"]
    assert stored[0].content == CARD


def test_what_the_users_own_hook_removes_stays_removed(server):
    def forget_first(state):
        return {"messages": [RemoveMessage(state["messages"][0].id)]}

    server.script("Hello.")
    hook = FOR_SUPERVISOR.pre_model_hook("supervisor", after=forget_first)
    app = graph_team(graph_model(server, "chat"), [], pre_model_hook=hook)
    run_graph(app, {"messages": [("user", "Forget this."), ("user", CARD)]})
    assert [each["content"] for each in server.bodies[0]["messages"]] == ["You sort.", "[card]"]


def test_the_filtered_copy_is_not_streamed_to_the_user(server):
    server.script(LOOK, "Done.")
    hook = FOR_SUPERVISOR.pre_model_hook("supervisor")
    app = graph_team(graph_model(server, "chat"), [], pre_model_hook=hook)
    start = {"messages": [("user", QUESTION)]}
    streamed = str(list(app.stream(start, THREAD, stream_mode="messages", subgraphs=True)))
    assert LOG in streamed
    assert "[card]" not in streamed


@pytest.mark.parametrize("way", ["sync", "async"])
@pytest.mark.parametrize(
    ("options", "bound"),
    [
        ({"use_previous_response_id": True}, {}),
        ({"model_kwargs": {"conversation": "conv_0"}}, {}),
        ({"extra_body": {"previous_response_id": "resp_0"}}, {}),
        ({}, {"previous_response_id": "resp_0"}),
    ],
)
def test_a_model_that_keeps_its_history_on_the_server_is_sent_nothing(server, way, options, bound):
    model = graph_model(server, "responses", **options)
    app = shipping_agent(model.bind(**bound) if bound else model, MIDDLEWARE)
    with pytest.raises(PolicyError, match="the server holds"):
        run_graph(app, QUESTION, way)
    assert server.bodies == []


def test_a_supervisor_does_not_continue_from_a_response_on_the_server(server):
    server.script(LOOK, HAND_OFF, "Booked.", "Done.")
    model = graph_model(server, "responses", use_previous_response_id=True)
    hook = FOR_SUPERVISOR.pre_model_hook("supervisor")
    run_graph(graph_team(model, [], pre_model_hook=hook), QUESTION)
    continues = ["previous_response_id" in body for body in server.bodies]
    assert continues == [False, False, True, False]
    assert MASKED_QUESTION in str(server.bodies[3])


def test_a_supervisors_prompt_and_structured_response_are_beyond_the_hook(server):
    """LangGraph runs no hook for either. The manual states this limit."""
    server.script("Done.", "{}")
    options = {"prompt": CARD, "response_format": create_model("Answer")}
    hook = FOR_SUPERVISOR.pre_model_hook("supervisor")
    run_graph(graph_team(graph_model(server, "chat"), [], pre_model_hook=hook, **options), CARD)
    assert [each["content"] for each in server.bodies[0]["messages"]] == [CARD, "[card]"]
    assert server.bodies[1]["messages"][0]["content"] == CARD


def test_a_structured_answer_that_failed_is_the_agents_own_work(server):
    server.script(calls("Booking", count="one"), calls("Booking", count=1))
    answer = ToolStrategy(create_model("Booking", count=int))
    app = shipping_agent(graph_model(server, "chat"), MIDDLEWARE, response_format=answer)
    app.invoke({"messages": [("user", "Book one.")]})
    assert server.bodies[1]["messages"][-1]["role"] == "tool"


def test_a_tools_definition_is_masked_and_the_tool_still_runs(server):
    server.script(BOOK, "Booked.")
    tools = [StructuredTool.from_function(book, description="For Project Heron.")]
    app = create_agent(graph_model(server, "chat"), tools, middleware=MIDDLEWARE)
    app.invoke({"messages": [("user", "Book it.")]})
    assert server.bodies[1]["tools"][0]["function"]["description"] == "For [hidden]."
    assert server.bodies[1]["messages"][-1]["content"] == "booked for Friday"


def test_rules_reach_what_a_message_keeps_in_additional_kwargs(server):
    server.script("Hello.")
    made = {"type": "mcp_call", "id": "1", "name": "read_log", "output": LOG}
    looked = {**made, "id": "2", "name": "lookup", "output": f'{{"dob": "{DOB}"}}'}
    extras = {"tool_outputs": [made, looked], "refusal": CARD}
    reply = AIMessage([{"type": "text", "text": "Hm."}], additional_kwargs=extras)
    app = shipping_agent(graph_model(server, "responses"), MIDDLEWARE)
    app.invoke({"messages": [("user", "Hi"), reply, ("user", "Well?")]})
    sent = str(server.bodies[0])
    assert [part for part in (LOG, DOB, CARD, "[dob]", "Hm.") if part in sent] == ["[dob]", "Hm."]


def test_no_copy_of_a_dropped_call_is_left():
    made = {"name": "read_log", "args": {}, "id": "1"}
    copy = {"function_call": {"name": "read_log", "arguments": "{}"}}
    reply = AIMessage("Hm.", tool_calls=[made], additional_kwargs=copy)
    messages = [reply, ToolMessage(LOG, tool_call_id="1"), HumanMessage("Well?")]
    after, _ = filtered(POLICY.rules_for("shipping"), "shipping", messages, ())
    assert after == [AIMessage("Hm."), messages[-1]]


def test_a_reply_that_keeps_its_reasoning_and_hosted_calls_apart_is_filtered_whole():
    summary = [{"type": "summary_text", "text": CARD}]
    reasoning = {"type": "reasoning", "id": "rs_1", "summary": summary}
    hosted = {"type": "mcp_call", "id": "mcp_1", "name": "lookup", "server_label": "crm"}
    hosted |= {"arguments": "{}", "output": f'{{"order": 1, "dob": "{DOB}", "notes": "loyal"}}'}
    extras = {"reasoning": reasoning, "tool_outputs": [hosted]}
    reply = AIMessage([{"type": "text", "text": "Found."}], additional_kwargs=extras)
    with Loopback("Done.") as server:
        model = graph_model(server, "responses", output_version="v0")
        agent = shipping_agent(model, [POLICY.middleware("shipping")])
        agent.invoke({"messages": [("user", "Hi."), reply, ("user", "Go on.")]})
    sent = {item.get("type"): item for item in server.bodies[0]["input"]}
    assert sent["reasoning"]["summary"][0]["text"] == "[card]"
    assert sent["mcp_call"]["output"] == '{"order":1,"dob":"[dob]"}'
