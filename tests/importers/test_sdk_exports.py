"""What a real Agents SDK app leaves behind: its state, and its own trace."""

import pytest
from agents import (
    Agent,
    OpenAIChatCompletionsModel,
    RunConfig,
    Runner,
    function_tool,
    handoff,
    tracing,
)
from agents.tracing.provider import DefaultTraceProvider
from openai import AsyncOpenAI

from tests.importers.samples import imported, notes, outline, user
from tests.loopback import API_KEY, Loopback, Reply

SCRIPT = (Reply("Looking.", [("look", {})]), Reply(calls=[("transfer_to_ship", {})]), "Booked")


@function_tool
def look() -> str:
    """Look up the order."""
    return "A blender"


@pytest.fixture
async def server():
    with Loopback() as loopback:
        async with AsyncOpenAI(base_url=loopback.url, api_key=API_KEY) as client:
            loopback.model = OpenAIChatCompletionsModel("gpt-4.1", client)
            yield loopback


def desk(server, **options):
    ship = handoff(Agent("ship", instructions="Ship.", model=server.model), **options)
    return Agent("desk", instructions="Help.", model=server.model, tools=[look], handoffs=[ship])


async def state(server, **options):
    server.script(*SCRIPT)
    config = RunConfig(tracing_disabled=True)
    run = await Runner.run(desk(server, **options), "It broke", run_config=config)
    return imported(run.to_state().to_json())


async def test_a_state_after_a_nested_handoff_reads_as_one_after_a_plain_handoff(server):
    plain, nested = await state(server), await state(server, nest_handoff_history=True)
    assert (plain.scenario.agents[0].name, plain.scenario.turns[0].user) == ("desk", "It broke")
    assert nested.scenario == plain.scenario
    assert "filter" not in notes(nested)


@pytest.mark.parametrize("dropped", [{}, {"pre_handoff_items": (), "new_items": ()}])
async def test_a_state_never_passes_a_filters_words_off_as_the_users(server, dropped):
    def brief(data):
        return data.clone(input_history=(user("A brief"),), **dropped)

    got = await state(server, input_filter=brief)
    assert got.scenario.turns[0].user == "It broke" or "handoff's filter rewrote" in notes(got)


class Collector(tracing.TracingProcessor):
    def __init__(self):
        self.exported = []

    def on_trace_start(self, item):
        self.exported.append(item.export())

    on_span_end = on_trace_start

    def on_trace_end(self, *_):
        pass

    on_span_start = shutdown = force_flush = on_trace_end


@pytest.fixture
def exported():
    """Traces go to a list, and nowhere else."""
    usual, provider, collector = tracing.get_trace_provider(), DefaultTraceProvider(), Collector()
    provider.set_processors([collector])
    provider.set_disabled(False)
    tracing.set_trace_provider(provider)
    yield collector.exported
    tracing.set_trace_provider(usual)


async def test_the_traces_of_one_thread_are_one_conversation_as_it_was_sent(server, exported):
    server.script("Hello", *SCRIPT)
    agent, config = desk(server), RunConfig(group_id="thread-1")
    first = await Runner.run(agent, "Hi", run_config=config)
    await Runner.run(agent, [*first.to_input_list(), user("It broke")], run_config=config)
    got = imported({"data": exported})
    assert outline(got.scenario) == "say | look >ship[say]"
    assert got.scenario.tools[0].description == "Look up the order."
    for exchange, sent in zip(got.recorded.exchanges, server.bodies, strict=True):
        keys = ("model", "messages", "tools")
        assert [exchange.request.body.get(key) for key in keys] == [sent.get(key) for key in keys]
        assert exchange.billed_tokens == 11
