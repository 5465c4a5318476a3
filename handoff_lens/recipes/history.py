"""An agent as a tool that is also given the conversation of the agent that calls it.

The SDK's own `as_tool()` runs the sub-agent, and its own `nest_handoff_history` writes the
transcript. This module carries the conversation from one to the other:

1. Before each model call, `is_enabled` puts `_Recorder` in front of the calling agent's hooks.
2. When the model calls the tool, the recorder writes the transcript to a `HistoryNote`.
3. When the tool starts, it takes the note, and `input_builder` puts it before the tool input.
"""

import inspect
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, NoReturn

from agents import (
    Agent,
    AgentBase,
    AgentHookContext,
    AgentHooks,
    FunctionTool,
    ItemHelpers,
    ModelResponse,
    RunContextWrapper,
    Tool,
    TResponseInputItem,
    UserError,
)
from agents.agent_tool_input import (
    StructuredInputSchemaInfo,
    StructuredToolInputBuilder,
    StructuredToolInputBuilderOptions,
    StructuredToolInputResult,
    resolve_agent_tool_input,
)
from agents.tool_context import ToolContext

from ._history_items import latest_results, mapped, relies_on_server, transcript
from ._history_requests import has_request, remember_request, take_request
from ._history_store import HistoryNote

_Items = list[TResponseInputItem]
_Context = RunContextWrapper[Any]
_Invoke = Callable[[ToolContext[Any], str], Awaitable[Any]]

_SERVER_HELD = (
    "A history tool cannot pass on a conversation that the server holds. Run {agent!r} without "
    "previous_response_id, auto_previous_response_id, conversation_id or item references, and "
    "keep the history in a session or the input list; or set include_conversation_history=False."
)
_NOT_RECORDED = (
    "The conversation was not recorded for this call to history tool {tool!r}. The tool must be "
    "called by an Agent in a Runner run. Pass is_enabled to history_tool() rather than setting it "
    "on the tool, and resume only runs that were started with include_conversation_history=True."
)
_NAME_THE_CALLER = (
    " If the tool comes from your own get_all_tools, make it with history_tool(..., caller=self)."
)
_SHARED_CONTEXT = (
    "A history tool cannot tell apart runs of {agent!r} that share one RunContextWrapper. Pass "
    "your own context object to Runner, or a new wrapper for each run."
)


def history_tool(
    agent: Agent[Any],
    tool_name: str | None = None,
    tool_description: str | None = None,
    *,
    include_conversation_history: bool = False,
    caller: Agent[Any] | None = None,
    **as_tool_options: Any,
) -> FunctionTool:
    """Turn `agent` into a tool that can be given its caller's conversation.

    Args:
        agent: The sub-agent. Control returns to the caller when it has answered.
        tool_name: As in `Agent.as_tool`.
        tool_description: As in `Agent.as_tool`.
        include_conversation_history: If true, the sub-agent gets the `<CONVERSATION HISTORY>`
            transcript of a nested handoff, this run's tool calls and results included, and then
            the tool input. If false, this function is exactly `agent.as_tool(...)`.
        caller: The agent that calls the tool. It is needed only if that agent adds the tool in
            its own `get_all_tools`, where the SDK does not ask `is_enabled`.
        **as_tool_options: Any other option of `Agent.as_tool`.

    A run raises `UserError` if the history cannot be had, as when the server holds it.
    """
    if not include_conversation_history:
        return agent.as_tool(tool_name, tool_description, **as_tool_options)
    if caller is not None:
        _listen_to(caller)
    options: dict[str, Any] = {
        **as_tool_options,
        "is_enabled": _RecordWhenEnabled(as_tool_options.get("is_enabled", True)),
        "input_builder": _history_then_input(
            as_tool_options.get("input_builder"), as_tool_options.get("parameters")
        ),
    }
    tool = agent.as_tool(tool_name, tool_description, **options)
    # The SDK's own tool object is kept because it knows how to pause and resume the sub-agent.
    tool.on_invoke_tool = _with_history(tool.on_invoke_tool)
    return tool


@dataclass
class _Call:
    """A running call to a history tool."""

    history: _Items
    refusal: UserError | None = None


# `input_builder` is passed no context, so this is how it learns which call it is building for.
_current_call: ContextVar[_Call] = ContextVar("history_tool_call")


def _with_history(run_sub_agent: _Invoke) -> _Invoke:
    # The SDK reads the annotation: without `ToolContext` it would pass a context with no call.
    async def invoke(context: ToolContext[Any], arguments: str) -> Any:
        note = _note_for(context)
        # An emptied note means that the sub-agent is resuming. It has the history already, and the
        # SDK discards the input that is built for it.
        call = _Call(mapped(note.read(), context.run_config))
        note.erase()
        token = _current_call.set(call)
        try:
            output = await run_sub_agent(context, arguments)
        finally:
            _current_call.reset(token)
        if call.refusal is not None:
            _refuse(str(call.refusal))
        return output

    return invoke


def _note_for(context: ToolContext[Any]) -> HistoryNote:
    agent = context.agent
    note = HistoryNote(context, agent, context.tool_call_id) if isinstance(agent, Agent) else None
    if note is None or not note.exists():
        advice = _NAME_THE_CALLER if _finds_tools(agent) else ""
        _refuse(_NOT_RECORDED.format(tool=context.tool_name) + advice)
    return note


def _refuse(message: str) -> NoReturn:
    error = UserError(message)
    # An enclosing tool would turn the error into text for its model, so it is told to raise too.
    if (enclosing := _current_call.get(None)) is not None:
        enclosing.refusal = error
    raise error


def _history_then_input(
    builder: StructuredToolInputBuilder | None, parameters: type[Any] | None
) -> StructuredToolInputBuilder:
    async def build(options: StructuredToolInputBuilderOptions) -> StructuredToolInputResult:
        schema = StructuredInputSchemaInfo(options.get("summary"), options.get("json_schema"))
        tool_input = await resolve_agent_tool_input(
            params=options["params"],
            # As in `as_tool`, a plain text input is passed bare, with no schema around it.
            schema_info=None if builder is None and parameters is None else schema,
            input_builder=builder,
        )
        if not isinstance(tool_input, str | list):
            return tool_input  # For the SDK to reject in its own words.
        return [*_current_call.get().history, *ItemHelpers.input_to_new_input_list(tool_input)]

    return build


@dataclass(frozen=True)
class _RecordWhenEnabled:
    """The tool's `is_enabled`: the one callback that meets the caller before each model call."""

    is_enabled: bool | Callable[[_Context, AgentBase[Any]], bool | Awaitable[bool]]

    async def __call__(self, context: _Context, agent: AgentBase[Any]) -> bool:
        answer = self.is_enabled(context, agent) if callable(self.is_enabled) else self.is_enabled
        enabled = bool(await answer if inspect.isawaitable(answer) else answer)
        if enabled and isinstance(agent, Agent):
            _listen_to(agent)
        return enabled


def _listen_to(agent: Agent[Any]) -> None:
    if not isinstance(agent.hooks, _Recorder):
        agent.hooks = _Recorder(agent.hooks)


class _Recorder(AgentHooks[Any]):
    """Records the conversation for history tools, and passes every event to the user's hooks."""

    def __init__(self, hooks: AgentHooks[Any] | None) -> None:
        self._hooks = AgentHooks[Any]() if hooks is None else hooks

    def __getattr__(self, name: str) -> Any:
        # Keeps `agent.hooks.anything` readable. Copying looks up names before `_hooks` is set.
        if name == "_hooks" or name.startswith("__"):
            raise AttributeError(name)
        return getattr(self._hooks, name)

    async def on_llm_start(
        self, context: _Context, agent: Agent[Any], system_prompt: str | None, input_items: _Items
    ) -> None:
        await self._hooks.on_llm_start(context, agent, system_prompt, input_items)
        _close_answered_calls(context, agent, input_items)
        remember_request(context, input_items)

    async def on_llm_end(
        self, context: _Context, agent: Agent[Any], response: ModelResponse
    ) -> None:
        await self._hooks.on_llm_end(context, agent, response)
        await _write_notes(context, agent, response)

    async def on_start(self, context: AgentHookContext[Any], agent: Agent[Any]) -> None:
        await self._hooks.on_start(context, agent)

    async def on_end(self, context: AgentHookContext[Any], agent: Agent[Any], output: Any) -> None:
        await self._hooks.on_end(context, agent, output)

    async def on_handoff(self, context: _Context, agent: Agent[Any], source: Agent[Any]) -> None:
        await self._hooks.on_handoff(context, agent=agent, source=source)

    async def on_tool_start(self, context: _Context, agent: Agent[Any], tool: Tool) -> None:
        await self._hooks.on_tool_start(context, agent, tool)

    async def on_tool_end(
        self, context: _Context, agent: Agent[Any], tool: Tool, result: object
    ) -> None:
        await self._hooks.on_tool_end(context, agent, tool, result)


def _close_answered_calls(context: _Context, agent: Agent[Any], request: _Items) -> None:
    for call_id in latest_results(request):
        note = HistoryNote(context, agent, call_id)
        if note.exists():
            note.erase()  # A rejected call never ran, so its history is still there.
            # A run's first request looks the same whoever holds the history. This one does not.
            _require_whole(agent, request)


async def _write_notes(context: _Context, agent: Agent[Any], response: ModelResponse) -> None:
    if not has_request(context):
        return
    request = take_request(context)
    calls = await _history_calls(context, agent, response)
    if not calls:
        return
    if request is None:
        _refuse(_SHARED_CONTEXT.format(agent=agent.name))
    _require_whole(agent, request)
    history = transcript(agent, context.turn_input, request, response.to_input_items())
    for call_id in calls:
        HistoryNote(context, agent, call_id).write(history)


async def _history_calls(
    context: _Context, agent: Agent[Any], response: ModelResponse
) -> list[str]:
    calls = [item for item in response.output if item.type == "function_call"]
    tools = await agent.get_all_tools(context) if calls and _finds_tools(agent) else agent.tools
    names = {
        tool.name
        for tool in tools
        if isinstance(tool, FunctionTool) and isinstance(tool.is_enabled, _RecordWhenEnabled)
    }
    return [call.call_id for call in calls if call.name in names]


def _finds_tools(agent: AgentBase[Any] | None) -> bool:
    """Whether the agent overrides `get_all_tools`, so that `tools` may not list them all."""
    return isinstance(agent, Agent) and type(agent).get_all_tools is not Agent.get_all_tools


def _require_whole(agent: Agent[Any], request: _Items) -> None:
    if relies_on_server(request):
        _refuse(_SERVER_HELD.format(agent=agent.name))
