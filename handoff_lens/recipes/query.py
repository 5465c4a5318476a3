"""A handoff tool for `create_supervisor` that sends the worker a query and no history."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, RemoveMessage, ToolMessage
from langchain_core.tools import BaseTool, StructuredTool
from langgraph.graph import START
from langgraph.prebuilt import ToolRuntime
from langgraph.types import Command, Send
from langgraph_supervisor import create_handoff_tool

logger = logging.getLogger(__name__)

# Keys that belong to the supervisor's own loop. `llm_input_messages` is a copy of the history.
_LOOP_KEYS = {"messages", "llm_input_messages", "remaining_steps", "is_last_step"}


class QueryHandoffTool(StructuredTool):
    """What `create_query_handoff_tool` returns. The type tells it from other handoff tools."""

    agent_name: str
    add_handoff_messages: bool


def create_query_handoff_tool(
    *,
    agent_name: str,
    name: str | None = None,
    description: str | None = None,
    add_handoff_messages: bool = True,
) -> BaseTool:
    """Create a handoff tool whose worker receives one `HumanMessage`: the model's `query`.

    Pass one for each worker to `create_supervisor(tools=[...])`. The supervisor keeps its whole
    history, and state fields other than `messages` reach the worker as usual.

    Args:
        agent_name: The worker to hand off to.
        name: The tool's name. Defaults to `transfer_to_<agent_name>`.
        description: What the model is told about the tool.
        add_handoff_messages: Whether the call and its result stay in the supervisor's history.
    """
    stock = create_handoff_tool(agent_name=agent_name, name=name, description=description)
    return QueryHandoffTool(
        name=stock.name,
        description=stock.description,
        # Without this, `create_supervisor` adds its own tool, which sends the full history.
        metadata=stock.metadata,
        args_schema=_query_schema(agent_name),
        func=_hand_off,
        # Keeps the supervisor's model from running while a handoff waits for its batch.
        return_direct=True,
        agent_name=agent_name,
        add_handoff_messages=add_handoff_messages,
    )


def _query_schema(agent_name: str) -> dict[str, Any]:
    # Plain JSON Schema is not validated. A validation error would end the supervisor's turn,
    # as `return_direct` does for any result, so `_answer` checks the query instead.
    description = f"The complete task for '{agent_name}', which sees nothing else."
    return {
        "type": "object",
        "properties": {"query": {"type": "string", "description": description}},
        "required": ["query"],
    }


@dataclass(frozen=True)
class _Reply:
    """The supervisor's message that holds the running call, and what surrounds it."""

    before: Sequence[BaseMessage]
    message: AIMessage
    after: Sequence[BaseMessage]


def _hand_off(runtime: ToolRuntime[Any, Any], query: object = None, **_: object) -> Command[str]:
    """Leave the supervisor, once every call of its reply has a result.

    The calls of one reply run as parallel tasks. The first to leave for the parent graph discards
    what the others did, so a handoff in a batch records its query and runs again a step later.
    """
    reply = _find_reply(runtime)
    if any(_answers(message, runtime.tool_call_id) for message in reply.after):
        return _leave(reply, runtime)
    call = next(c for c in reply.message.tool_calls if c["id"] == runtime.tool_call_id)
    result = _answer(_query_tools(runtime)[call["name"]], query, runtime.tool_call_id)
    if len(reply.message.tool_calls) == 1:
        return _leave(_Reply(reply.before, reply.message, [*reply.after, result]), runtime)
    _warn_of_stock_handoffs(reply.message, result, runtime)
    again = Send(runtime.config["metadata"]["langgraph_node"], [call])
    return Command(update={"messages": [result]}, goto=again)


def _find_reply(runtime: ToolRuntime[Any, Any]) -> _Reply:
    messages = state_fields(runtime.state)["messages"]
    # From the end, because some providers reuse call ids from one reply to the next.
    for index, message in reversed(list(enumerate(messages))):
        if isinstance(message, AIMessage) and any(
            call["id"] == runtime.tool_call_id for call in message.tool_calls
        ):
            return _Reply(messages[:index], message, messages[index + 1 :])
    raise ValueError(f"No message in the state makes the call {runtime.tool_call_id!r}.")


def state_fields(state: Any) -> dict[str, Any]:
    """Read a TypedDict, Pydantic or dataclass state alike."""
    return state if isinstance(state, dict) else vars(state)


def _answers(message: BaseMessage, call_id: str | None) -> bool:
    return isinstance(message, ToolMessage) and message.tool_call_id == call_id


def _query_tools(runtime: ToolRuntime[Any, Any]) -> dict[str, QueryHandoffTool]:
    return {tool.name: tool for tool in runtime.tools if isinstance(tool, QueryHandoffTool)}


def _answer(tool: QueryHandoffTool, query: object, call_id: str | None) -> ToolMessage:
    """Accept or refuse a call. An accepted query rides in `artifact`, which no model is sent."""
    if not isinstance(query, str) or not query.strip():
        return ToolMessage(
            f"Error: not transferred to {tool.agent_name}. "
            "Call again with `query`, a non-empty string that holds the complete task.",
            name=tool.name,
            tool_call_id=call_id,
            status="error",
        )
    return ToolMessage(
        f"Successfully transferred to {tool.agent_name}",
        name=tool.name,
        tool_call_id=call_id,
        response_metadata=dict(tool.metadata or {}),
        artifact=query,
    )


def _warn_of_stock_handoffs(
    reply: AIMessage, result: ToolMessage, runtime: ToolRuntime[Any, Any]
) -> None:
    """A stock handoff leaves at once, and nothing in a sibling task can hold it back."""
    called = {call["name"] for call in reply.tool_calls} - _query_tools(runtime).keys()
    for tool in runtime.tools:
        if tool.name in called and result.response_metadata.keys() & (tool.metadata or {}).keys():
            logger.warning(
                "%s is dropped: it shares a reply with %s, which is not a query handoff.",
                result.name,
                tool.name,
            )


def _leave(reply: _Reply, runtime: ToolRuntime[Any, Any]) -> Command[str]:
    """Give the parent graph the supervisor's history, and each worker its query."""
    tools = _query_tools(runtime)
    accepted = [
        (tools[result.name], result)
        for result in reply.after
        if isinstance(result, ToolMessage) and result.name in tools and result.artifact
    ]
    hidden = {result.tool_call_id for tool, result in accepted if not tool.add_handoff_messages}
    queries = [HumanMessage(result.artifact, id=str(uuid4())) for _, result in accepted]
    shared = {k: v for k, v in state_fields(runtime.state).items() if k not in _LOOP_KEYS}
    sends = [
        Send(tool.agent_name, {**shared, "messages": [query]})
        for (tool, _), query in zip(accepted, queries, strict=True)
    ]
    changed = {} if _only_the_model_ran(reply.message, runtime) else shared
    return Command(
        graph=Command.PARENT,
        update={**changed, "messages": _history(reply, hidden)},
        # A tuple, because `ToolNode` drops the `update` beside a list of `Send`s.
        goto=(*sends, _forget(queries)),
    )


def _only_the_model_ran(reply: AIMessage, runtime: ToolRuntime[Any, Any]) -> bool:
    """If so the parent's fields are current, and to write them would double `operator.add` ones."""
    # The model is step 1 and its calls are step 2. A batch takes one more, as does any hook.
    fewest_steps = 2 if len(reply.tool_calls) == 1 else 3
    called = {call["name"] for call in reply.tool_calls}
    step: int = runtime.config["metadata"]["langgraph_step"]
    return step == fewest_steps and called <= _query_tools(runtime).keys()


def _forget(queries: Sequence[HumanMessage]) -> Send:
    """Remove the queries that `output_mode="full_history"` brings back as user turns.

    `START` writes its input to the state and leads to the supervisor, as a worker does. Sent last,
    it writes after the workers. With no workers, it has the supervisor try again.
    """
    # Each is added first, because it is an error to remove a message that did not come back.
    removals = [RemoveMessage(id=str(query.id)) for query in queries]
    return Send(START, {"messages": [*queries, *removals]})


def is_query_handoff(command: Command[Any]) -> bool:
    """Whether a query handoff made the command, which then ends with `_forget`."""
    last = command.goto[-1] if isinstance(command.goto, tuple) and command.goto else None
    return isinstance(last, Send) and last.node == START


def _history(reply: _Reply, hidden: set[str]) -> list[BaseMessage]:
    """The supervisor's messages, without the hidden calls and their results."""
    if not hidden:
        return [*reply.before, reply.message, *reply.after]
    after = [m for m in reply.after if not any(_answers(m, call_id) for call_id in hidden)]
    message = _without_calls(reply.message, hidden)
    return [*reply.before, *([message] if message.tool_calls else []), *after]


def _without_calls(message: AIMessage, call_ids: set[str]) -> AIMessage:
    """Providers repeat a call in the content or in `additional_kwargs`, and send it from there."""

    def keep(part: Any) -> bool:
        return not isinstance(part, dict) or part.get("call_id", part.get("id")) not in call_ids

    content = message.content
    extras = message.additional_kwargs
    if "tool_calls" in extras:
        extras = {**extras, "tool_calls": list(filter(keep, extras["tool_calls"]))}
    return message.model_copy(
        update={
            "content": content if isinstance(content, str) else list(filter(keep, content)),
            "tool_calls": list(filter(keep, message.tool_calls)),
            "additional_kwargs": extras,
        }
    )
