"""A list of messages or Responses items: bare, in a request body, or in LangGraph state."""

from functools import partial
from typing import Any

from ...errors import InputError
from ...request import Json
from .. import langchain_messages
from ..content import read_content, read_tools
from ..log import Found, Item, Log, Notes, Setup, shorten
from ..messages import is_item, is_message, read_messages
from ..values import as_dict, as_list, as_name, as_records, as_text, dig, pick

CHAT = "Chat Completions messages"
RESPONSES = "Responses items"
ANTHROPIC = "Anthropic messages"
LANGCHAIN = "LangChain messages"
NAMES = (CHAT, RESPONSES, ANTHROPIC, LANGCHAIN)

_ANTHROPIC_BLOCKS = {"tool_use", "tool_result", "thinking", "redacted_thinking", "image"}
_REQUEST_KEYS = {"model", "tools", "functions", "system", "instructions"}


def find(data: Any) -> list[Found]:
    body = _state(data) if isinstance(data, dict) else {"messages": data}
    messages = messages_of(body)
    if not any(map(is_message, messages[:3])):
        return []
    return [Found(_dialect(body, messages), label_of(messages), partial(_read, body))]


def messages_of(body: Json) -> list[Any]:
    said = body.get("input")
    if isinstance(said, str) and "messages" not in body and body.keys() & _REQUEST_KEYS:
        return [{"role": "user", "content": said}]
    return as_list(body.get("messages")) or as_list(said)


def read_request(body: Json, notes: Notes) -> tuple[Setup, list[Item]]:
    """A request's instructions and tools, and the rest of its messages."""
    items = read_messages(messages_of(body), notes)
    texts = [read_content(pick(body, "system", "instructions"), notes).text]
    if items and isinstance(items[0], Setup):
        texts.append(items[0].instructions)
        del items[0]
    tools = read_tools(pick(body, "tools", "functions"), notes)
    return Setup("\n\n".join(filter(None, texts)), tools, sent=True), items


def label_of(messages: list[Any]) -> str:
    """The first user's words, without reading the whole conversation."""
    for message in messages[:20]:
        is_chain = langchain_messages.is_message(message)
        chat = langchain_messages.to_chat(message) if is_chain else as_dict(message)
        if chat.get("role") in ("user", "human"):
            content = chat.get("content")
            texts = [as_text(block.get("text")) for block in as_records(content)]
            return shorten(" ".join(texts) or as_text(content))
    return ""


def _state(data: Json) -> Json:
    """LangGraph's snapshots and checkpoints keep the state a level or two down."""
    paths = [("values",), ("channel_values",), ("checkpoint", "channel_values")]
    inner = (as_dict(dig(data, *path)) for path in paths)
    return next((state for state in inner if "messages" in state), data)


def _dialect(body: Json, messages: list[Any]) -> str:
    if any(map(langchain_messages.is_message, messages)):
        return LANGCHAIN
    records = as_records(messages)
    blocks = {as_name(b.get("type")) for m in records for b in as_records(m.get("content"))}
    if "messages" not in body or any(map(is_item, records)) or "output_text" in blocks:
        return RESPONSES
    claude = "system" in body or as_name(body.get("model")).startswith("claude")
    return ANTHROPIC if claude or blocks & _ANTHROPIC_BLOCKS else CHAT


def _read(body: Json) -> Log:
    notes, messages = Notes(), messages_of(body)
    if all(map(langchain_messages.is_chunk, messages)):
        raise InputError("these are chunks of a streamed reply. Save the final messages instead.")
    if any(map(langchain_messages.is_message, messages)):
        if others := [key for key in body if key != "messages" and body[key]]:
            notes.add("Only the messages of the state were read, and not", *others)
        return Log(read_messages(messages, notes), notes)
    if not body.keys() & _REQUEST_KEYS:
        return Log(read_messages(messages, notes), notes)
    if pick(body, "previous_response_id", "conversation"):
        notes.add("Earlier messages are stored at OpenAI, and are not in the file")
    setup, items = read_request(body, notes)
    reply = read_messages(as_list(body.get("output")), notes)
    return Log([*items, *([setup] if setup != Setup(sent=True) else []), *reply], notes)
