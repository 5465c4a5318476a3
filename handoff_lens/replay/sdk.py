"""The modes of the OpenAI Agents SDK."""

from collections.abc import Callable
from functools import partial
from typing import Any

import httpx2
from agents import (
    Agent,
    FunctionTool,
    Handoff,
    HandoffCallItem,
    HandoffInputData,
    ItemHelpers,
    Model,
    OpenAIChatCompletionsModel,
    OpenAIResponsesModel,
    RunConfig,
    Runner,
    SQLiteSession,
    ToolExecutionConfig,
    handoff,
)
from agents.extensions.handoff_filters import remove_all_tools
from agents.tool_context import ToolContext
from openai import AsyncOpenAI
from pydantic import BaseModel

from ..recipes import history_tool
from ..request import Json
from ..scenario import Tool, Turn
from ..window import newest_within
from .cast import Member
from .wire import API_KEY, BASE_URL, Wire

# The script ends every run by itself, so the SDK's default of 10 would only cut long ones short.
_MAX_TURNS = 1_000_000


# Nesting has been on by default in some releases and off in others, so it is always stated.
_handoff = partial(handoff, nest_handoff_history=False)


class Query(BaseModel):
    query: str


async def full_handoff(wire: Wire) -> None:
    await _play_handoffs(wire, _handoff)


async def nested_handoff(wire: Wire) -> None:
    await _play_handoffs(wire, partial(handoff, nest_handoff_history=True))


async def handoff_without_tools(wire: Wire) -> None:
    await _play_handoffs(wire, partial(_handoff, input_filter=remove_all_tools))


async def query_handoff(wire: Wire) -> None:
    await _play_handoffs(wire, _hand_over_query)


async def window(wire: Wire) -> None:
    keep = partial(_newest, budget=wire.script.mode.budget or 0)
    await _play_handoffs(wire, partial(_handoff, input_filter=keep))


async def custom_filter(wire: Wire) -> None:
    await _play_handoffs(wire, partial(_handoff, input_filter=wire.script.mode.function))


async def plain_tool(wire: Wire) -> None:
    await _play_tools(wire, Agent.as_tool)


async def tool_with_history(wire: Wire) -> None:
    await _play_tools(wire, partial(history_tool, include_conversation_history=True))


def _hand_over_query(agent: Agent, tool_name_override: str) -> Handoff:
    return _handoff(
        agent,
        tool_name_override=tool_name_override,
        input_type=Query,
        on_handoff=lambda context, query: None,
        input_filter=_only_the_query,
    )


def _only_the_query(data: HandoffInputData) -> HandoffInputData:
    call = next(item for item in data.new_items if isinstance(item, HandoffCallItem))
    query = Query.model_validate_json(call.raw_item.arguments).query
    history = ({"role": "user", "content": query},)
    return data.clone(input_history=history, pre_handoff_items=(), input_items=())


def _newest(data: HandoffInputData, budget: int) -> HandoffInputData:
    history = data.input_history
    earlier = ItemHelpers.input_to_new_input_list(history) if isinstance(history, str) else history
    recent = [item.to_input_item() for item in (*data.pre_handoff_items, *data.new_items)]
    kept = newest_within([*earlier, *recent], budget)
    return data.clone(input_history=tuple(kept), pre_handoff_items=(), input_items=())


async def _play_handoffs(wire: Wire, connect: Callable[..., Handoff]) -> None:
    script, agents = wire.script, _agents(wire)
    for name, member in script.cast.items():
        for target in member.delegates:
            tool = script.delegate_tool(target)
            agents[name].handoffs.append(connect(agents[target], tool_name_override=tool))
        for target, tool in script.handbacks(name).items():
            agents[name].handoffs.append(_handoff(agents[target], tool_name_override=tool))
    await _play(wire, agents)


async def _play_tools(wire: Wire, connect: Callable[..., FunctionTool]) -> None:
    script, agents = wire.script, _agents(wire)
    for name, member in script.cast.items():
        agents[name].tools += [
            connect(
                agents[target],
                script.delegate_tool(target),
                script.cast[target].as_tool_description,
                max_turns=_MAX_TURNS,
                # By default a sub-agent's failure becomes a tool result, and nobody hears of it.
                failure_error_function=None,
            )
            for target in member.delegates
        ]
    await _play(wire, agents)


async def _play(wire: Wire, agents: dict[str, Agent]) -> None:
    scenario = wire.script.timeline.scenario
    config = RunConfig(
        tracing_disabled=True,
        # Without a group, each sub-agent run sends a random prompt_cache_key.
        group_id="replay",
        tool_execution=ToolExecutionConfig(max_function_tool_concurrency=1),
    )
    session = SQLiteSession("replay")
    try:
        if scenario.greeting:
            await session.add_items([{"role": "assistant", "content": scenario.greeting}])
        for number, turn in enumerate(scenario.turns, 1):
            agent = agents[wire.script.start_turn(number)]
            await Runner.run(
                agent, _user_input(turn), session=session, run_config=config, max_turns=_MAX_TURNS
            )
    finally:
        session.close()


def _agents(wire: Wire) -> dict[str, Agent]:
    return {name: _agent(wire, member) for name, member in wire.script.cast.items()}


def _agent(wire: Wire, member: Member) -> Agent:
    return Agent(
        name=member.name,
        instructions=member.agent.instructions or None,
        handoff_description=member.agent.description or None,
        model=_model(wire, member.name),
        tools=[_tool(wire, tool) for tool in member.tools],
    )


def _model(wire: Wire, agent: str) -> Model:
    http = httpx2.AsyncClient(transport=wire.transport(agent), trust_env=False)
    client = AsyncOpenAI(api_key=API_KEY, base_url=BASE_URL, http_client=http, max_retries=0)
    kind = OpenAIChatCompletionsModel if wire.settings.api == "chat" else OpenAIResponsesModel
    return kind(wire.settings.model, client)


def _tool(wire: Wire, tool: Tool) -> FunctionTool:
    async def invoke(context: ToolContext[Any], arguments: str) -> str:
        return wire.script.results[context.tool_call_id]

    # Strict mode would rewrite the scenario's schema, and refuses many.
    return FunctionTool(
        tool.name, tool.description, tool.parameters or {}, invoke, strict_json_schema=False
    )


def _user_input(turn: Turn) -> Any:
    if isinstance(turn.user, str):
        return turn.user
    content: list[Json] = [
        {"type": "input_image", "image_url": part.image, "detail": "auto"}
        if part.image
        else {"type": "input_text", "text": part.text}
        for part in turn.user
    ]
    return [{"role": "user", "content": content}]
