"""A history tool against a nested handoff, as the real OpenAI client sends them."""

import json

import httpx2
import pytest
from agents import Agent, OpenAIChatCompletionsModel, OpenAIResponsesModel, handoff
from openai import AsyncOpenAI

from tests.recipes.history_agents import QUERY, ask, ask_tool, call, lookup, run, say

EARLIER_TURNS = [
    {"role": "user", "content": "Grüße!\nTwo lines."},
    {"role": "assistant", "content": "Hello."},
    {"role": "user", "content": [{"type": "input_text", "text": "Where is order 7731?"}]},
]


def responses_body(reply):
    return {"id": "resp_1", "output": [item.model_dump(exclude_unset=True) for item in reply]}


def chat_body(reply):
    text = "".join(item.content[0].text for item in reply if item.type == "message")
    calls = [
        {"id": i.call_id, "type": "function", "function": i.to_dict()}
        for i in reply
        if i.type == "function_call"
    ]
    message = {"role": "assistant", "content": text or None, "tool_calls": calls or None}
    return {"id": "chat_1", "choices": [{"index": 0, "finish_reason": "stop", "message": message}]}


APIS = {
    "chat": (OpenAIChatCompletionsModel, chat_body, "messages"),
    "responses": (OpenAIResponsesModel, responses_body, "input"),
}


def wired(api, name, *replies, **options):
    """An agent on a real client, and the list that its requests' messages are added to."""
    model, body, key = APIS[api]
    sent = []

    def respond(request):
        sent.append(json.loads(request.content)[key])
        return httpx2.Response(200, json=body(replies[len(sent) - 1]))

    http = httpx2.AsyncClient(transport=httpx2.MockTransport(respond))
    client = AsyncOpenAI(api_key="unused", http_client=http, max_retries=0)
    return Agent(name=name, model=model("gpt-5.4", client), **options), sent


def without_handoff_result(messages):
    """A handoff has a result by the time that it is transcribed. A running tool has none yet."""
    *earlier, last = messages
    *lines, result, end = last["content"].split("\n")
    assert "function_call_output" in result
    return [*earlier, last | {"content": "\n".join([*lines, end])}]


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("text", [[], [say("Asking.")]], ids=["bare call", "call with text"])
async def test_the_history_has_the_same_bytes_as_a_nested_handoff(api, text):
    replies = [say("Looking."), call("lookup")], [*text, ask()], [say("Done.")]
    sub, sent = wired(api, "sub", [say("Friday.")], [say("Friday.")])
    nested = handoff(sub, tool_name_override="ask", nest_handoff_history=True)
    by_handoff, _ = wired(api, "parent", *replies, tools=[lookup], handoffs=[nested])
    by_tool, _ = wired(api, "parent", *replies, tools=[lookup, ask_tool(sub)])
    await run(by_handoff, EARLIER_TURNS)
    await run(by_tool, EARLIER_TURNS)
    *history, query = sent[1]
    assert json.dumps(history) == json.dumps(without_handoff_result(sent[0]))
    assert query == QUERY


@pytest.mark.parametrize("api", APIS)
async def test_the_parent_sends_the_same_bytes_as_with_as_tool(api):
    sub, _ = wired(api, "sub", [say("Friday.")], [say("Friday.")])
    requests = []
    for tool in (ask_tool(sub), sub.as_tool("ask", "Ask.")):
        parent, sent = wired(api, "parent", [ask()], [say("Done.")], tools=[tool])
        await run(parent)
        requests.append(json.dumps(sent))
    assert requests[0] == requests[1]
