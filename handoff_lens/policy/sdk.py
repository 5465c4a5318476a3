"""A policy as a `call_model_input_filter` of the OpenAI Agents SDK."""

import inspect
from collections.abc import Awaitable, Iterable
from typing import Any, cast

from agents import Agent, Handoff, RunContextWrapper
from agents.run_config import CallModelData, CallModelInputFilter, ModelInputData

from .applying import apply_rules
from .errors import PolicyError
from .history import HELD_ON_SERVER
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
    named = {key for extra in extras if isinstance(extra, dict) for key in extra if extra[key]}
    if rules != Rules() and named & {"previous_response_id", "conversation"}:
        raise PolicyError(HELD_ON_SERVER)
    own = {tool.name for tool in tools}
    own |= {each.tool_name for each in agent.handoffs if isinstance(each, Handoff)}
    applied = apply_rules(rules, agent.name, cast(Any, given.input), own, given.instructions)
    return ModelInputData(cast(Any, applied.kept), applied.instructions)
