"""Builds a mode in the OpenAI Agents SDK."""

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

from ..core.dialects import Json
from ..modes import wiring
from ..modes.custom import run_filter
from ..recipes import history_tool, recording_as
from ..scenario import Tool, Turn
from ..window import newest_within
from .cast import Member
from .sdk_output import StructuredOutput
from .sdk_shortening import summarising, trimming
from .wire import API_KEY, BASE_URL, Play, Wire

# The script ends every run by itself, so the SDK's default of 10 would only cut long ones short.
_MAX_TURNS = 1_000_000


class _HandoffInput(BaseModel, title="Query"):
    # The title is sent with the tool, so it is that of the class in the mode's snippet.
    query: str


def build(wire: Wire) -> Play:
    script, routing = wire.script, wire.script.routing
    agents = {name: _agent(wire, member) for name, member in script.cast.items()}
    for name, member in script.cast.items():
        for target in member.delegates:
            how, tool = script.mode.wiring_for(target), routing.delegate_tool(name, target)
            about = script.cast[target].as_tool_description
            if routing.is_way_back(name, target):
                agents[name].handoffs.append(_handoff(wire, agents[target], tool, wiring.Handoff()))
            elif isinstance(how, wiring.Handoff):
                agents[name].handoffs.append(_handoff(wire, agents[target], tool, how))
            elif isinstance(how, wiring.AgentTool):
                agents[name].tools.append(_as_tool(agents[target], tool, about, how))
        for target, tool in routing.handbacks(name).items():
            agents[name].handoffs.append(_handoff(wire, agents[target], tool, wiring.Handoff()))
    return partial(_play, wire, agents)


def _handoff(wire: Wire, agent: Agent, tool: str, how: wiring.Handoff) -> Handoff:
    # Nesting has been on by default in some releases and off in others, so it is always stated.
    stated = partial(handoff, agent, tool_name_override=tool, nest_handoff_history=how.nested)
    if how.query_argument:
        return stated(
            input_type=_HandoffInput, on_handoff=lambda _, __: None, input_filter=_only_the_query
        )
    match how.keep:
        case "words":
            return stated(input_filter=remove_all_tools)
        case wiring.Window(budget):
            return stated(input_filter=partial(_newest, budget=budget))
        case wiring.Summary():
            return stated(input_filter=summarising(_model(wire, agent.name, summarises=True)))
        case wiring.UserFilter():
            return stated(input_filter=partial(run_filter, how.keep))
    return stated()


def _as_tool(agent: Agent, tool: str, description: str, how: wiring.AgentTool) -> FunctionTool:
    return history_tool(
        agent,
        tool,
        description,
        include_conversation_history=how.history,
        max_turns=_MAX_TURNS,
        # By default a sub-agent's failure becomes a tool result, and nobody hears of it.
        failure_error_function=None,
    )


def _only_the_query(data: HandoffInputData) -> HandoffInputData:
    call = next(item for item in data.new_items if isinstance(item, HandoffCallItem))
    query = _HandoffInput.model_validate_json(call.raw_item.arguments).query
    history = ({"role": "user", "content": query},)
    return data.clone(input_history=history, pre_handoff_items=(), input_items=())


def _newest(data: HandoffInputData, budget: int) -> HandoffInputData:
    history = data.input_history
    earlier = ItemHelpers.input_to_new_input_list(history) if isinstance(history, str) else history
    recent = [item.to_input_item() for item in (*data.pre_handoff_items, *data.new_items)]
    kept = newest_within([*earlier, *recent], budget)
    return data.clone(input_history=tuple(kept), pre_handoff_items=(), input_items=())


async def _play(wire: Wire, agents: dict[str, Agent]) -> None:
    scenario = wire.script.timeline.scenario
    config = RunConfig(
        tracing_disabled=True,
        # Without a group, each sub-agent run sends a random prompt_cache_key.
        group_id="replay",
        tool_execution=ToolExecutionConfig(max_function_tool_concurrency=1),
        call_model_input_filter=trimming(dict.fromkeys(agents, wire.script.mode.wiring.keep)),
    )
    greeting: list[Any] = [{"role": "assistant", "content": scenario.greeting}]
    history = greeting if scenario.greeting else []
    run = partial(Runner.run, run_config=config, max_turns=_MAX_TURNS)
    session = SQLiteSession("replay")
    try:
        await session.add_items(history)
        for number, turn in enumerate(scenario.turns, 1):
            agent, asked = agents[wire.script.start_turn(number)], _user_input(turn)
            if scenario.history == "session":
                await run(agent, asked, session=session)
            else:
                # Without a session, an app's client knows only which calls belong to one run.
                with recording_as(conversation=f"turn {number}"):
                    result = await run(agent, history + ItemHelpers.input_to_new_input_list(asked))
                history = result.to_input_list()
    finally:
        session.close()


def _agent(wire: Wire, member: Member) -> Agent:
    schema = member.agent.output_schema
    return Agent(
        name=member.name,
        instructions=member.agent.instructions or None,
        handoff_description=member.agent.description or None,
        model=_model(wire, member.name),
        tools=[_tool(wire, tool) for tool in member.tools],
        output_type=StructuredOutput(schema) if schema else None,
    )


def _model(wire: Wire, agent: str, *, summarises: bool = False) -> Model:
    http = httpx2.AsyncClient(
        transport=wire.transport(agent, summarises=summarises), trust_env=False
    )
    client = AsyncOpenAI(api_key=API_KEY, base_url=BASE_URL, http_client=http, max_retries=0)
    kind = OpenAIChatCompletionsModel if wire.settings.api == "chat" else OpenAIResponsesModel
    return kind(
        wire.settings.model_of(agent), wire.protected(client, None if summarises else agent)
    )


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
