"""A list of messages to log items. Each message tells its own dialect, since traces mix them."""

import re
from collections.abc import Iterator
from itertools import chain, groupby
from typing import Any

from ...core.dialects import Json, block_kind, calls_in, pick, result_in, words_in
from ...core.errors import InputError
from ...core.item_types import type_of
from ...request import Api
from ..decode.values import as_dict, as_list, as_name, as_records, as_text, check_count, dig
from ..log import Item, Notes, Reply, Setup, ToolCall, ToolResult, User, shorten
from . import langchain_messages, nested_history
from .content import (
    NOT_REPLAYED,
    UnknownShape,
    count_unread,
    read_call,
    read_content,
    read_output,
    read_tools,
    restored,
)

REQUEST_KEYS = {"model", "tools", "functions", "system", "instructions"}

ROLES = {
    **{"human": "user", "ai": "assistant", "model": "assistant"},
    **{"developer": "system", "function": "tool"},
}
# How Google ADK retells, in the user's role, what another agent said and called.
_RETOLD = re.compile(r"For context:[^\[]{0,1000}\n\[[^\]\n]+\] ")
# How LangGraph's supervisor names a speaker with `include_agent_name="inline"`.
_INLINE_NAME = re.compile(r"<name>([^<]+)</name><content>(.*)</content>", re.DOTALL)
# Where other SDKs keep what these formats keep in `content` and `tool_calls`.
_FOREIGN_KEYS = {"items", "contents", "blocks", "toolCalls", "toolInvocations", "toolCallId"}


def read_messages(messages: list[Any], notes: Notes, start: int = 0) -> list[Item]:
    """`start` is the place of the first message in its list, for errors."""
    check_count(start + len(messages), "messages in a conversation")
    items: list[Item] = []
    for index, message in enumerate(nested_history.expand(messages, notes), start):
        try:
            for item in _read_message(restored(message), notes):
                _append(items, item)
        except InputError as error:
            raise type(error)(f"messages[{index}]: {error}") from None
    return list(_join_setups(items))


def read_reply(messages: list[Any], notes: Notes) -> Reply:
    """All that one model call gave back, as one reply."""
    return _joined(*(item for item in read_messages(messages, notes) if isinstance(item, Reply)))


def messages_of(body: Json) -> list[Any]:
    """The messages of a request to any of the three APIs."""
    said = body.get("input")
    if isinstance(said, str) and "messages" not in body and body.keys() & REQUEST_KEYS:
        return [{"role": "user", "content": said}]
    return as_list(body.get("messages")) or as_list(said)


def split_setup(body: Json, items: list[Item], notes: Notes) -> tuple[Setup, list[Item]]:
    """A request's instructions and tools, and the rest of its items."""
    texts = [read_content(pick(body, "system", "instructions"), notes).text]
    if items and isinstance(items[0], Setup):
        texts.append(items[0].instructions)
        items = items[1:]
    tools = read_tools(pick(body, "tools", "functions"), notes)
    instructions = "\n\n".join(dict.fromkeys(filter(None, texts)))
    api: Api | None = None if "messages" in body else "responses"
    return Setup(instructions, tools, True, as_name(body.get("model")), api), items


def label_of(messages: list[Any]) -> str:
    """The first user's words, without reading the whole conversation."""
    for message in messages[:20]:
        chat = as_dict(langchain_messages.to_plain(message))
        if chat.get("role") in ("user", "human"):
            content = pick(chat, "content", "parts")
            texts = [as_text(words_in(b)) for b in as_records(content) if block_kind(b) == "text"]
            return shorten(" ".join(texts) if as_records(content) else as_text(content))
    return ""


def is_message(value: object) -> bool:
    message = as_dict(value)
    if langchain_messages.is_message(value) or is_item(message):
        return True
    return "role" in message


def is_item(message: Json) -> bool:
    """Whether this is a Responses item other than a message."""
    return "role" not in message and type_of(message).is_item


def _read_message(value: Any, notes: Notes) -> list[Item]:
    value = langchain_messages.to_plain(value)
    if not is_message(value):
        raise UnknownShape("expected a message with a role.")
    if is_item(value):
        return _read_item(value, notes)
    if foreign := [key for key in _FOREIGN_KEYS.intersection(value) if value[key]]:
        raise UnknownShape(f"unknown key '{min(foreign)}'.")
    role = as_name(value["role"]).lower()
    if _body(value) is None and not calls_in(value):
        count_unread(value, notes)
    match ROLES.get(role, role):
        case "system":
            return [Setup(read_content(_body(value), notes).text)]
        case "user":
            return _read_user(value, notes)
        case "assistant":
            return _read_assistant(value, notes)
        case "tool":
            return _read_results(value, notes)
    raise UnknownShape(f"unknown role '{shorten(role, 40)}'.")


def _body(message: Json) -> Any:
    own = pick(message, "content", "parts", "refusal", "text")
    return dig(message, "additional_kwargs", "refusal") if own is None else own


def _read_item(item: Json, notes: Notes) -> list[Item]:
    meaning = block_kind(item)
    if meaning == "call":
        return [Reply(calls=(read_call(item, notes),), agent=as_name(item.get("sender")))]
    if meaning == "result":
        call_id, output = result_in(item)
        text = read_output([output] if dig(output, "type") == "text" else output, notes)
        return [ToolResult(as_name(call_id), text, target=as_name(item.get("target")))]
    if meaning == "reasoning":
        notes.add(NOT_REPLAYED, meaning)
    else:
        notes.count(NOT_REPLAYED, f"{item['type']} items", hash(repr(item)))
    return []


def _read_user(message: Json, notes: Notes) -> list[Item]:
    if message.get("tool_calls"):
        raise InputError("a user's message holds tool calls.")
    content = read_content(_body(message), notes)
    if len(content.parts) > 1 and _RETOLD.match(content.text):
        notes.add("What ADK retells of other agents' steps was not read as the user's words")
        return []
    if content.results and not content.parts:
        return [*content.results]
    user = User(tuple(content.parts) or ({"text": ""},), as_name(message.get("name")))
    return [*content.results, user]


def _read_assistant(message: Json, notes: Notes) -> list[Item]:
    content = read_content(_body(message), notes)
    if any("image" in part for part in content.parts):
        notes.add(NOT_REPLAYED, "images in replies")
    if pick(message, "reasoning", "reasoning_content"):
        notes.add(NOT_REPLAYED, "reasoning")
    if message.get("audio"):
        notes.add(NOT_REPLAYED, "audio")
    # LangChain lists a call twice: among the provider's blocks, and on the message.
    calls = _listed_calls(message, notes) or content.calls
    speaker = as_name(pick(message, "name", "sender"))
    text = content.text
    if inline := _INLINE_NAME.fullmatch(text):
        speaker, text = inline[1], inline[2]
    return [Reply(text, tuple(calls), speaker), *content.results]


def _listed_calls(message: Json, notes: Notes) -> list[ToolCall]:
    listed = calls_in(message) or calls_in(message.get("additional_kwargs"))
    calls = as_records(listed)
    if listed and len(calls) != (len(listed) if isinstance(listed, list) else 1):
        raise InputError(f"tool_calls must be a list of calls, not {shorten(as_text(listed), 40)}.")
    return [read_call(call, notes) for call in calls]


def _read_results(message: Json, notes: Notes) -> list[Item]:
    body = pick(message, "content", "parts")
    blocks = as_records(as_list(body)[:5])
    # `tool-result` is another SDK's, which `read_content` refuses by name.
    if any(block_kind(block) == "result" or block.get("type") == "tool-result" for block in blocks):
        return [*read_content(body, notes).results]
    call_id = as_name(pick(message, "tool_call_id", "id"))
    name = as_name(pick(message, "name", "tool_name"))
    return [ToolResult(call_id, read_output(body, notes), name, as_name(message.get("target")))]


def _append(items: list[Item], item: Item) -> None:
    """Responses cuts one reply into an item for its words and one for each call."""
    match (*items[-2:], item):
        case (*_, Reply() as last, Reply("", calls) as new) if calls and last.agent == new.agent:
            items[-1] = _joined(last, new)
        case (Reply() as first, Reply(calls=()) as words, ToolResult()) if first.calls:
            items[-2:] = [_joined(first, words), item]
        case _:
            items.append(item)


def _joined(*replies: Reply) -> Reply:
    text = "\n\n".join(reply.text for reply in replies if reply.text)
    calls = tuple(chain.from_iterable(reply.calls for reply in replies))
    return Reply(text, calls, next((reply.agent for reply in replies if reply.agent), ""))


def _join_setups(items: list[Item]) -> Iterator[Item]:
    for kind, run in groupby(items, type):
        if kind is Setup:
            yield Setup("\n\n".join(item.instructions for item in run if isinstance(item, Setup)))
        else:
            yield from run
