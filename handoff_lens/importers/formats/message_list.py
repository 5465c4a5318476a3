"""A list of messages or Responses items: bare, in a request body, or in LangGraph state."""

from functools import partial
from typing import Any

from ...core.dialects import Json, is_anthropic, is_held_on_server
from ...core.errors import InputError
from ..decode.values import as_dict, as_list, as_name, as_records, dig
from ..log import Found, Log, Notes, Setup
from ..messages import (
    REQUEST_KEYS,
    is_item,
    is_message,
    label_of,
    langchain_messages,
    messages_of,
    read_messages,
    split_setup,
)
from ..messages.content import check_tools

CHAT = "Chat Completions messages"
RESPONSES = "Responses items"
ANTHROPIC = "Anthropic messages"
LANGCHAIN = "LangChain messages"
NAMES = (CHAT, RESPONSES, ANTHROPIC, LANGCHAIN)


def find(data: Any) -> list[Found]:
    body = _state(data) if isinstance(data, dict) else {"messages": data}
    messages = messages_of(body)
    if _is_stream(messages):
        raise InputError(
            "these are chunks of a LangGraph stream, which holds replies in pieces and no user "
            "message. Save the final state instead."
        )
    if not any(map(is_message, messages[:3])):
        return []
    return [Found(_dialect(body, messages), label_of(messages), partial(_read, body))]


def _state(data: Json) -> Json:
    """LangGraph's snapshots and checkpoints keep the state a level or two down."""
    paths = [("values",), ("channel_values",), ("checkpoint", "channel_values")]
    inner = (as_dict(dig(data, *path)) for path in paths)
    return next((state for state in inner if "messages" in state), data)


def _is_stream(value: Any, depth: int = 0) -> bool:
    """A chunk comes with its metadata, and perhaps after its namespace and its mode."""
    if not isinstance(value, list) or depth > 2:
        return langchain_messages.is_chunk(value)
    return any(_is_stream(each, depth + 1) for each in value[: 3 if depth else 1])


def _dialect(body: Json, messages: list[Any]) -> str:
    if any(map(langchain_messages.is_message, messages)):
        return LANGCHAIN
    records = as_records(messages)
    blocks = {as_name(dig(b, "type")) for m in records for b in as_list(m.get("content"))[:5]}
    if "messages" not in body or any(map(is_item, records)) or "output_text" in blocks:
        return RESPONSES
    claude = is_anthropic(body) or as_name(body.get("model")).startswith("claude")
    return ANTHROPIC if claude else CHAT


def _read(body: Json) -> Log:
    notes, messages = Notes(), messages_of(body)
    if any(map(langchain_messages.is_message, messages)):
        if others := [key for key in body if key != "messages" and body[key]]:
            notes.add("Only the messages of the state were read, and not", *others)
        return Log(read_messages(messages, notes), notes)
    reply = read_messages(as_records(body.get("output")), notes)
    if not body.keys() & REQUEST_KEYS:
        return Log(read_messages(messages, notes) + reply, notes)
    if is_held_on_server(body):
        notes.add("Earlier messages are stored at OpenAI, and are not in the file")
    check_tools(body)
    setup, items = split_setup(body, read_messages(messages, notes), notes)
    return Log(
        [*items, *([setup] if setup != Setup(sent=True) or setup.model else []), *reply], notes
    )
