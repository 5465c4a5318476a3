"""`create_supervisor` with query handoffs, and the settings that a tool cannot reach."""

import math
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, cast

from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langchain_core.tools import BaseTool
from langgraph.channels import BaseChannel, BinaryOperatorAggregate
from langgraph.errors import ParentCommand
from langgraph.graph import StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.pregel import Pregel
from langgraph_supervisor import create_handoff_tool, create_supervisor

from .query import QueryHandoffTool, create_query_handoff_tool, is_query_handoff, state_fields

_Tool = BaseTool | Callable[..., Any]
_Channels = Mapping[str, BaseChannel[Any, Any, Any]]


def create_query_supervisor(
    agents: list[Pregel[Any, Any, Any, Any]],
    *,
    tools: Sequence[_Tool] | ToolNode | None = None,
    add_handoff_messages: bool | None = None,
    handoff_tool_prefix: str | None = None,
    **options: Any,
) -> StateGraph[Any, Any, Any, Any]:
    """Call `create_supervisor` with a query handoff for each agent that has no handoff tool.

    The supervisor and its workers also write back only the state that they changed. Otherwise
    `operator.add` fields double, and parallel workers collide on every field that they share.

    Args:
        agents: The workers.
        tools: The supervisor's tools. A `ToolNode` is used as it is, so it must hold every handoff.
        add_handoff_messages: Whether handoffs and hand-backs stay in the history. By default they
            do, unless every query handoff in `tools` says otherwise.
        handoff_tool_prefix: Replaces `transfer_to_` in the names of the tools made here.
        **options: `model` and the other arguments of `create_supervisor`.
    """
    given = list(tools.tools_by_name.values() if isinstance(tools, ToolNode) else tools or ())
    keep = _keeps_messages(given) if add_handoff_messages is None else add_handoff_messages
    wanted = given if add_handoff_messages is None else [_with_messages(t, keep) for t in given]
    unserved = [a.name for a in agents if a.name and not _has_handoff(a.name, given)]
    wanted = [*wanted, *(_handoff(name, handoff_tool_prefix, keep) for name in unserved)]
    if isinstance(tools, ToolNode) and wanted != given:
        raise ValueError(
            "A ToolNode cannot be changed. Give it a handoff tool for every agent, "
            "and set add_handoff_messages on those tools."
        )
    builder = create_supervisor(
        agents,
        tools=tools if isinstance(tools, ToolNode) else wanted,
        add_handoff_messages=keep,
        **options,
    )
    for name, node in builder.nodes.items():
        node.runnable = _changes_only(
            name, cast(Runnable[Any, Any], node.runnable), builder.channels
        )
    return builder


def _keeps_messages(tools: Sequence[_Tool]) -> bool:
    choices = [tool.add_handoff_messages for tool in tools if isinstance(tool, QueryHandoffTool)]
    return any(choices) or not choices


def _with_messages(tool: _Tool, keep: bool) -> _Tool:
    if isinstance(tool, QueryHandoffTool) and tool.add_handoff_messages != keep:
        return tool.model_copy(update={"add_handoff_messages": keep})
    return tool


def _has_handoff(agent_name: str, tools: Sequence[_Tool]) -> bool:
    mark = create_handoff_tool(agent_name=agent_name).metadata or {}
    return any(mark.items() <= (t.metadata or {}).items() for t in tools if isinstance(t, BaseTool))


def _handoff(agent_name: str, prefix: str | None, keep: bool) -> BaseTool:
    name = create_handoff_tool(agent_name=agent_name).name
    if prefix is not None:
        name = prefix + name.removeprefix("transfer_to_")
    return create_query_handoff_tool(agent_name=agent_name, name=name, add_handoff_messages=keep)


def _changes_only(name: str, node: Runnable[Any, Any], channels: _Channels) -> Runnable[Any, Any]:
    """A graph run as a node returns its whole state, which the parent takes for new writes."""

    def run(state: Any, config: RunnableConfig) -> dict[str, Any]:
        try:
            return _changes(state, node.invoke(state, config), channels)
        except ParentCommand as leaving:
            _trim_handoff(leaving, state, channels)
            raise

    async def arun(state: Any, config: RunnableConfig) -> dict[str, Any]:
        try:
            return _changes(state, await node.ainvoke(state, config), channels)
        except ParentCommand as leaving:
            _trim_handoff(leaving, state, channels)
            raise

    return RunnableLambda(run, afunc=arun, name=name)


def _trim_handoff(leaving: ParentCommand, state: Any, channels: _Channels) -> None:
    # Another tool's update may hold increments already, so it is left alone.
    command = leaving.args[0]
    if is_query_handoff(command) and command.update:
        leaving.args = (replace(command, update=_changes(state, command.update, channels)),)


def _changes(state: Any, output: Mapping[str, Any], channels: _Channels) -> dict[str, Any]:
    before = state_fields(state)
    changes = {}
    for key, value in output.items():
        # Messages merge by id, so it does no harm to write one again.
        if key == "messages" or key not in before:
            changes[key] = value
        elif not _same(before[key], value):
            changes[key] = _write_for(channels.get(key), before[key], value)
    return changes


def _write_for(channel: object, old: Any, new: Any) -> Any:
    """What was added, if the field's reducer turns that into `new`. Otherwise `new` itself."""
    if not isinstance(channel, BinaryOperatorAggregate) or (added := _added(old, new)) is None:
        return new
    # A copy, because a reducer may extend its first argument in place.
    reduced = channel.operator(copy(old), added)
    matches = math.isclose(reduced, new) if isinstance(new, float) else _same(reduced, new)
    return added if matches else new


def _added(old: Any, new: Any) -> Any:
    if isinstance(old, int | float) and isinstance(new, int | float) and not isinstance(new, bool):
        return new - old
    if isinstance(new, list | tuple | str) and type(old) is type(new):
        return new[len(old) :]
    return None


def _same(one: Any, other: Any) -> bool:
    # Arrays and data frames compare element by element, and the result has no truth value.
    return one is other or (one == other) is True
