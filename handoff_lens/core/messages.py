"""Reads one message or item of any dialect into its parts. Checks and policy both read this."""

import json
from dataclasses import dataclass, replace
from typing import Literal

from . import dialects
from .dialects import Json, pick
from .item_types import type_of
from .outputs import outputs_in

_SPEAKERS = ("user", "assistant", "system", "developer")


@dataclass(frozen=True, eq=False, slots=True)
class Part:
    """One piece of a message.

    `text` is the words, a call's arguments, a result's output, an image's URL, or the JSON of
    anything else. `name` is the tool of a call, or the type of an `other` part.
    `ends_prefix` is true where Anthropic's `cache_control` asks to cache everything up to here.
    `source` is the item or block that a call was read from, or a built-in tool's result.
    """

    kind: Literal["text", "image", "call", "result", "other"]
    text: str
    name: str = ""
    call_id: str = ""
    detail: str = ""
    ends_prefix: bool = False
    source: Json | None = None


@dataclass(frozen=True, eq=False, slots=True)
class Message:
    """One Chat message or Responses item. Compared by identity, so it is a cheap cache key."""

    role: str
    parts: tuple[Part, ...]
    raw: Json
    name: str = ""
    built_in: tuple[Part, ...] = ()
    """The calls of built-in tools and each text of their results, and the records and documents
    in other results. In `parts` they are `other`, since neither their tokens nor the provider's
    rules for them are known."""

    @property
    def tool_parts(self) -> list[Part]:
        """The calls and results, also those of built-in tools."""
        return [*(part for part in self.parts if part.kind in ("call", "result")), *self.built_in]

    @property
    def is_instructions(self) -> bool:
        return self.role in ("system", "developer")

    @property
    def starts_turn(self) -> bool:
        """Whether the user speaks. Anthropic sends tool results as the user too."""
        return self.role == "user" and not self.tool_parts

    @property
    def has_answer(self) -> bool:
        """Whether an assistant says something in words."""
        return self.role == "assistant" and any(p.kind == "text" and p.text for p in self.parts)


def read_message(item: Json) -> Message:
    if not isinstance(item, dict):
        raise ValueError(f"a message must be an object, not {_as_text(item)[:40]}")
    is_spoken = isinstance(item.get("content"), str) and item.get("role") in _SPEAKERS
    if is_spoken and item.keys() <= {"role", "content", "name"}:
        # Most messages are only words, and a policy reads them all before every model call.
        words = (Part("text", item["content"]),)
        return Message(item["role"], words, item, str(item.get("name") or ""))
    message = _message(item) if "role" in item else _item(item)
    if any(part.kind == "other" for part in message.parts):
        message = replace(message, built_in=_built_in(item))
    # Gateways take `cache_control` on a whole message too.
    if item.get("cache_control"):
        return replace(message, parts=_marked(message.parts, item))
    return message


def is_words(block: object) -> bool:
    return not isinstance(block, dict) or dialects.block_kind(block) == "text"


def text_of(content: object) -> str:
    """The words in a message's content or a result's output, as one text."""
    if isinstance(content, str):
        return content
    return "".join(part.text for part in _content(content) if part.kind == "text")


def _item(item: Json) -> Message:
    item_type = type_of(item)
    if item_type.is_built_in or item_type.meaning not in ("call", "result"):
        return Message("assistant", (_other(item),), item)
    if item_type.meaning == "call":
        return Message("assistant", (_call(item),), item)
    return Message("tool", _result(*dialects.result_in(item)), item)


def _built_in(item: Json) -> tuple[Part, ...]:
    is_whole = "role" not in item or item["role"] in ("tool", "function")
    content = [item] if is_whole else item.get("content")
    parts: list[Part] = []
    for block in map(dialects.unwrapped, content if isinstance(content, list) else ()):
        if not isinstance(block, dict):
            continue
        item_type = type_of(block)
        if item_type.is_built_in and item_type.meaning == "call":
            call = _call(block)
            # Most built-in tools are named only by the type of their calls.
            name = dialects.detail_of(block, "tool_name") or call.name
            parts.append(replace(call, name=str(name or block["type"].removesuffix("_call"))))
            call_id, texts = call.call_id, outputs_in(block)
        elif item_type.is_built_in:
            call_id, texts = dialects.result_in(block)[0], outputs_in(block) or [""]
        elif item_type.meaning == "result" or (is_whole and "role" in block):
            call_id, content = dialects.result_in(block)
            texts = [text for text in outputs_in(block) if text != text_of(content)]
        else:
            continue
        parts += [Part("result", text, call_id=call_id, source=block) for text in texts]
    return tuple(parts)


def _message(item: Json) -> Message:
    role, name = str(item["role"]), str(item.get("name") or "")
    if role in ("tool", "function"):
        return Message("tool", _result(*dialects.result_in(item)), item, name)
    listed = dialects.calls_in(item) or []
    calls = [_call(call) for call in (listed if isinstance(listed, list) else [listed])]
    if calls and not item.get("tool_calls"):
        # The older `function_call` has no id, and its result gives only the function's name.
        calls = [replace(call, call_id=call.name) for call in calls]
    parts = _content(item.get("content"))
    if calls:
        # LangChain lists a call twice: among the provider's blocks, and on the message.
        parts = [part for part in parts if part.text and part.kind != "call"]
    if parts and all(part.kind == "result" for part in parts):
        role = "tool"
    return Message(role, (*parts, *calls) or (Part("text", ""),), item, name)


def _call(call: Json) -> Part:
    call_id, name, arguments = dialects.call_in(call)
    return Part("call", _as_text(arguments), str(name or ""), call_id, source=call)


def _result(call_id: str, output: object) -> tuple[Part, ...]:
    if isinstance(output, str):
        return (Part("result", output, call_id=call_id),)
    parts = _content(output)
    # LangChain puts a custom tool's result into a block of its own, inside the tool's message.
    text = "".join(part.text for part in parts if part.kind in ("text", "result"))
    attachments = [part for part in parts if part.kind not in ("text", "result")]
    marked = any(part.ends_prefix for part in parts if part.kind == "text")
    return (Part("result", text, call_id=call_id, ends_prefix=marked), *attachments)


def _content(content: object) -> list[Part]:
    if content is None:
        return []
    if isinstance(content, str):
        return [Part("text", content)]
    blocks = content if isinstance(content, list) else [content]
    return [part for block in blocks for part in _marked(_block(block), block)]


def _marked(parts: tuple[Part, ...], source: object) -> tuple[Part, ...]:
    """Carry a block's or a message's `cache_control` over to its last part."""
    if pick(source, "cache_control"):
        return (*parts[:-1], replace(parts[-1], ends_prefix=True))
    return parts


def _block(block: object) -> tuple[Part, ...]:
    if not isinstance(block, dict):
        return (Part("text", _as_text(block)),)
    match dialects.block_kind(block):
        case "text":
            return (Part("text", _as_text(dialects.words_in(block))),)
        case "call":
            return (_call(block),)
        case "result":
            return _result(*dialects.result_in(block))
        case "image":
            detail = dialects.detail_in(block)
            return (Part("image", dialects.image_in(block), detail=detail),)
    return (_other(block),)


def _other(block: Json) -> Part:
    return Part("other", _as_text(block), str(block.get("type", "unknown")))


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, default=str)
