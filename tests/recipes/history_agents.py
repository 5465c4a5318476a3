"""Scripted agents that the history tool's tests share."""

import json

from agents import Agent, RunConfig, Runner, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call

from handoff_lens.recipes import history_tool

MARKER = "<CONVERSATION HISTORY>"
QUESTION = "Where is order 7731?"
QUERY = {"role": "user", "content": "Track it."}


@function_tool
def lookup() -> str:
    return "left the depot"


def say(text):
    return assistant_message(text, item_id=f"msg_{text}")


def call(name, call_id=None, **arguments):
    return function_call(name, arguments, call_id=call_id or f"call_{name}")


def ask(call_id="call_ask", query="Track it."):
    return call("ask", call_id, input=query)


def scripted(name, *replies, **options):
    return Agent(name=name, model=ScriptedModel(replies), **options)


def ask_tool(sub, **options):
    return history_tool(sub, "ask", "Ask.", include_conversation_history=True, **options)


def team(*replies, **options):
    """A parent and its sub-agent. By default the parent looks up, delegates and answers."""
    sub = scripted("sub", [say("Friday.")])
    replies = replies or ([call("lookup")], [ask()], [say("Done.")])
    return scripted("parent", *replies, tools=[lookup, ask_tool(sub, **options)]), sub


async def run(agent, start=QUESTION, *, streamed=False, config=None, **options):
    options["run_config"] = RunConfig(tracing_disabled=True, **(config or {}))
    if not streamed:
        return await Runner.run(agent, start, **options)
    result = Runner.run_streamed(agent, start, **options)
    async for _ in result.stream_events():
        pass
    return result


def received(agent, index=0):
    return agent.model.calls[index].input


def received_text(agent, index=0):
    return json.dumps(received(agent, index))


def assert_whole_history_once(agent, index=0):
    text = received_text(agent, index)
    assert [text.count(part) for part in (MARKER, QUESTION, "left the depot")] == [1, 1, 1]
    assert received(agent, index).count(QUERY) == 1
