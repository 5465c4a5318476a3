"""The import paths and the Python examples in the manual of release 0.1.0."""

import json
import logging
from datetime import date
from importlib import import_module

import pytest
import yaml
from agents import Agent, OpenAIChatCompletionsModel, RunConfig, Runner
from langchain.agents import create_agent
from langchain_core.messages import HumanMessage, convert_to_openai_messages
from langgraph_supervisor import create_supervisor
from openai import AsyncOpenAI, OpenAI

from handoff_lens import Comparison, InputError, Scenario, compare, load_scenario
from handoff_lens.analysis.caching import cache_use
from handoff_lens.analysis.prices import Usage, flat_price, price_of
from handoff_lens.analysis.tokens import TokenCounter, count_tokens
from handoff_lens.importers import dump_scenario, load, read_conversations
from handoff_lens.recipes import (
    create_query_handoff_tool,
    create_query_supervisor,
    history_tool,
    record,
)
from handoff_lens.request import RequestReader, read_request
from handoff_lens.window import newest_within
from tests.loopback import API_KEY, Reply
from tests.release.offered import ADDRESS, CALL_LOG, SCENARIO

QUESTION = f"Send a new one to {ADDRESS}."
QUERY = "Ship order 7731."

SNIPPET_IMPORTS = {
    "agents": "Agent HandoffCallItem HandoffInputData ItemHelpers handoff",
    "agents.extensions.handoff_filters": "remove_all_tools",
    "handoff_lens.recipes": "create_query_handoff_tool history_tool",
    "handoff_lens.window": "newest_within",
    "langchain.agents": "create_agent",
    "langchain.messages": "HumanMessage",
    "langchain.tools": "ToolRuntime tool",
    "langchain_core.messages": "convert_to_openai_messages",
    "langchain_core.runnables": "RunnableLambda RunnableSequence",
    "langgraph.checkpoint.memory": "InMemorySaver",
    "langgraph_supervisor": "create_supervisor",
    "langgraph_swarm": "create_handoff_tool create_swarm",
    "pydantic": "BaseModel",
}


@pytest.fixture
def workers(model):
    return [create_agent(model, [], name=name) for name in ("shipping", "billing")]


def offered_tools(body):
    return {tool["function"]["name"]: tool["function"] for tool in body["tools"]}


@pytest.mark.parametrize("module", SNIPPET_IMPORTS)
def test_the_imports_of_the_modes_snippets_resolve(module):
    for name in SNIPPET_IMPORTS[module].split():
        assert callable(getattr(import_module(module), name))


def test_the_public_names():
    names = {"Comparison", "InputError", "Scenario", "compare", "load_scenario"}
    assert names <= set(import_module("handoff_lens").__all__)


def test_compare_on_a_fixture():
    result = compare("cracked-blender", ["sdk-tool", "sdk-handoff-no-tools"], api="responses")
    assert isinstance(result, Comparison)
    assert result.best == "sdk-handoff-no-tools"
    assert result.to_dict()["reason"]
    assert result.to_dict()["api"] == "responses"


def test_compare_takes_a_path_or_a_scenario_and_gives_the_commands_json(compared, support):
    mode = "sdk-handoff-window"
    printed = compared(support, "--modes", mode, "--model", "gpt-4o", "--window", 50)
    scenario = load_scenario(support, index=None)
    assert isinstance(scenario, Scenario)
    for source in (support, str(support), scenario):
        result = compare(source, [mode], model="gpt-4o", api="chat", window=50)
        assert json.loads(json.dumps(result.to_dict())) == printed


@pytest.mark.parametrize("function", [compare, load_scenario])
def test_bad_input_raises_input_error(function, tmp_path):
    with pytest.raises(InputError, match=r"absent\.yaml"):
        function(tmp_path / "absent.yaml")


def test_load_and_dump():
    imported = load(str(CALL_LOG))
    assert imported.scenario == load_scenario(CALL_LOG, index=0)
    assert imported.format != load(SCENARIO).format
    assert {type(note) for note in imported.notes} == {str}
    assert imported.recorded is not None
    assert load(SCENARIO).recorded is None
    assert ADDRESS in yaml.safe_load(dump_scenario(imported.scenario))["turns"][0]["user"]


def test_read_conversations():
    (entry,) = read_conversations(CALL_LOG.read_bytes())
    assert "7731" in entry.label
    assert entry.load().scenario == load_scenario(CALL_LOG)


def test_count_tokens():
    count = count_tokens(read_request({"model": "gpt-5.4", "input": "Where is order 7731?"}))
    assert count.total == sum(map(sum, count.parts)) + count.tools + count.overhead > 0
    assert not count.caveats


def test_cache_use_with_a_shared_reader_and_counter():
    reader, counter = RequestReader(), TokenCounter()
    requests = [reader.read({"model": "gpt-5.4", "input": "Where is it? " * 1000})] * 2
    first, second = cache_use(requests, counter)
    assert first.cached == 0 < second.cached <= counter.count(requests[1]).total
    assert second.written == 0


def test_prices():
    price = price_of("gpt-5.4", date(2026, 7, 1))
    assert "$" in price.describe()
    cached = price.cost(Usage(input=3000, output=100, cached=2816))
    assert 0 < cached < price.cost(Usage(input=3000, output=100))
    assert price_of("our-own-model") is None


def test_flat_price_is_per_million_tokens():
    usage = Usage(input=2_000_000, output=1_000_000, cached=1_000_000)
    assert flat_price(input=2, output=10, cached=1).cost(usage) == pytest.approx(13)
    assert flat_price(2, 10).cost(usage) == pytest.approx(14)


def test_newest_within():
    texts = ["Long ago. " * 500, "Lately.", "Now."]
    items = [{"role": "user", "content": text} for text in texts]
    assert newest_within(items, budget=500) == items[1:]
    messages = [HumanMessage(text) for text in texts]
    assert newest_within(messages, budget=500, as_dict=convert_to_openai_messages) == messages[1:]


@pytest.mark.parametrize("options", [{"include_conversation_history": True}, {}])
async def test_history_tool_on_a_recorded_client(server, tmp_path, options):
    shipping = Agent(name="shipping", instructions="You arrange replacement deliveries.")
    triage = Agent(
        name="triage",
        instructions="Find the order, then delegate.",
        tools=[history_tool(shipping, "ship", "Book a delivery.", max_turns=3, **options)],
    )
    server.script(Reply(calls=[("ship", {"input": QUERY})]))
    log = tmp_path / "calls.jsonl"
    async with record(AsyncOpenAI(base_url=server.url, api_key=API_KEY), str(log)) as client:
        config = RunConfig(OpenAIChatCompletionsModel("gpt-5.4", client), tracing_disabled=True)
        result = await Runner.run(triage, QUESTION, run_config=config)
    assert result.final_output == "Booked."
    received = server.bodies[1]["messages"]
    assert received[-1]["content"] == QUERY
    assert (ADDRESS in json.dumps(received)) == bool(options)
    assert [json.loads(line)["request"] for line in log.read_text().splitlines()] == server.bodies


def test_query_handoff_tool(server, model, workers):
    app = create_supervisor(
        workers,
        model=model,
        tools=[
            create_query_handoff_tool(agent_name="shipping"),
            create_query_handoff_tool(agent_name="billing", description="Refunds and invoices."),
        ],
    ).compile()
    server.script(Reply(calls=[("transfer_to_shipping", {"query": QUERY})]))
    app.invoke({"messages": [QUESTION]})
    asked, worker, back = server.bodies
    assert offered_tools(asked)["transfer_to_billing"]["description"] == "Refunds and invoices."
    assert [(each["role"], each["content"]) for each in worker["messages"]] == [("user", QUERY)]
    assert all(text in json.dumps(back["messages"]) for text in (QUESTION, QUERY))


def test_the_options_of_the_query_handoff_tool(server, model, workers):
    tool = create_query_handoff_tool(agent_name="shipping", name="ship", add_handoff_messages=False)
    app = create_supervisor(workers[:1], model=model, tools=[tool]).compile()
    server.script(Reply(calls=[("ship", {"query": QUERY})]))
    app.invoke({"messages": [QUESTION]})
    assert [QUERY in json.dumps(body) for body in server.bodies] == [False, True, False]


def test_query_supervisor(server, model, workers):
    app = create_query_supervisor(workers, model=model, add_handoff_messages=False).compile()
    server.script(Reply(calls=[("transfer_to_billing", {"query": QUERY})]))
    app.invoke({"messages": [QUESTION]})
    _, worker, back = server.bodies
    assert [each["content"] for each in worker["messages"]] == [QUERY]
    assert QUESTION in json.dumps(back["messages"])
    assert "transfer" not in json.dumps(back["messages"])


def test_record_returns_its_target_and_appends_to_calls_jsonl(server, model, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert record(model, "calls.jsonl") is model
    model.invoke(QUESTION)
    with record(OpenAI(base_url=server.url, api_key=API_KEY)) as client:
        client.responses.create(model="gpt-5.4", input=QUESTION)
    text = (tmp_path / "calls.jsonl").read_text(encoding="utf-8")
    chat, responses = map(json.loads, text.splitlines())
    assert [chat["request"], responses["request"]] == server.bodies
    assert chat["response"]["choices"][0]["message"]["content"] == "Booked."
    assert responses["response"]["output"][0]["content"][0]["text"] == "Booked."
    assert API_KEY not in text


def test_a_fault_is_a_warning_on_the_recorders_logger(model, tmp_path, caplog):
    recorded = record(target=model, path=tmp_path / "absent" / "calls.jsonl")
    assert recorded.invoke(QUESTION).content == "Booked."
    logged = [(each.name, each.levelno) for each in caplog.records]
    assert ("handoff_lens.recipes.recorder", logging.WARNING) in logged
