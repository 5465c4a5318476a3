"""Several calls in one reply of the supervisor."""

import json
from uuid import uuid4

import httpx2
import pytest
from langchain_core.messages import ToolMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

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


def echo(messages):
    return f"Did: {messages[-1].text}"


@pytest.mark.parametrize("output_mode", ["last_message", "full_history"])
@pytest.mark.parametrize("second", ["billing", "shipping"])
def test_two_handoffs_both_run_and_answer_in_the_order_of_the_calls(second, output_mode):
    boss = script(calls(ask("shipping", "One."), ask(second, "Two.")), "Done.")
    model = script(echo, echo)
    workers = [worker("billing", model), worker("shipping", model)]

    team(boss, workers, output_mode=output_mode, add_handoff_back_messages=False).invoke(QUESTION)

    assert sorted(outline(request) for request in model.requests) == [["One."], ["Two."]]
    assert outline(boss.requests[-1]) == [
        USER,
        f"transfer_to_shipping+transfer_to_{second}",
        "Successfully transferred to shipping",
        f"Successfully transferred to {second}",
        "Did: One.",
        "Did: Two.",
    ]


@pytest.mark.parametrize("use_async", [False, True])
async def test_an_ordinary_tool_beside_a_handoff_runs_once_and_keeps_its_result(use_async):
    runs = []
    boss = script(calls(ask("shipping", "Ship it."), call("lookup_order")), "Done.")
    workers = [worker("shipping", script(echo))]
    app = team(boss, workers, tools=[order_tool(runs)], add_handoff_back_messages=False)

    result = await app.ainvoke(QUESTION) if use_async else app.invoke(QUESTION)

    assert runs == ["lookup_order"]
    assert outline(result["messages"])[1:] == [
        "transfer_to_shipping+lookup_order",
        "Successfully transferred to shipping",
        "a blender",
        "Did: Ship it.",
        "Done.",
    ]


def test_a_bad_query_does_not_stop_the_handoff_beside_it():
    boss = script(calls(call("transfer_to_billing"), ask("shipping", "Ship it.")), "Done.")
    workers = [worker("billing", script()), worker("shipping", script(echo))]

    team(boss, workers, quiet=True, add_handoff_messages=False).invoke(QUESTION)

    _, reply, error, answer = boss.requests[-1]
    assert outline([reply, answer]) == ["transfer_to_billing", "Did: Ship it."]
    assert error.status == "error"


def test_the_supervisor_tries_again_when_no_query_of_a_batch_is_good():
    boss = script(calls(call("transfer_to_shipping"), call("lookup_order")), "Sorry.")

    result = team(boss, [worker("shipping", script())], tools=[order_tool([])]).invoke(QUESTION)

    assert outline(result["messages"])[-2:] == ["a blender", "Sorry."]


def test_a_handoff_waits_for_an_interrupted_tool_of_its_batch():
    @tool
    def confirm() -> str:
        """Ask the customer."""
        return interrupt("Go ahead?")

    runs, shipping = [], script(echo)
    boss = script(calls(call("lookup_order"), call("confirm"), ask("shipping", "Go.")), "Done.")
    tools = [order_tool(runs), confirm]
    app = team(boss, [worker("shipping", shipping)], tools=tools, checkpointer=InMemorySaver())

    app.invoke(QUESTION, THREAD)
    assert shipping.requests == []

    result = app.invoke(Command(resume="Yes"), THREAD)
    assert runs == ["lookup_order"]
    assert {"a blender", "Yes", "Did: Go.", "Done."} <= set(outline(result["messages"]))


def test_one_of_two_workers_can_be_interrupted_without_the_other_running_twice():
    @tool
    def book() -> str:
        """Book a courier."""
        return interrupt("Which day?")

    boss = script(calls(ask("shipping", "One."), ask("billing", "Two.")), "Done.")
    shipping = worker("shipping", script(calls(call("book")), echo), [book])
    workers = [shipping, worker("billing", script(echo))]
    app = team(boss, workers, checkpointer=InMemorySaver(), output_mode="full_history")

    app.invoke(QUESTION, THREAD)
    assert user_turns(app.get_state(THREAD).values["messages"]) == [USER]

    messages = app.invoke(Command(resume="Friday"), THREAD)["messages"]
    assert user_turns(messages) == [USER]
    assert [text for text in outline(messages) if "Did" in text] == ["Did: Friday", "Did: Two."]


def responses_model(requests, *outputs, output_version):
    """A real client on the Responses API, whose server is a function."""

    def respond(request):
        requests.append(json.loads(request.content))
        body = {"id": f"resp_{uuid4()}", "object": "response", "created_at": 0, "model": "gpt-5.4"}
        return httpx2.Response(200, json={**body, "output": outputs[len(requests) - 1]})

    return ChatOpenAI(
        model="gpt-5.4",
        api_key="unused",
        base_url="http://127.0.0.1/v1",
        use_responses_api=True,
        output_version=output_version,
        max_retries=0,
        http_client=httpx2.Client(transport=httpx2.MockTransport(respond)),
    )


def text_item(item_id, text):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {"type": "message", "id": item_id, "role": "assistant", "content": content}


def call_item(call_id, name, **args):
    ids = {"id": f"fc_{call_id}", "call_id": call_id}
    return {"type": "function_call", **ids, "name": name, "arguments": json.dumps(args)}


@pytest.mark.parametrize("output_version", ["v0", "responses/v1", "v1"])
@pytest.mark.parametrize(("quiet", "kept"), [(False, ["ship", "look"]), (True, ["look"])])
def test_on_the_responses_api_every_call_sent_has_its_output(quiet, kept, output_version):
    sent, received = [], []
    reply = [
        {"type": "reasoning", "id": "rs_1", "summary": []},
        text_item("msg_1", "One moment."),
        call_item("ship", "transfer_to_shipping", query="Ship it."),
        call_item("look", "lookup_order"),
    ]
    version = {"output_version": output_version}
    boss = responses_model(sent, reply, [text_item("msg_2", "Done.")], **version)
    shipping = responses_model(received, [text_item("msg_3", "Booked.")], **version)

    team(
        boss,
        [worker("shipping", shipping)],
        tools=[order_tool([])],
        quiet=quiet,
        add_handoff_back_messages=False,
    ).invoke(QUESTION)

    items = sent[-1]["input"]
    assert [(i["role"], i["content"]) for i in received[0]["input"]] == [("user", "Ship it.")]
    for kind in ("function_call", "function_call_output"):
        assert [item["call_id"] for item in items if item.get("type") == kind] == kept
    assert {"rs_1", "msg_1", "msg_3"} <= {item.get("id") for item in items}


def test_a_post_model_hook_can_approve_one_handoff_and_refuse_another():
    allowed, refused = ask("shipping", "One."), ask("billing", "Two.")

    def review(state):
        if not state["messages"][-1].tool_calls:
            return {}
        refusal = ToolMessage(interrupt("Bill?"), name=refused["name"], tool_call_id=refused["id"])
        return {"messages": [refusal]}

    boss = script(calls(allowed, refused), "Done.")
    workers = [worker("shipping", script(echo)), worker("billing", script())]
    app = team(boss, workers, post_model_hook=review, checkpointer=InMemorySaver())

    app.invoke(QUESTION, THREAD)
    result = app.invoke(Command(resume="Refused."), THREAD)

    assert {"Refused.", "Did: One.", "Done."} <= set(outline(result["messages"]))
