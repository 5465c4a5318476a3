"""Scripted models and small graphs that the query handoff tests share."""

from itertools import count

import pytest
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import tool
from langgraph_supervisor import create_supervisor
from langsmith import tracing_context

from handoff_lens.recipes import create_query_handoff_tool

QUESTION = {"messages": [("user", "My card is 4111. Replace order 7731.")]}
THREAD = {"configurable": {"thread_id": "1"}}

pytestmark = pytest.mark.filterwarnings("ignore:create_react_agent has been moved")

_call_numbers = count(1)


@pytest.fixture(autouse=True)
def no_tracing():
    with tracing_context(enabled=False):
        yield


class Scripted(BaseChatModel):
    """Gives its replies in order and keeps what it was sent. A reply may be a function."""

    replies: list
    requests: list

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **kwargs):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **kwargs):
        self.requests.append(list(messages))
        reply = self.replies.pop(0)
        reply = reply(messages) if callable(reply) else reply
        message = AIMessage(reply) if isinstance(reply, str) else reply
        return ChatResult(generations=[ChatGeneration(message=message)])


def script(*replies):
    return Scripted(replies=list(replies), requests=[])


def call(name, **args):
    return {"name": name, "args": args, "id": f"call_{next(_call_numbers)}"}


def ask(agent, query):
    return call(f"transfer_to_{agent}", query=query)


def calls(*tool_calls, text=""):
    return AIMessage(text, tool_calls=list(tool_calls))


def worker(name, model, tools=(), **options):
    return create_agent(model, list(tools), name=name, **options)


def team(model, workers, *, tools=(), quiet=False, checkpointer=None, name=None, **options):
    """The stock supervisor, with a query handoff tool for each worker."""
    handoffs = [
        create_query_handoff_tool(agent_name=w.name, add_handoff_messages=not quiet)
        for w in workers
    ]
    builder = create_supervisor(workers, model=model, tools=[*handoffs, *tools], **options)
    return builder.compile(checkpointer=checkpointer, name=name)


def order_tool(runs):
    @tool
    def lookup_order() -> str:
        """Fetch the order."""
        runs.append("lookup_order")
        return "a blender"

    return lookup_order


def outline(messages):
    """One string for each message: the names of its calls, or else its text."""
    return [
        "+".join(c["name"] for c in getattr(message, "tool_calls", [])) or message.text
        for message in messages
    ]


def user_turns(messages):
    return [message.text for message in messages if isinstance(message, HumanMessage)]
