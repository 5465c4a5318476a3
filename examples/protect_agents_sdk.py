"""Keep a customer's data from an agent. Needs OPENAI_API_KEY; OPENAI_BASE_URL is optional."""

import asyncio

from agents import Agent, Runner, function_tool, set_default_openai_client
from openai import AsyncOpenAI

from handoff_lens.policy import Policy

policy = Policy.parse("""
agents:
  refunds:
    must_not_see:
      - {kind: card}
      - {kind: email, pass_to: [send_receipt]}
""")


@function_tool
def send_receipt(to: str) -> str:
    """Send the receipt to an e-mail address."""
    print(f"The tool got {to}.")
    return f"Sent to {to}."


refunds = Agent(
    name="refunds", instructions="You send receipts.", model="gpt-5.4", tools=[send_receipt]
)


async def main() -> None:
    set_default_openai_client(policy.protect(AsyncOpenAI()))  # The one line.

    question = "I paid with 4111 1111 1111 1111. Send the receipt to ada@example.com."
    result = await Runner.run(refunds, question)
    print(result.final_output)


if __name__ == "__main__":
    asyncio.run(main())
