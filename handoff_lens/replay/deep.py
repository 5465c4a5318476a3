"""Builds the agents of deepagents. It is slow to load, so only its own modes import this."""

from collections.abc import Sequence
from typing import Any

from deepagents import CompiledSubAgent, SubAgent, create_deep_agent
from langchain_core.tools import BaseTool

from ..core.errors import InputError
from .cast import Member
from .graph_agents import model_for, tools_for
from .routing import TASK_TOOL
from .wire import Wire


def deep_agent(
    wire: Wire, member: Member, routing: Sequence[BaseTool], subagents: list[Any], **options: Any
) -> Any:
    return create_deep_agent(
        model_for(wire, member),
        _tools(wire, member, routing),
        system_prompt=member.agent.instructions or None,
        subagents=subagents,
        name=member.subagent_type,
        **options,
    )


def declared(
    wire: Wire, member: Member, routing: Sequence[BaseTool], parent: Member, *, forked: bool
) -> SubAgent:
    """A sub-agent that deepagents builds itself. It cannot call `task`."""
    instructions, inherited = member.agent.instructions, parent.agent.instructions
    # A fork's log shows its instructions with the parent's in front, which a fork adds again.
    if forked and f"{instructions}\n\n".startswith(f"{inherited}\n\n"):
        instructions = instructions[len(inherited) + 2 :]
    return SubAgent(
        name=member.subagent_type,
        description=member.as_tool_description,
        system_prompt=instructions,
        model=model_for(wire, member),
        tools=_tools(wire, member, routing),
        mode="fork" if forked else "isolated",
    )


def compiled(member: Member, agent: Any, *, forked: bool) -> CompiledSubAgent:
    """A sub-agent that is given ready-made, which is how it can have sub-agents of its own."""
    return CompiledSubAgent(
        name=member.subagent_type,
        description=member.as_tool_description,
        runnable=agent,
        mode="fork" if forked else "isolated",
    )


def _tools(wire: Wire, member: Member, routing: Sequence[BaseTool]) -> list[BaseTool]:
    """A tool with the name of a built-in one takes its place, so a log's `ls` gives its result."""
    calls = (event for event in wire.script.timeline.events if event.visit.agent == member.name)
    if any(event.call and event.call.call == TASK_TOOL for event in calls):
        raise InputError(
            f"{member.name} calls a tool named '{TASK_TOOL}', which deepagents needs for its own."
        )
    return [*(tool for tool in tools_for(wire, member) if tool.name != TASK_TOOL), *routing]
