"""Public logs, against what was read in them and their independent counts."""

import csv
from collections import Counter

import pytest

from handoff_lens import InputError, compare
from handoff_lens.importers import load, read_conversations
from handoff_lens.scenario import Call
from tests.importers.samples import outline


def seven(tool):
    return f"({' '.join([tool] * 7)})"


# The first agent, and the outline.
LOADED = {
    "agents_sdk/pending_approval.runstate.json": ("compat-agent", "historical_approval"),
    "anthropic/base64_image.request.json": ("assistant", "say | "),
    "anthropic/langgraph_researcher_to_chart.request.json": (
        "assistant",
        "tavily_search_results_json tavily_search_results_json | python_repl_tool",
    ),
    "anthropic/langgraph_travel_handoffs.calls.jsonl": (
        "travel advisor",
        "get_travel_recommendations say | >hotel advisor[get_hotel_recommendations say] | "
        "@hotel advisor >travel advisor[say]",
    ),
    "anthropic/thinking_then_tool.request.json": ("assistant", "get_user_country"),
    "generated/handoff.runstate.json": ("Triage", "lookup >Billing Agent[say]"),
    "generated/handoff.to_input_list.json": ("assistant", "lookup >Billing Agent[say]"),
    "generated/nested_handoff.to_input_list.json": ("assistant", "lookup >Billing Agent[say]"),
    "generated/supervisor.dumpd.json": ("supervisor", ">billing[look say] say"),
    "generated/supervisor.messages_to_dict.json": ("supervisor", ">billing[look say] say"),
    "generated/supervisor.model_dump.json": ("supervisor", ">billing[look say] say"),
    "langchain/research_nodes.model_dump_state.json": (
        "assistant",
        "knowledge_lookup knowledge_lookup say (knowledge_lookup knowledge_lookup) calculator "
        "say say say",
    ),
    "langchain/weather_js.dumpd_state.json": ("model", "get_weather say"),
    "langfuse/langgraph_python.trace.json": ("agent", "Web-Search say"),
    "langfuse/openai_agents.trace.json": ("Hello world", "get_weather say"),
    "langfuse/research_nodes.sdk_trace.json": (
        "planner",
        f"{seven('knowledge_lookup')} {seven('calculator')} say >classifier[say "
        f">analyst[{seven('calculator')} say]]",
    ),
    "langsmith/sql_agent.run_ops.jsonl": (
        "model",
        "(get_database_schema execute_sql_query) execute_sql_query say",
    ),
    "langsmith/wrap_openai_o1.batch.json": ("assistant", "say"),
    "openai_chat/agents_sdk_research_handoff.calls.jsonl": (
        "assistant",
        "research >Summarizer[say]",
    ),
    "openai_chat/langgraph_supervisor.calls.jsonl": (
        "supervisor",
        ">research_agent[(tavily_search tavily_search) say] >math_agent[divide say] say",
    ),
    "openai_chat/langgraph_supervisor_handmade.messages.json": (
        "supervisor",
        ">research_agent[(tavily_search tavily_search) say] >math_agent[divide multiply say]",
    ),
    "openai_chat/swarm_js_refund.messages.json": (
        "Triage Agent",
        ">Inventory Agent[look_up_item] >Refunds Agent[execute_refund] say",
    ),
    "openai_responses/agents_sdk_recipe_handoff.calls.jsonl": (
        "assistant",
        ">Recipe Editor Agent[search_recipes plan_and_apply_recipe_modifications say]",
    ),
    "openai_responses/agents_sdk_research_handoff.calls.jsonl": (
        "assistant",
        "research >Summarizer[say]",
    ),
    "openai_responses/agents_sdk_router_analytics.items.json": (
        "assistant",
        ">Analytics Agent[analyze_data process_results generate_report]",
    ),
    "openai_responses/agents_sdk_three_handoffs.pyrepr.txt": (
        "Dispatch Agent",
        "talk_to_user >Dog Agent[talk_to_user] >Cat Agent[talk_to_user talk_to_user say]",
    ),
    "openai_responses/agents_sdk_tool_and_handoff_same_turn.calls.jsonl": (
        "assistant",
        "(random_number >agent2[say])",
    ),
    "openai_responses/gpt5_reasoning_then_tool.calls.jsonl": ("assistant", "update_plan say"),
    "otel/adk_helm_agent.tempo_otlp.json": ("helm_agent", "helm_list_releases say"),
    "otel/agents_sdk_as_tool.openinference.json": (
        "coordinator",
        ">math_specialist[(multiply_numbers divide_numbers) divide_numbers say] say",
    ),
    "otel/agents_sdk_handoff.genai.json": ("coordinator", ">math_specialist[multiply_numbers say]"),
    "otel/agents_sdk_handoff.openinference.json": (
        "coordinator",
        ">math_specialist[multiply_numbers say]",
    ),
    "otel/agents_sdk_two_as_tools.genai.json": (
        "coordinator",
        ">research_specialist[lookup_stock_price say] >math_specialist[multiply_numbers "
        "multiply_numbers say] say",
    ),
}

TAU = [
    "tau_bench/airline_gpt4o_reused_call_ids.json",
    "tau_bench/airline_gpt4o_three_runs_human_transfer.json",
    "tau_bench/retail_agentrx.json",
    "tau_bench/tau2_airline_grok4.json",
]
REFUSED = {
    "adk/research_transfer.session.json": "Supported formats",
    "agents_sdk/router_analytics.trace_ingest.jsonl": "holds no message text",
    "anthropic/claude_agent_sdk_subagent.stream.jsonl": "no message of the user",
    "autogen/core_handoff.llm_messages.json": "Supported formats",
    "autogen/round_robin.team_state.pyrepr.json": "line 71: not a valid Python repr",
    "autogen/who_and_when_group_chat_101.json": "Supported formats",
    "autogen/who_and_when_magentic_one_32.json": "Supported formats",
    "langchain/supervisor_two_levels.stream_chunks.json": "no user message",
    "otel/langgraph_supervisor_travel.monocle.json": "Supported formats",
}


@pytest.fixture
def folder(shared_data):
    return shared_data / "conversations"


@pytest.fixture
def counts(folder):
    with (folder / "SOURCES.tsv").open(encoding="utf-8") as file:
        return {row["file"]: row for row in csv.DictReader(file, delimiter="\t")}


def calls_of(scenario):
    return [step for _, _, step in scenario.walk() if isinstance(step, Call)]


def test_every_counted_file_has_an_expectation(counts):
    assert counts.keys() <= {*LOADED, *TAU, *REFUSED}


@pytest.mark.parametrize("name", LOADED)
def test_a_file_has_its_speakers_calls_and_delegations(folder, name):
    scenario = load(folder / name).scenario
    assert (scenario.agents[0].name, outline(scenario)) == LOADED[name]
    assert all(call.output for call in calls_of(scenario)) == ("pending" not in name)


@pytest.mark.parametrize("name", TAU)
def test_a_trajectory_has_the_counted_replies_and_calls(folder, counts, name):
    found = Counter()
    for entry in read_conversations((folder / name).read_bytes()):
        got = entry.load()
        steps = [step for turn in got.scenario.turns for step in turn.steps]
        found["assistant_messages"] += len(steps) + bool(got.scenario.greeting)
        found["tool_calls"] += len(calls_of(got.scenario))
        found["user_messages"] += len(got.scenario.turns) + ("closing message" in str(got.notes))
    assert found == {key: int(counts[name][key]) for key in found}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_cannot_be_read_says_why(folder, name):
    with pytest.raises(InputError, match=REFUSED[name]):
        load(folder / name)


@pytest.mark.parametrize("name", [*LOADED, *TAU])
def test_an_imported_file_replays(folder, name):
    modes = ["sdk-handoff", "sdk-tool", "graph-supervisor"]
    columns = compare(load(folder / name).scenario, modes).columns
    assert [column.run.error for column in columns] == [None] * 3


def sent(exchange):
    """A request's messages. Call ids are random, so a replay has its own."""
    return [
        (
            message.role,
            message.name,
            [(part.kind, part.name, words(part)) for part in message.parts],
        )
        for message in exchange.request.messages
    ]


def words(part):
    # The SDK of the research log wrote its receipt with str(), and today's writes JSON.
    return part.text.replace("{'assistant': 'Summarizer'}", '{"assistant": "Summarizer"}')


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        ("openai_chat/langgraph_supervisor.calls.jsonl", "graph-supervisor-full"),
        ("openai_chat/agents_sdk_research_handoff.calls.jsonl", "sdk-handoff"),
        ("openai_responses/agents_sdk_recipe_handoff.calls.jsonl", "sdk-handoff"),
    ],
)
def test_a_log_replayed_in_its_own_mode_sends_what_was_sent_and_billed(folder, name, mode):
    got = load(folder / name)
    real = got.recorded.exchanges
    first = real[0].request
    column = compare(got.scenario, mode, model=first.model, api=first.api).columns[0]
    assert [(e.moment, sent(e)) for e in column.run.exchanges] == [
        (e.moment, sent(e)) for e in real
    ]
    assert column.input_tokens == pytest.approx(sum(e.billed_tokens for e in real), rel=0.02)
