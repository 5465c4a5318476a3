"""Record an Agents SDK app to calls.jsonl. Needs OPENAI_API_KEY; OPENAI_BASE_URL is optional."""

import asyncio

from agents import Agent, Runner, function_tool, set_default_openai_client
from openai import AsyncOpenAI

from handoff_lens.recipes import record


@function_tool
def lookup_order(order_id: str) -> str:
    """Fetch an order."""
    return f"Order {order_id}: one blender, delivered on Monday."


@function_tool
def book_delivery(address: str) -> str:
    """Book a delivery."""
    return f"Booked for Friday to {address}."


shipping = Agent(
    name="shipping",
    instructions="You arrange replacement deliveries.",
    model="gpt-5.4",
    tools=[book_delivery],
)
triage = Agent(
    name="triage",
    instructions="Find the order, then hand off to shipping.",
    model="gpt-5.4",
    tools=[lookup_order],
    handoffs=[shipping],
)


async def main() -> None:
    set_default_openai_client(record(AsyncOpenAI(), "calls.jsonl"))  # The one line.

    result = await Runner.run(triage, "Order 7731 arrived cracked. Send a new one to 18 Alder Row.")
    print(result.final_output)


if __name__ == "__main__":
    asyncio.run(main())
