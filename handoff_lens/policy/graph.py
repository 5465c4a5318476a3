"""A policy as middleware for `create_agent`, and as a hook for `create_supervisor`."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
    convert_to_messages,
)
from langchain_core.runnables import Runnable, RunnableLambda
from langgraph.graph import add_messages

from .applying import apply_rules, plain_name
from .errors import PolicyError
from .history import HELD_ON_SERVER
from .items import Item
from .rules import Rules

_ROLES = {
    AIMessage: "assistant",
    HumanMessage: "user",
    SystemMessage: "system",
    ToolMessage: "tool",
}
_SERVER_KEYS = ("use_previous_response_id", "previous_response_id", "conversation")


class PolicyMiddleware(AgentMiddleware[Any, Any]):
    """Gives the model a filtered copy of the messages. The agent's state is not touched."""

    def __init__(self, rules: Rules, agent: str) -> None:
        self._rules, self._agent = rules, agent

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse]
    ) -> ModelResponse:
        return handler(self._filtered(request))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse]],
    ) -> ModelResponse:
        return await handler(self._filtered(request))

    def _filtered(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        if self._rules == Rules():
            return request
        _refuse_server_history(request)
        own = {_tool_name(tool) for tool in request.tools}
        system = [request.system_message] if request.system_message else []
        kept: list[Any] = filtered(self._rules, self._agent, [*system, *request.messages], own)
        if system:
            return request.override(system_message=kept[0], messages=kept[1:])
        return request.override(messages=kept)


def pre_model_hook(rules: Rules, agent: str, first: Any) -> Runnable[Any, Any]:
    """`first` is a hook that the user already has, or None."""

    def finish(state: Any, update: Any) -> dict[str, Any]:
        stored = state["messages"] if isinstance(state, dict) else state.messages
        update = dict(update or {})
        given = update.get("llm_input_messages") or add_messages(stored, update.get("messages", []))
        messages = convert_to_messages(given)  # type: ignore[arg-type, unused-ignore]
        # A hook is not told the tools, but each reply has the name of the agent that made it.
        replies = [each for each in stored if isinstance(each, AIMessage) and each.tool_calls]
        mine = [each for each in replies if plain_name(each.name or "") == plain_name(agent)]
        own = {call["name"] for reply in mine for call in reply.tool_calls}
        return {**update, "llm_input_messages": filtered(rules, agent, messages, own or None)}

    theirs = first if first is None or isinstance(first, Runnable) else RunnableLambda(first)

    def hook(state: Any) -> dict[str, Any]:
        return finish(state, theirs and theirs.invoke(state))

    async def async_hook(state: Any) -> dict[str, Any]:
        return finish(state, theirs and await theirs.ainvoke(state))

    return RunnableLambda(hook, async_hook)


def filtered(
    rules: Rules, agent: str, messages: Sequence[BaseMessage], own: Collection[str] | None
) -> list[BaseMessage]:
    before = list(map(_as_item, messages))
    after = apply_rules(rules, agent, before, own).messages
    return [
        message if new == old else _with_item(message, new)
        for message, old, new in zip(messages, before, after, strict=True)
        if new is not None
    ]


def _as_item(message: BaseMessage) -> Item:
    roles = (role for kind, role in _ROLES.items() if isinstance(message, kind))
    role = next(roles, getattr(message, "role", message.type))
    item: Item = {"role": role, "content": message.content, "name": message.name}
    if isinstance(message, ToolMessage):
        item["tool_call_id"] = message.tool_call_id
    if isinstance(message, AIMessage) and (message.tool_calls or message.invalid_tool_calls):
        item["tool_calls"] = [*message.tool_calls, *message.invalid_tool_calls]
    return item


def _with_item(message: BaseMessage, item: Item) -> BaseMessage:
    update: dict[str, Any] = {"content": item.get("content") or ""}
    if isinstance(message, AIMessage):
        calls = item.get("tool_calls", [])
        update["tool_calls"] = [call for call in calls if isinstance(call["args"], dict)]
        update["invalid_tool_calls"] = [call for call in calls if call not in update["tool_calls"]]
        # The provider's own copies of the calls would be sent in place of those that went.
        extras = message.additional_kwargs.items()
        update["additional_kwargs"] = {k: v for k, v in extras if k not in ("tool_calls", "parsed")}
    return message.model_copy(update=update)


def _tool_name(tool: Any) -> str:
    if isinstance(tool, dict):
        return str(tool.get("function", tool).get("name") or tool.get("type"))
    return str(tool.name)


def _refuse_server_history(request: ModelRequest[Any]) -> None:
    model = request.model
    settings = {**getattr(model, "model_kwargs", {}), **request.model_settings}
    if any(settings.get(key) or getattr(model, key, None) for key in _SERVER_KEYS):
        raise PolicyError(HELD_ON_SERVER)
