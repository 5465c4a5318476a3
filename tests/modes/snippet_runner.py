"""Runs the text of a snippet as a user would, with the scripted model as their own."""

import asyncio
import json
import sys
from dataclasses import replace
from types import SimpleNamespace

import httpx2
from agents import RunConfig, Runner, SQLiteSession
from langchain_core.tools import StructuredTool
from langsmith import tracing_context

from handoff_lens.importers import read_scenario
from handoff_lens.replay import graph_agents, sdk
from handoff_lens.replay.script import Script
from handoff_lens.replay.wire import Wire
from handoff_lens.run import Settings
from handoff_lens.timeline import Timeline

INSTRUCTIONS = "Find the order, then delegate."
FIRST_WORDS = "Order 7731 arrived cracked."
# The first result overflows a window, and is old enough to be trimmed in the last turn. The last
# delegation has one of everything before it.
_CONVERSATION = f"""
agents:
  - {{name: triage, instructions: "{INSTRUCTIONS}"}}
  - {{name: shipping, instructions: Ship it., description: DESCRIPTION}}
turns:
  - user: {FIRST_WORDS}
    steps:
      - {{call: lookup_order, args: {{id: "7731"}}, result: {"blender " * 600}}}
      - delegate: shipping
        query: Replace order 7731.
        steps: [{{call: book_courier, args: {{id: "7731"}}, result: slot 1}}, {{say: Friday.}}]
      - say: It comes on Friday.
  - {{user: Thank you., steps: [{{say: You are welcome.}}]}}
  - user: So did orders 8 and 9.
    steps:
      - {{call: lookup_order, args: {{id: "8"}}, result: kettle}}
      - delegate: shipping
        text: One moment.
        query: Replace order 8.
        steps: [{{call: book_courier, args: {{id: "8"}}, result: slot 2}}, {{say: Monday.}}]
      - delegate: shipping
        query: Replace order 9.
        steps: [{{call: book_courier, args: {{id: "9"}}, result: slot 3}}, {{say: Tuesday.}}]
      - say: They come next week.
"""


def conversation_for(mode):
    """Only a tool needs a description, so only those snippets give one."""
    return _CONVERSATION.replace(
        "DESCRIPTION", "Books deliveries." if mode.wiring.shape == "tool" else '""'
    )


def run_snippet(code, mode, conversation=None, api="chat"):
    """The requests that the code sends, by moment. A summariser's has a star."""
    timeline = Timeline(read_scenario(conversation or conversation_for(mode)))
    wire = _OneModel(Script(timeline, mode), Settings(api=api))
    if mode.framework == "sdk":
        asyncio.run(_play_sdk(code, wire))
    else:
        _play_graph(code, wire)
    return requests_of([*wire.script.exchanges.values(), *wire.script.asides])


def requests_of(exchanges):
    return {each.moment + "*" * (each.purpose != "turn"): each.request for each in exchanges}


class _OneModel(Wire):
    """A snippet's agents share a model, so their instructions tell whose request it is."""

    def transport(self, agent, summarises=False):
        def respond(sent):
            if b"Summarise the chat" in sent.content or b"Messages to summarize" in sent.content:
                reader = self.script._ahead[0].visit.agent
                return self._respond(reader, sent, summarises=True)
            return self._respond(self._asker(sent.content), sent)

        return httpx2.MockTransport(respond)

    def _asker(self, content):
        """A fork has its parent's instructions too, so sub-agents are looked for first."""
        sent = json.dumps(json.loads(content))
        agents = reversed(self.script.timeline.scenario.agents)
        return next(each.name for each in agents if json.dumps(each.instructions)[1:-1] in sent)


async def _play_sdk(code, wire):
    tools = {tool.name: sdk._tool(wire, tool) for tool in _tools(wire)}
    names = _execute(code, model=sdk._model(wire, "triage"), **tools)
    triage, session = names["triage"], SQLiteSession("guide")
    config = replace(names.get("run_config", RunConfig()), tracing_disabled=True)
    try:
        for text in _turns(wire):
            await Runner.run(triage, text, session=session, run_config=config)
    finally:
        session.close()


def _play_graph(code, wire):
    tools = {tool.name: _graph_tool(wire, tool) for tool in _tools(wire)}
    model = graph_agents.model_for(wire, wire.script.cast["triage"])
    app = _execute(code, model=model, **tools)["app"]
    with tracing_context(enabled=False):
        for text in _turns(wire):
            app.invoke({"messages": [text]}, {"configurable": {"thread_id": "1"}})


def _graph_tool(wire, tool):
    calls = [e.call for e in wire.script.timeline.events if e.call and e.call.call == tool.name]
    return StructuredTool(
        name=tool.name,
        description=tool.description,
        args_schema=tool.parameters,
        func=lambda **args: next(call.output for call in calls if call.args == args),
    )


def _execute(code, **given):
    names = {"__name__": "snippet"}
    # Not `patch.dict` on sys.modules, which would also unload all that the snippet imported.
    sys.modules["your_app"] = SimpleNamespace(**given)
    try:
        exec(code, names)
    finally:
        del sys.modules["your_app"]
    return names


def _tools(wire):
    return [tool for member in wire.script.cast.values() for tool in member.tools]


def _turns(wire):
    for number, turn in enumerate(wire.script.timeline.scenario.turns, 1):
        wire.script.start_turn(number)
        yield turn.user
