"""One message of any dialect, read into its parts."""

import json
from dataclasses import dataclass, replace
from typing import Literal

from . import dialects
from .dialects import Json


@dataclass(frozen=True, eq=False, slots=True)
class Part:
    """One piece of a message.

    `text` is the words, a call's arguments, a result's output, an image's URL, or the JSON of
    anything else. `name` is the tool of a call, or the type of an `other` part.
    `ends_prefix` is true where Anthropic's `cache_control` asks to cache everything up to here.
    """

    kind: Literal["text", "image", "call", "result", "other"]
    text: str
    name: str = ""
    call_id: str = ""
    detail: str = ""
    ends_prefix: bool = False


@dataclass(frozen=True, eq=False, slots=True)
class Message:
    """One Chat message or Responses item. Compared by identity, so it is a cheap cache key."""

    role: str
    parts: tuple[Part, ...]
    raw: Json
    name: str = ""


def read_message(item: Json) -> Message:
    if not isinstance(item, dict):
        raise ValueError(f"a message must be an object, not {_as_text(item)[:40]}")
    message = _message(item)
    # Gateways take `cache_control` on a whole message too.
    if item.get("cache_control"):
        return replace(message, parts=_marked(message.parts, item))
    return message


def _message(item: Json) -> Message:
    kind = item.get("type")
    if kind == "function_call":
        return Message("assistant", (_call(item),), item)
    if kind == "function_call_output":
        return Message("tool", _result(item.get("output"), item.get("call_id")), item)
    if "role" not in item:
        return Message("assistant", (_other(item),), item)
    role, name = str(item["role"]), str(item.get("name") or "")
    if role == "tool":
        return Message(role, _result(item.get("content"), item.get("tool_call_id")), item, name)
    listed = dialects.calls_in(item) or []
    calls = [_call(call) for call in (listed if isinstance(listed, list) else [listed])]
    parts = _content(item.get("content"))
    if calls:
        # LangChain lists a call twice: among the provider's blocks, and on the message.
        parts = [part for part in parts if part.text and part.kind != "call"]
    if parts and all(part.kind == "result" for part in parts):
        role = "tool"
    return Message(role, (*parts, *calls) or (Part("text", ""),), item, name)


def _call(call: Json) -> Part:
    call_id, name, arguments = dialects.call_in(call)
    return Part("call", _as_text(arguments), str(name or ""), str(call_id or ""))


def _result(output: object, call_id: object) -> tuple[Part, ...]:
    parts = _content(output)
    text = "".join(part.text for part in parts if part.kind == "text")
    attachments = [part for part in parts if part.kind != "text"]
    marked = any(part.ends_prefix for part in parts if part.kind == "text")
    return (Part("result", text, call_id=str(call_id or ""), ends_prefix=marked), *attachments)


def _content(content: object) -> list[Part]:
    if content is None:
        return []
    blocks = content if isinstance(content, list) else [content]
    return [part for block in blocks for part in _marked(_block(block), block)]


def _marked(parts: tuple[Part, ...], source: object) -> tuple[Part, ...]:
    """Carry a block's or a message's `cache_control` over to its last part."""
    if dialects.pick(source, "cache_control"):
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
            call_id, output = dialects.result_in(block)
            return _result(output, call_id)
        case "image":
            detail = dialects.pick(block.get("image_url"), "detail") or block.get("detail")
            return (Part("image", dialects.image_in(block), detail=str(detail or "")),)
    return (_other(block),)


def _other(block: Json) -> Part:
    return Part("other", _as_text(block), str(block.get("type", "unknown")))


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
