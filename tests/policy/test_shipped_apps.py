"""The example, and an app that pauses, judged by what the server and the tools get."""

import json
import subprocess
import sys
from pathlib import Path

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_anthropic import ChatAnthropic
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from handoff_lens.policy import Policy
from tests.loopback import API_KEY, Loopback, Reply
from tests.policy.apps import calls, run_graph
from tests.policy.clients import labels_in

EXAMPLE = Path(__file__).parents[2] / "examples" / "protect_agents_sdk.py"


def test_the_example_gives_the_address_to_its_tool_alone():
    def respond(body):
        is_first = len(body["input"]) == 1
        return calls("send_receipt", to=labels_in(body)[0]) if is_first else "Sent."

    with Loopback(respond=respond) as server:
        command = [sys.executable, EXAMPLE]
        printed = subprocess.check_output(command, env=server.environment(), text=True)
    assert printed == "The tool got ada@example.com.\nSent.\n"
    assert [each for each in ("ada@", "4111") if each in json.dumps(server.bodies)] == []


def test_claude_with_parallel_calls_that_wait_for_approval():
    name, got = 'Zoë "Z" Müller-李', []

    def look() -> dict:
        """Fetch the customer."""
        return {"name": name}

    def send(letter: dict) -> str:
        """Send a letter."""
        got.append(letter)
        return f"Sent {letter}."

    def respond(body):
        if len(body["messages"]) > 3:
            return "Done."
        return Reply(calls=[("send", {"letter": {"text": f"Dear {labels_in(body)[0]},"}})] * 2)

    policy = Policy.parse("agents: {desk: {must_not_see: [{field: look.name, pass_to: send}]}}")
    with Loopback(calls("look"), respond=respond) as server:
        url = server.url.removesuffix("/v1")
        model = ChatAnthropic(model="claude-sonnet-4-5", base_url=url, api_key=API_KEY)
        app = create_agent(
            policy.protect(model),
            [look, send],
            name="desk",
            checkpointer=InMemorySaver(),
            middleware=[HumanInTheLoopMiddleware({"send": True})],
        )
        run_graph(app, "Write to me.")
        run_graph(app, Command(resume={"decisions": [{"type": "approve"}] * 2}))
    assert got == [{"text": f"Dear {name},"}] * 2
    assert "ller" not in json.dumps(server.bodies)
