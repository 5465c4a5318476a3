"""Small real apps against the loopback model. Each takes a policy as its one line, or none."""

import asyncio
import json
import ssl

from agents import (
    Agent,
    OpenAIChatCompletionsModel,
    OpenAIResponsesModel,
    RunConfig,
    Runner,
    function_tool,
)
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph_supervisor import create_supervisor
from openai import AsyncOpenAI, DefaultAsyncHttpxClient

from handoff_lens.policy import Policy
from handoff_lens.recipes import record
from tests.loopback import API_KEY, Reply

MODEL = "gpt-5.4"
APIS = ("chat", "responses")
CARD, DOB, LOG = "4111 1111 1111 1111", "1984-02-17", "scanned at the depot"
QUESTION = f"Order 7731 arrived cracked. I paid with {CARD} and was born on {DOB}."
MASKED_QUESTION = "Order 7731 arrived cracked. I paid with [card] and was born on [dob]."
# Loading certificates takes longer than a test, and the loopback has none.
_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
THREAD = {"configurable": {"thread_id": "1"}}
POLICY = Policy.parse("""
agents:
  shipping:
    must_not_see: [{kind: card}, {field: lookup.dob}, Project Heron]
    tools: {lookup: {fields: [order, dob]}, "*": drop}
""")


def lookup() -> str:
    """Fetch the order."""
    return json.dumps({"order": 7731, "card": CARD, "dob": DOB, "notes": "a loyal customer"})


def read_log() -> str:
    """Read the parcel's log."""
    return LOG


def book() -> str:
    """Book a delivery."""
    return "booked for Friday"


def calls(*names, text="", **arguments):
    return Reply(text, [(name, arguments) for name in names])


def _http():
    """Keeps no connection, since each run has an event loop of its own."""
    return DefaultAsyncHttpxClient(headers={"connection": "close"}, verify=_TLS)


def sdk_model(server, api, log=None, policy=None):
    client = AsyncOpenAI(base_url=server.url, api_key=API_KEY, max_retries=0, http_client=_http())
    client = policy.protect(client) if policy else client
    kind = OpenAIChatCompletionsModel if api == "chat" else OpenAIResponsesModel
    return kind(MODEL, record(client, log) if log else client)


def sdk_team(model, *, approval=False):
    """Triage hands off to shipping."""
    tools = [function_tool(book, needs_approval=approval)]
    shipping = Agent(
        "shipping", instructions="You ship for Project Heron.", model=model, tools=tools
    )
    tools = [function_tool(lookup), function_tool(read_log)]
    return Agent("triage", instructions="You sort.", model=model, tools=tools, handoffs=[shipping])


def run_sdk(agent, start, input_filter, way="async", config=None, **options):
    config = RunConfig(call_model_input_filter=input_filter, tracing_disabled=True, **config or {})
    if way == "sync":
        with asyncio.Runner():  # Lends `run_sync` a loop, and closes it.
            return Runner.run_sync(agent, start, run_config=config, **options)

    async def run():
        if way == "async":
            return await Runner.run(agent, start, run_config=config, **options)
        result = Runner.run_streamed(agent, start, run_config=config, **options)
        async for _ in result.stream_events():
            pass
        return result

    return asyncio.run(run())


def graph_model(server, api, log=None, policy=None, **options):
    options |= {"http_async_client": _http(), "max_retries": 0}
    model = ChatOpenAI(
        model=MODEL,
        base_url=server.url,
        api_key=API_KEY,
        use_responses_api=api != "chat",
        **options,
    )
    model = record(model, log) if log else model
    return policy.protect(model) if policy else model


def shipping_agent(model, middleware, **options):
    prompt = "You ship for Project Heron."
    options |= {"system_prompt": prompt, "middleware": middleware, "name": "shipping"}
    return create_agent(model, [book], **options)


def graph_team(model, middleware, *, tools=(), build=create_supervisor, **options):
    """A supervisor hands off to shipping."""
    options = {"prompt": "You sort.", "output_mode": "full_history", **options}
    workers = [shipping_agent(model, middleware)]
    graph = build(workers, model=model, tools=[lookup, read_log, *tools], **options)
    return graph.compile(checkpointer=InMemorySaver())


def run_graph(app, start, way="sync"):
    """Gives the stored messages."""
    start = {"messages": [("user", start)]} if isinstance(start, str) else start

    async def stream():
        async for _ in app.astream(start, THREAD, stream_mode="messages"):
            pass

    if way == "sync":
        app.invoke(start, THREAD)
    else:
        asyncio.run(app.ainvoke(start, THREAD) if way == "async" else stream())
    return app.get_state(THREAD).values["messages"]


def messages_in(body):
    instructions = [body["instructions"]] if body.get("instructions") else []
    return [*instructions, *body.get("messages", body.get("input"))]


def assert_whole(body):
    assert [part for part in (QUESTION, LOG, "loyal") if part not in str(body)] == []


def assert_filtered(body):
    """What `POLICY` leaves for shipping."""
    text = str(messages_in(body))
    assert [part for part in (CARD, DOB, LOG, "read_log", "loyal", "Heron") if part in text] == []
    assert MASKED_QUESTION in text
    assert "You ship for [hidden]." in text
