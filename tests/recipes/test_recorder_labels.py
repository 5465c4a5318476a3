"""The time, the agent, the run and the conversation on each line."""

from datetime import UTC, datetime

import pytest
from agents import Agent, OpenAIResponsesModel, RunConfig, Runner, SQLiteSession, trace
from langchain.agents import create_agent
from langchain_core.tools import tool
from langsmith import tracing_context

from handoff_lens.importers import load
from handoff_lens.recipes.recorder import recording_as
from tests.importers.real_apps import calling, chat_model
from tests.recipes import recorder_clients as support
from tests.recipes.recorder_clients import ask, lines

server, log = support.server, support.log
client, async_client = support.client, support.async_client


def labels(log, *keys):
    return [tuple(line.get(key) for key in keys) for line in lines(log)]


def runs(log):
    """Each line's run, numbered in order of appearance."""
    numbers = {}
    return [numbers.setdefault(line["run"], len(numbers)) for line in lines(log)]


def test_a_call_outside_any_framework_has_only_its_time(log, client):
    before = datetime.now(UTC)
    ask(client)
    [line] = lines(log)
    assert list(line) == ["time", "request", "response"]
    assert before <= datetime.fromisoformat(line["time"]) <= datetime.now(UTC)


def test_labels_by_hand_nest_and_end_with_their_block(log, client):
    with recording_as(conversation="jo", run="1", agent="Desk"):
        ask(client)
        with recording_as(agent="Billing"):
            stream = ask(client, stream=True)
    list(stream)
    ask(client)
    expected = [("jo", "1", "Desk"), ("jo", "1", "Billing"), (None, None, None)]
    assert labels(log, "conversation", "run", "agent") == expected
    assert [agent.name for agent in load(log, 0).scenario.agents] == ["Desk", "Billing"]


@pytest.mark.parametrize("streamed", [False, True])
async def test_an_sdk_run_is_labelled_down_to_its_sub_agents(server, log, async_client, streamed):
    async def run(**options):
        if streamed:
            _ = [
                event async for event in Runner.run_streamed(desk, "Hi", **options).stream_events()
            ]
        else:
            await Runner.run(desk, "Hi", **options)

    model = OpenAIResponsesModel("gpt-5.4", async_client)
    writer = Agent("The Writer", model=model).as_tool("write", "Writes.")
    desk = Agent("Front Desk", model=model, tools=[writer])
    server.script(calling("write", input="A poem"))
    # One trace may hold the runs of many users.
    with trace("batch", disabled=True):
        await run(session=SQLiteSession("jo"), run_config=RunConfig(tracing_disabled=True))
        await run(run_config=RunConfig(tracing_disabled=True, group_id="al"))
        await run(run_config=RunConfig(tracing_disabled=True))
    assert labels(log, "agent", "conversation", "tool", "memory") == [
        ("Front Desk", "jo", None, "session"),
        ("The Writer", "jo", "write", "session"),
        ("Front Desk", "jo", None, "session"),
        ("Front Desk", "al", None, "app"),
        ("Front Desk", None, None, "app"),
    ]
    assert runs(log) == [0, 0, 0, 1, 2]


async def test_a_graphs_run_is_labelled_down_to_its_sub_agents(server, log):
    @tool(description="Writes.")
    def write(query: str) -> str:
        return writer.invoke({"messages": [query]})["messages"][-1].text

    model = chat_model(server, log)
    writer, desk = create_agent(model, name="writer"), create_agent(model, [write], name="desk")
    server.script(calling("write", query="A poem"))
    with tracing_context(enabled=False):
        await desk.ainvoke({"messages": ["Hi"]}, {"configurable": {"thread_id": 7}})
        with recording_as(conversation="al"):
            list(desk.stream({"messages": ["Hi"]}, stream_mode="messages"))
    expected = [("desk", "7"), ("writer", "7"), ("desk", "7"), ("desk", "al")]
    assert labels(log, "agent", "conversation") == expected
    assert runs(log) == [0, 0, 0, 1]
