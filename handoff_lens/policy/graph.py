"""A policy on LangChain's messages, and as a hook for `create_supervisor`.

A hook sees neither the model's settings, such as `conversation`, nor the supervisor's prompt. Only
`Policy.protect` covers those.
"""

import inspect
from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import Any

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
    convert_to_messages,
)
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langgraph.graph import add_messages
from langgraph.runtime import Runtime, get_runtime

from ..core.dialects import Json
from ..core.messages import read_message
from .applying import edited
from .draft import Draft
from .names import plain_name
from .rules import Rules

_ROLES = {
    AIMessage: "assistant",
    HumanMessage: "user",
    SystemMessage: "system",
    ToolMessage: "tool",
}
# The provider's own copies of a reply's calls, which would be sent in place of those that went.
_COPIES = ("tool_calls", "function_call", "parsed")
_KEPT_APART = ("reasoning", "tool_outputs", "__openai_function_call_ids__")


def pre_model_hook(rules: Rules, agent: str, first: Any) -> Runnable[Any, Any]:
    """`first` is a hook that the user already has, or None."""

    def finish(state: Any, update: Any) -> dict[str, Any]:
        stored = state["messages"] if isinstance(state, dict) else state.messages
        update = dict(update or {})
        given = update.get("llm_input_messages") or add_messages(stored, update.get("messages", []))
        messages = convert_to_messages(given)  # type: ignore[arg-type, unused-ignore]
        # A hook is not told the tools, but each reply has the name of the agent that made it.
        replies = [each for each in stored if isinstance(each, AIMessage)]
        mine = [each for each in replies if plain_name(each.name or "") == plain_name(agent)]
        parts = (part for each in mine for part in read_message(_as_item(each)).tool_parts)
        own = {part.name for part in parts if part.kind == "call"}
        if rules != Rules():
            messages, _ = filtered(rules, agent, messages, own or None)
            messages = list(map(_without_response_id, messages))
        return {**update, "llm_input_messages": messages}

    theirs = first if first is None or isinstance(first, Runnable) else _as_runnable(first)

    def hook(state: Any) -> dict[str, Any]:
        return finish(state, theirs and theirs.invoke(state))

    async def async_hook(state: Any) -> dict[str, Any]:
        return finish(state, theirs and await theirs.ainvoke(state))

    return RunnableLambda(hook, async_hook)


def _without_response_id(message: BaseMessage) -> BaseMessage:
    """A hook cannot see whether the model has `use_previous_response_id`, so it cannot refuse it.

    With no id to continue from, such a model sends the filtered messages like any other.
    """
    if "id" not in message.response_metadata:
        return message
    metadata = {key: value for key, value in message.response_metadata.items() if key != "id"}
    return message.model_copy(update={"response_metadata": metadata})


def _as_runnable(hook: Callable[..., Any]) -> Runnable[Any, Any]:
    """LangGraph gives a node these arguments if it names them, so the user's hook gets them too."""
    named = inspect.signature(hook).parameters

    def call(state: Any, config: RunnableConfig) -> Any:
        runtime: Runtime[Any] = get_runtime()
        offered: dict[str, Any] = {"config": config, "runtime": runtime}
        offered |= {"store": runtime.store, "writer": runtime.stream_writer}
        return hook(state, **{name: value for name, value in offered.items() if name in named})

    async def async_call(state: Any, config: RunnableConfig) -> Any:
        return await call(state, config)

    return RunnableLambda(async_call if inspect.iscoroutinefunction(hook) else call)


def filtered(
    rules: Rules, agent: str, messages: Sequence[BaseMessage], own: Collection[str] | None
) -> tuple[list[BaseMessage], Draft]:
    """The messages as the agent may see them, and the draft that they came from."""
    before = list(map(_as_item, messages))
    draft = edited(rules, agent, before, own)
    kept = [
        message if new == old else _with_item(_as_sent(message), new)
        for message, old, new in zip(messages, before, draft.messages(), strict=True)
        if new is not None
    ]
    return kept, draft


def _as_sent(message: BaseMessage) -> BaseMessage:
    """A reply of ChatOpenAI with `output_version="v0"` as standard blocks, which hold all of it."""
    extras = message.additional_kwargs
    if isinstance(message.content, str) or not any(key in extras for key in _KEPT_APART):
        return message
    metadata = {**message.response_metadata, "model_provider": "openai"}
    update = {
        "content": message.model_copy(update={"response_metadata": metadata}).content_blocks,
        "additional_kwargs": {key: each for key, each in extras.items() if key not in _KEPT_APART},
        "response_metadata": {**metadata, "output_version": "v1"},
        "id": metadata.get("id", message.id),
    }
    return message.model_copy(update=update)


def _as_item(message: BaseMessage) -> Json:
    message = _as_sent(message)
    role = _role_of(type(message)) or getattr(message, "role", message.type)
    item: Json = {"role": role, "content": message.content}
    if message.name:
        item["name"] = message.name
    if extras := message.additional_kwargs:
        item["additional_kwargs"] = {k: each for k, each in extras.items() if k not in _COPIES}
    if role == "tool":
        item["tool_call_id"] = getattr(message, "tool_call_id", None)
    elif isinstance(message, AIMessage) and (message.tool_calls or message.invalid_tool_calls):
        item["tool_calls"] = [*message.tool_calls, *message.invalid_tool_calls]
    elif "function_call" in extras:
        item["function_call"] = extras["function_call"]
    return item


@cache
def _role_of(kind: type) -> str | None:
    return next((role for base, role in _ROLES.items() if issubclass(kind, base)), None)


def _with_item(message: BaseMessage, item: Json) -> BaseMessage:
    update: dict[str, Any] = {"content": item.get("content") or "", "name": item.get("name")}
    older = {"function_call": item["function_call"]} if "function_call" in item else {}
    update["additional_kwargs"] = {**item.get("additional_kwargs", {}), **older}
    if isinstance(message, AIMessage):
        calls = item.get("tool_calls", [])
        update["tool_calls"] = [call for call in calls if isinstance(call["args"], dict)]
        update["invalid_tool_calls"] = [call for call in calls if call not in update["tool_calls"]]
    return message.model_copy(update=update)
