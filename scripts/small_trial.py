"""Writes the log and the policy of the manual's trial into a folder.

A real Agents SDK app is recorded against a scripted model. Its requests are short, so that a small
model on a CPU can answer them.
"""

import asyncio
import json
import sys
from pathlib import Path
from typing import Any

from agents import (
    Agent,
    ModelSettings,
    OpenAIChatCompletionsModel,
    RunConfig,
    Runner,
    function_tool,
)
from openai import AsyncOpenAI

from handoff_lens.recipes import record
from handoff_lens.sets.trial.evidence import FEWEST_CONVERSATIONS
from scripts.small_model import MODEL
from tests.loopback import API_KEY, Loopback, Reply

TICKETS = {f"T{701 + number}": f"P{5843 - 317 * number}" for number in range(FEWEST_CONVERSATIONS)}
POLICY = "agents: {desk: {tools: {lookup: {without: [payment, seat]}}}}\n"


def lookup(ticket: str) -> str:
    return json.dumps({"payment": TICKETS[ticket], "seat": "aisle"})


def refund(payment: str) -> str:
    return "paid"


def scripted(body: dict[str, Any]) -> Reply:
    last = body["messages"][-1]
    if last["role"] == "user":
        return Reply(calls=[("lookup", {"ticket": last["content"].split()[-1]})])
    return Reply(calls=[("refund", {"payment": json.loads(last["content"])["payment"]})])


async def run_app(url: str, log: Path) -> None:
    async with record(AsyncOpenAI(base_url=url, api_key=API_KEY), log) as client:
        desk = Agent(
            "desk",
            instructions="Look the ticket up, then refund its payment.",
            model=OpenAIChatCompletionsModel(MODEL, client),
            model_settings=ModelSettings(tool_choice="required", max_tokens=32),
            tools=[function_tool(lookup), function_tool(refund)],
            tool_use_behavior={"stop_at_tool_names": ["refund"]},
            reset_tool_choice=False,
        )
        for ticket in TICKETS:
            await Runner.run(desk, f"Refund {ticket}", run_config=RunConfig(tracing_disabled=True))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir()
    (folder / "policy.yaml").write_text(POLICY)
    with Loopback(respond=scripted) as server:
        asyncio.run(run_app(server.url, folder / "calls.jsonl"))
