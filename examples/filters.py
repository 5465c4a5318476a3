"""History filters to try as columns: `handoff-lens --custom examples.filters:strip_then_nest`."""

from agents import HandoffInputData, nest_handoff_history
from agents.extensions.handoff_filters import remove_all_tools
from langchain_core.messages import BaseMessage, HumanMessage


def nest_then_strip(data: HandoffInputData) -> HandoffInputData:
    """Leaks: once nested, tool results are text inside a message, which no tool filter sees."""
    return remove_all_tools(nest_handoff_history(data))


def strip_then_nest(data: HandoffInputData) -> HandoffInputData:
    """Does not leak: the tool results are gone before the transcript is written."""
    return nest_handoff_history(remove_all_tools(data))


def user_messages_only(messages: list[BaseMessage]) -> list[BaseMessage]:
    """A LangGraph filter: the worker gets what the user said, and nothing else."""
    return [message for message in messages if isinstance(message, HumanMessage)]
