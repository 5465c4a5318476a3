"""A small support desk, wired for real in every mode, and a model that plays it for any customer.

Everything that belongs to customer 7 holds `cust7x`. Words that many share hold nobody's mark.
"""

import json
import random
import re
import sys
from functools import cache
from types import SimpleNamespace

from agents import OpenAIChatCompletionsModel, RunConfig, Runner, SQLiteSession, function_tool
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langsmith import tracing_context
from openai import AsyncOpenAI

from handoff_lens.importers import read_conversations
from handoff_lens.modes.wiring import Deep, Summary
from handoff_lens.recipes import record
from tests.importers.samples import lines
from tests.loopback import API_KEY, Reply

MODEL = "gpt-5.4"
UNTRACED = RunConfig(tracing_disabled=True)
CUSTOMER = re.compile(r"cust\d+x")


def openai_client(server, log, **options):
    return record(AsyncOpenAI(base_url=server.url, api_key=API_KEY, **options), log)


def chat_model(server, log, **options):
    return record(ChatOpenAI(model=MODEL, base_url=server.url, api_key=API_KEY, **options), log)


def calling(name, /, **args):
    return Reply(calls=[(name, args)])


def conversations(records):
    return [entry.load() for entry in read_conversations(lines(records))]


def unlabelled(records):
    """The log as an older recorder, or a proxy, writes it."""
    return [{"request": each["request"], "response": each["response"]} for each in records]


def customers_in(imported):
    run = imported.recorded
    sent = [[each.request.body, each.reply.raw] for each in run.exchanges + run.asides]
    return set(CUSTOMER.findall(imported.scenario.model_dump_json() + json.dumps(sent)))


def run_snippet(mode, **given):
    """The names that a mode's snippet defines, given the user's own model and tools."""
    names = {"__name__": "snippet"}
    sys.modules["your_app"] = SimpleNamespace(**given)
    try:
        exec(mode.snippet, names)
    finally:
        del sys.modules["your_app"]
    return names


def lookup_order(customer: str) -> str:
    """Fetch a customer's order."""
    return f"{customer} ordered a blender."


def book_courier(customer: str) -> str:
    """Book a courier."""
    return f"A slot for {customer}."


async def serve(mode, server, log, alike, customers):
    """Two turns for each customer. `alike` ones ask, and are answered, in the same words."""
    ask = (_sdk_app if mode.framework == "sdk" else _graph_app)(mode, server, log)
    with tracing_context(enabled=False):
        for number in range(customers):
            for turn in (1, 2):
                customer = f"cust{number}x"
                own = "" if alike else f" for {customer}"
                server.script(*_script(mode.wiring, customer, f"parcel {turn}{own}"))
                await ask(f"Where is parcel {turn}{own}?", f"chat-{number}")


def interleaved(records, seed, at_once=3):
    """The lines in an order in which customers who are served side by side might leave them."""
    dice, queues = random.Random(seed), {}
    for each in records:
        queues.setdefault(each["conversation"], []).append({**each, "time": None})
    waiting, mixed = list(queues.values()), []
    while waiting:
        mixed.append(dice.choice(waiting[:at_once]).pop(0))
        waiting = [queue for queue in waiting if queue]
    return mixed


def _script(wiring, customer, parcel):
    query = {wiring.query_argument: f"Ship {parcel}."} if wiring.query_argument else {}
    yield calling("lookup_order", customer=customer)
    if isinstance(wiring, Deep):
        yield calling("task", **query, subagent_type="shipping")
    else:
        yield calling("shipping" if wiring.shape == "tool" else "transfer_to_shipping", **query)
    if isinstance(wiring.keep, Summary):
        yield f"The customer {customer} ordered a blender, and asks for {parcel}."
    yield calling("book_courier", customer=customer)
    yield f"I have booked {parcel}."
    if wiring.shape != "handoff":
        yield f"Friday is the day of {parcel}."


def _sdk_app(mode, server, log):
    model = OpenAIChatCompletionsModel(MODEL, openai_client(server, log))
    tools = {each.__name__: function_tool(each) for each in (lookup_order, book_courier)}
    triage, sessions = run_snippet(mode, model=model, **tools)["triage"], cache(SQLiteSession)
    return lambda text, chat: Runner.run(triage, text, session=sessions(chat), run_config=UNTRACED)


def _graph_app(mode, server, log):
    tools = {each.__name__: tool(each) for each in (lookup_order, book_courier)}
    app = run_snippet(mode, model=chat_model(server, log), **tools)["app"]
    state = {"active_agent": "triage"} if mode.wiring.shape == "handoff" else {}
    return lambda text, chat: app.ainvoke(
        {"messages": [text], **state}, {"configurable": {"thread_id": chat}}
    )
