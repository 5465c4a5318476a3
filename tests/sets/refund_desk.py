"""A real app, and a model for it that decides by a field which it never repeats."""

import asyncio
import json
import re
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from agents import Agent, OpenAIChatCompletionsModel, RunConfig, Runner, function_tool
from openai import AsyncOpenAI

from handoff_lens.recipes import record
from tests.loopback import API_KEY, Loopback
from tests.policy.apps import calls

MODES = "as-recorded,as-recorded+policy"
BOOKINGS = [f"BK-{7000 + number}" for number in range(36)]
MAY_BE_REFUNDED = BOOKINGS[::2]
DOMAIN = "@example.com"
_HIDDEN = "must_not_see: [{kind: email, pass_to: [refund]}, {field: lookup.dob}]"


def policy_with(rule):
    return f"agents: {{refunds: {{{_HIDDEN}, tools: {{lookup: {rule}}}}}}}"


HARMLESS = policy_with("{without: [advert, seat]}")
HARMFUL = policy_with("{without: [advert, seat, dob, fare]}")


def lookup(booking: str) -> str:
    """Fetch a booking."""
    fare = {"refundable": booking in MAY_BE_REFUNDED, "cabin": "economy"}
    person = {"email": f"guest{booking[-2:]}{DOMAIN}", "dob": "1984-03-09", "seat": "aisle"}
    return json.dumps({**person, "fare": fare, "advert": "Upgrade today for lounge access."})


def model(body):
    """Refunds unless it reads that it may not, and makes up an address if it has none."""
    messages = body["messages"]
    booking = re.search(r"BK-\d+", messages[1]["content"])[0]
    results = [each["content"] for each in messages if each["role"] == "tool"]
    if messages[0]["content"] == "You sort.":
        return calls("transfer_to_refunds") if results else calls("lookup", booking=booking)
    if results[-1] == "paid":
        return f"{booking} is paid back."
    found = json.loads(results[0])
    if found.get("fare", {}).get("refundable", True):
        return calls("refund", booking=booking, email=found.get("email", "someone@example.org"))
    return "Sorry, I cannot."


def run_app(wrap, bookings=BOOKINGS):
    """Gives the bookings that were refunded."""
    refunded = []

    def refund(booking: str, email: str) -> str:
        """Pay a booking back."""
        assert email.endswith(DOMAIN)
        refunded.append(booking)
        return "paid"

    run_agents(wrap, model, lookup, refund, bookings)
    return refunded


def run_agents(wrap, model, lookup, refund, bookings):
    """Asks for a refund of each booking, and gives the last request of all."""

    async def serve(url):
        async with wrap(AsyncOpenAI(base_url=url, api_key=API_KEY, max_retries=0)) as client:
            chat = OpenAIChatCompletionsModel("gpt-5.4", client)
            refunds = Agent("refunds", instructions="You help.", model=chat)
            refunds.tools = [function_tool(refund)]
            triage = Agent("triage", instructions="You sort.", model=chat, handoffs=[refunds])
            triage.tools = [function_tool(lookup)]
            for booking in bookings:
                config = RunConfig(tracing_disabled=True)
                await Runner.run(triage, f"Refund {booking}, please.", run_config=config)

    with Loopback(respond=model, real_ids=True) as server:
        asyncio.run(serve(server.url))
    return str(server.bodies[-1])


@cache
def log_text():
    with TemporaryDirectory() as folder:
        path = Path(folder, "calls.jsonl")
        assert run_app(lambda client: record(client, path)) == MAY_BE_REFUNDED
        return path.read_text("utf-8")
