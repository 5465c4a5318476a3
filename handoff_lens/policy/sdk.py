"""A policy as a `call_model_input_filter` of the OpenAI Agents SDK.

The SDK does not tell a filter of a run's `previous_response_id` or `conversation_id`. Only
`Policy.protect` can refuse those on a first request.
"""

import inspect
from collections.abc import Awaitable, Sequence
from typing import Any, cast

from agents import Agent, Handoff, HostedMCPTool, RunContextWrapper
from agents.run_config import CallModelData, CallModelInputFilter, ModelInputData

from ..core.dialects import is_held_on_server
from ..core.texts import other_texts_in
from .applying import edited, kept
from .errors import HELD_ON_SERVER, PolicyError
from .rules import Rules, finds_examples
from .secrets import Secrets


def filter_input(
    rules: Rules, data: CallModelData[Any]
) -> ModelInputData | Awaitable[ModelInputData]:
    """Only an agent whose tools or prompt must be fetched makes this asynchronous."""
    agent = data.agent
    if rules == Rules():
        return ModelInputData(list(data.model_data.input), data.model_data.instructions)
    has_more_tools = agent.mcp_servers or type(agent).get_all_tools is not Agent.get_all_tools
    if (has_more_tools or callable(agent.prompt)) and (rules.tools or rules.must_not_see):
        return _filter_fetching(rules, data)
    return _filtered(rules, data, agent.tools, agent.prompt)


def after(first: CallModelInputFilter, then: CallModelInputFilter) -> CallModelInputFilter:
    async def both(data: CallModelData[Any]) -> ModelInputData:
        for step in (first, then):
            result = step(data)
            given = await result if inspect.isawaitable(result) else result
            data = CallModelData(given, data.agent, data.context)
        return data.model_data

    return both


async def _filter_fetching(rules: Rules, data: CallModelData[Any]) -> ModelInputData:
    context = RunContextWrapper(data.context)
    tools = await data.agent.get_all_tools(context)
    return _filtered(rules, data, tools, await data.agent.get_prompt(context))


def _filtered(
    rules: Rules, data: CallModelData[Any], tools: Sequence[Any], prompt: Any
) -> ModelInputData:
    agent, given = data.agent, data.model_data
    settings = agent.model_settings
    if is_held_on_server(settings.extra_args) or is_held_on_server(settings.extra_body):
        raise PolicyError(HELD_ON_SERVER)
    own = {tool.name for tool in tools}
    own |= {each.tool_config["server_label"] for each in tools if isinstance(each, HostedMCPTool)}
    own |= {each.tool_name for each in agent.handoffs if isinstance(each, Handoff)}
    system = {"role": "system", "content": given.instructions}
    draft = edited(rules, agent.name, [system, *cast(Any, given.input)], own)
    if rules.must_not_see:
        _refuse_out_of_reach(draft.secrets, agent, tools, prompt)
    system, *items = kept(draft.messages())
    return ModelInputData(cast(Any, items), system["content"])


def _refuse_out_of_reach(
    secrets: Secrets, agent: Agent[Any], tools: Sequence[Any], prompt: Any
) -> None:
    """A filter can read these parts of a request, but cannot change them."""
    settings = agent.model_settings
    keys = ("description", "params_json_schema", "tool_description", "handoff_description")
    defined = [getattr(each, key, None) for each in (*tools, *agent.handoffs) for key in keys]
    parts = {
        "prompt variables": {"prompt": prompt},
        "model settings": {"metadata": settings.metadata, "extra_body": settings.extra_body},
        "tool definitions": {"tools": defined},
    }
    for where, part in parts.items():
        broken = [hit.rule for text in other_texts_in(part) for hit in secrets.find(text)]
        if "tools" in part:
            broken = [rule for rule in broken if not finds_examples(rule)]
        if broken:
            raise PolicyError(
                f"The {where} of {agent.name} hold a forbidden value, which an input filter "
                "cannot change. Use policy.protect(client)."
            )
