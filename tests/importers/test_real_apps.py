"""Apps that are recorded for real, imported as what they are, and replayed to the same size."""

import json
from typing import Literal

import pytest
from agents import (
    Agent,
    GuardrailFunctionOutput,
    OpenAIChatCompletionsModel,
    OpenAIResponsesModel,
    Runner,
    SQLiteSession,
    function_tool,
    handoff,
    input_guardrail,
)
from agents.extensions.handoff_filters import remove_all_tools
from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_core.messages import HumanMessage, SystemMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.types import Command
from langsmith import tracing_context
from pydantic import BaseModel

from handoff_lens import compare
from handoff_lens.analysis.prices import Usage
from handoff_lens.importers import load
from handoff_lens.scenario import Scenario
from tests.importers import real_apps as apps
from tests.importers.real_apps import MODEL, UNTRACED, calling, conversations, unlabelled
from tests.importers.samples import outline
from tests.loopback import Loopback, Reply
from tests.recipes import recorder_clients as support
from tests.recipes.recorder_clients import lines

log = support.log
MODELS = {"chat": OpenAIChatCompletionsModel, "responses": OpenAIResponsesModel}
THREAD = {"configurable": {"thread_id": "7"}}


class Figure(BaseModel):
    year: int
    sales: float


class Report(BaseModel):
    headline: str
    figures: list[Figure]


class Route(BaseModel):
    next: Literal["billing", "tech", "FINISH"]


REPORT = json.dumps({"headline": "Acme's up", "figures": [{"year": 2025, "sales": 1.5}]})


@pytest.fixture(autouse=True)
def no_trace_export():
    with tracing_context(enabled=False):
        yield


@pytest.fixture(params=[list, unlabelled], ids=["labelled", "unlabelled"])
def read(request):
    """The log's one conversation, with the recorder's labels and without."""

    def only(log):
        [imported] = conversations(request.param(lines(log)))
        return imported

    return only


def tokens(imported, mode):
    [column] = compare(imported, mode).columns
    assert column.run.error is None
    return column.input_tokens


def assert_replays(imported, mode, recorded=None):
    expected = tokens(recorded or imported, "as-recorded")
    assert tokens(imported, mode) == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("api", MODELS)
async def test_an_sdk_agent_with_an_output_type_is_a_delegation(log, read, api):
    with Loopback(calling("write", input="Write about Acme"), REPORT, "Done.") as server:
        model = MODELS[api](MODEL, apps.openai_client(server, log))
        writer = Agent("Writer", instructions="Write.", model=model, output_type=Report)
        tools = [writer.as_tool("write", "Writes reports.")]
        manager = Agent("Manager", instructions="Manage.", model=model, tools=tools)
        await Runner.run(manager, "Report on Acme", run_config=UNTRACED)
    imported = read(log)
    assert outline(imported.scenario) in (">Writer[say] say", ">write[say] say")
    assert imported.scenario.agents[1].output_schema["title"] == "Report"
    assert_replays(imported, "sdk-tool")
    replayed = compare(imported, "sdk-tool").columns[0].run.exchanges[-1].request
    assert list(replayed.parts())[-1].text == str(Report.model_validate_json(REPORT))


@pytest.mark.parametrize("strategy", [ProviderStrategy, ToolStrategy])
def test_a_graph_agent_with_a_response_format_is_a_delegation(log, read, strategy):
    report = REPORT if strategy is ProviderStrategy else calling("Report", **json.loads(REPORT))
    with Loopback(calling("writer", query="Write about Acme"), report, "Done.") as server:
        model, wanted = apps.chat_model(server, log), strategy(Report)
        writer = create_agent(model, system_prompt="Write.", response_format=wanted, name="writer")

        @tool("writer", description="Writes reports.")
        def write(query: str) -> str:
            return json.dumps(
                writer.invoke({"messages": [query]})["structured_response"].model_dump()
            )

        manager = create_agent(model, [write], system_prompt="Manage.", name="manager")
        manager.invoke({"messages": ["Report on Acme"]})
    assert outline(read(log).scenario) == ">writer[say] say"
    assert_replays(read(log), "graph-tool")


@pytest.mark.parametrize("answer", [REPORT, "Plain words.", ""])
def test_an_agent_with_a_schema_replays_whatever_it_answers(answer):
    agents = [{"name": "desk"}, {"name": "writer", "output_schema": Report.model_json_schema()}]
    steps = [{"delegate": "writer", "steps": [{"say": answer}]}, {"say": "Done."}]
    scenario = Scenario(agents=agents, turns=[{"user": "Hi", "steps": steps}])
    for column in compare(scenario, ["sdk-tool", "sdk-handoff", "graph-supervisor"]).columns:
        assert column.run.error is None
        assert "json_schema" in column.run.by_moment["d1.1"].request.body["response_format"]


@pytest.mark.parametrize("method", ["json_schema", "function_calling"])
@pytest.mark.parametrize("as_user", [True, False])
def test_a_router_sends_each_turn_to_a_worker(log, read, method, as_user):
    def choose(name):
        return (
            json.dumps({"next": name}) if method == "json_schema" else calling("Route", next=name)
        )

    def route(state):
        asked = [SystemMessage("Pick a worker."), *state["messages"]]
        choice = model.with_structured_output(Route, method=method).invoke(asked).next
        return Command(goto=END if choice == "FINISH" else choice)

    def worker(name):
        agent = create_agent(model, [apps.lookup_order], system_prompt=f"You do {name} work.")

        def work(state):
            answer = agent.invoke(state)["messages"][-1]
            return {"messages": [HumanMessage(answer.text, name=name) if as_user else answer]}

        return work

    first = [choose("billing"), calling("lookup_order", customer="Jo"), "Paid.", choose("FINISH")]
    with Loopback(*first, choose("tech"), "Restart it.", choose("FINISH")) as server:
        model = apps.chat_model(server, log)
        graph = StateGraph(MessagesState).add_node("router", route).add_edge(START, "router")
        for name in ("billing", "tech"):
            graph.add_node(name, worker(name)).add_edge(name, "router")
        app = graph.compile(checkpointer=InMemorySaver())
        for text in ("I was billed twice.", "And it will not sync."):
            app.invoke({"messages": [text]}, THREAD)
    imported = read(log)
    assert outline(imported.scenario) == ">billing[lookup_order say] | >tech[say]"
    assert [agent.name for agent in imported.scenario.agents] == ["router", "billing", "tech"]
    assert [each.request.body for each in imported.recorded.exchanges] == server.bodies
    assert tokens(imported, "graph-supervisor") > 0


@pytest.mark.parametrize("keep", [1, 2, 3])
def test_a_summarisers_calls_are_billed_and_are_no_delegation(log, read, keep):
    script = [calling("lookup_order", customer="Jo"), "A blender.", "On Monday."]
    script += [calling("lookup_order", customer="Al"), "Al has one too."]
    summaries = (f"Jo has been asking about a blender, part {number}." for number in range(9))

    def respond(body):
        return script.pop(0) if body.get("tools") else next(summaries)

    with Loopback(respond=respond) as server:
        model = apps.chat_model(server, log)
        shorten = SummarizationMiddleware(model, trigger=("messages", 4), keep=("messages", keep))
        options = {"middleware": [shorten], "checkpointer": InMemorySaver(), "name": "desk"}
        app = create_agent(model, [apps.lookup_order], system_prompt="Help.", **options)
        for text in ("What did I order?", "When did it come?", "And my friend Al?"):
            app.invoke({"messages": [text]}, THREAD)
    imported = read(log)
    assert outline(imported.scenario) == "lookup_order say | say | lookup_order say"
    assert imported.scenario.turns[1].user == "When did it come?"
    assert len(imported.recorded.asides) == len(server.bodies) - 5 > 0
    comparison = compare(imported, "as-recorded")
    [column], price = comparison.columns, comparison.price
    assert column.bill == (11 * len(server.bodies), column.input_tokens)
    assert column.cost(price) == pytest.approx(len(server.bodies) * price.cost(Usage(11, 7)))


async def test_a_guardrails_call_is_billed_and_is_no_delegation(log):
    @input_guardrail(run_in_parallel=False)
    async def check(context, agent, text):
        await Runner.run(Agent("Guard", model=model), text, run_config=UNTRACED)
        return GuardrailFunctionOutput(None, tripwire_triggered=False)

    with Loopback("Harmless.", "Hello.", "Harmless.", "Goodbye.") as server:
        model = OpenAIResponsesModel(MODEL, apps.openai_client(server, log))
        desk = Agent("Desk", instructions="Help.", model=model, input_guardrails=[check])
        session = SQLiteSession("jo")
        for text in ("Hi", "Bye"):
            await Runner.run(desk, text, session=session, run_config=UNTRACED)
    [imported] = conversations(lines(log))
    assert outline(imported.scenario) == "say | say"
    assert [each.moment for each in imported.recorded.asides] == ["t1.1", "t2.1"]


WIRINGS = {
    "sdk-handoff": {},
    "sdk-handoff-no-tools": {"input_filter": remove_all_tools},
    "sdk-handoff-nested": {"nest_handoff_history": True},
}
# The way back is taken at the start of a turn, in the middle of one, and beside an answer.
SUPPORT = {
    "I was billed twice.": ["get_account", ">billing", "credit", "I have credited it."],
    "It will not sync either.": [">triage_agent", ">tech", "search", "Clear the cache."],
    "That worked. Is there a fee?": [">triage_agent", "get_account", ">billing", "There is none."],
    "Then close it all.": ["credit", "Closed.>triage_agent", ">tech", ">triage_agent", "Goodbye."],
}


def support_reply(step):
    words, _, target = step.partition(">")
    if target:
        return Reply(words, [(f"transfer_to_{target}", {})])
    return step if step.endswith(".") else calling(step, key="AC-88213")


async def record_support_app(log, api, wiring, session):
    def tool_named(name):
        def look_up(key: str) -> str:
            return f"A line about {name} for {key}. " * 30

        return function_tool(look_up, name_override=name, description_override=f"Does {name}.")

    def agent(name, tool):
        return Agent(name, instructions=f"You are {name}.", model=model, tools=[tool_named(tool)])

    script = (support_reply(step) for steps in SUPPORT.values() for step in steps)
    with Loopback(*script, real_ids=True) as server:
        model = MODELS[api](MODEL, apps.openai_client(server, log))
        holder = triage = agent("Triage Agent", "get_account")
        for specialist in (agent("billing", "credit"), agent("tech", "search")):
            triage.handoffs.append(handoff(specialist, **wiring))
            specialist.handoffs.append(triage)
        history = []
        for text in SUPPORT:
            asked = [*history, {"role": "user", "content": text}]
            result = await Runner.run(holder, asked, session=session, run_config=UNTRACED)
            holder, history = result.last_agent, [] if session else result.to_input_list()


@pytest.mark.parametrize(("api", "history"), [("chat", "session"), ("responses", "input_list")])
async def test_a_support_app_with_hand_backs_predicts_itself_rewired(tmp_path, api, history):
    for mode, wiring in WIRINGS.items():
        session = SQLiteSession("jo") if history == "session" else None
        await record_support_app(tmp_path / mode, api, wiring, session)
    plain = load(tmp_path / "sdk-handoff")
    for mode in WIRINGS:
        rewired = load(tmp_path / mode)
        assert rewired.scenario == plain.scenario
        assert_replays(plain, mode, rewired)
        # Without the recorder's word, only a filter shows how the history is carried.
        [guessed] = conversations(unlabelled(lines(tmp_path / mode)))
        assert guessed.scenario.turns == plain.scenario.turns
        assert guessed.scenario.history == ("session" if mode == "sdk-handoff" else history)
