"""A policy as a `call_model_input_filter` of the OpenAI Agents SDK."""

import inspect
from collections.abc import Awaitable, Iterable
from typing import Any, cast

from agents import Agent, Handoff, RunContextWrapper
from agents.run_config import CallModelData, CallModelInputFilter, ModelInputData

from ..core.dialects import is_held_on_server
from .applying import apply_rules, kept
from .errors import HELD_ON_SERVER, PolicyError
from .rules import Rules


def filter_input(
    rules: Rules, data: CallModelData[Any]
) -> ModelInputData | Awaitable[ModelInputData]:
    """Only an agent whose tools must be fetched, as from an MCP server, makes this asynchronous."""
    agent = data.agent
    if rules.tools and (agent.mcp_servers or type(agent).get_all_tools is not Agent.get_all_tools):
        return _filter_fetching(rules, data)
    return _filtered(rules, data, agent.tools)


def after(first: CallModelInputFilter, then: CallModelInputFilter) -> CallModelInputFilter:
    async def both(data: CallModelData[Any]) -> ModelInputData:
        for step in (first, then):
            result = step(data)
            given = await result if inspect.isawaitable(result) else result
            data = CallModelData(given, data.agent, data.context)
        return data.model_data

    return both


async def _filter_fetching(rules: Rules, data: CallModelData[Any]) -> ModelInputData:
    tools = await data.agent.get_all_tools(RunContextWrapper(data.context))
    return _filtered(rules, data, tools)


def _filtered(rules: Rules, data: CallModelData[Any], tools: Iterable[Any]) -> ModelInputData:
    agent, given = data.agent, data.model_data
    extras = (agent.model_settings.extra_args, agent.model_settings.extra_body)
    if rules != Rules() and any(map(is_held_on_server, extras)):
        raise PolicyError(HELD_ON_SERVER)
    own = {tool.name for tool in tools}
    own |= {each.tool_name for each in agent.handoffs if isinstance(each, Handoff)}
    system = {"role": "system", "content": given.instructions}
    system, *items = kept(apply_rules(rules, agent.name, [system, *cast(Any, given.input)], own))
    return ModelInputData(cast(Any, items), system["content"])
