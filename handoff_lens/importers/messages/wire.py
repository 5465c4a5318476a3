"""A tracer's account of a request, put back in the shape that the provider was sent."""

import json
from collections.abc import Iterator
from typing import Any

from ...core import dialects
from ...core.dialects import Json, block_kind, call_in, calls_in, pick
from ..decode.values import as_dict, as_list, as_name, as_records, as_text, unpack
from . import ROLES, is_item
from .content import restored
from .langchain_messages import to_plain

# The rest of a tracer's input is about the call, and may hold its headers.
_SENT_KEYS = (
    *("model", "tool_choice", "response_format", "text", "functions", "reasoning", "thinking"),
    *("previous_response_id", "conversation", "max_tokens", "cache_control", "prompt_cache_key"),
)


def as_request(account: Json) -> Json:
    """A body for Responses if `account` has `input`, and else for Chat Completions or Anthropic."""
    is_responses = "input" in account
    given = account["input" if is_responses else "messages"]
    body = {key: account[key] for key in _SENT_KEYS if account.get(key)}
    tools = [as_dict(unpack(tool)) for tool in as_list(account.get("tools"))]
    if tools:
        body["tools"] = [_tool(tool, is_responses) for tool in tools]
    messages = [each for message in given for each in _messages(restored(message))]
    _match_ids(messages)
    system = _content(pick(account, "system", "instructions"))
    if messages and messages[0].get("role") == "system" and system in ("", messages[0]["content"]):
        system = messages.pop(0)["content"]
    if is_responses:
        body["input"] = [item for message in messages for item in _items(message)]
        return {**body, "instructions": _words(system)} if system else body
    body["messages"] = messages
    if system and dialects.is_anthropic(body):
        body["system"] = system
    elif system:
        body["messages"] = [{"role": "system", "content": system}, *messages]
    return body


def _tool(tool: Json, is_responses: bool) -> Json:
    flat = dialects.flat_tool(tool)
    if "input_schema" in tool or flat.get("type", "function") != "function":
        return tool
    fields = {**flat, "parameters": unpack(flat.get("parameters"))}
    keys = ("name", "description", "parameters", "strict")
    function = {key: fields[key] for key in keys if fields.get(key) is not None}
    return {"type": "function", **(function if is_responses else {"function": function})}


def _messages(value: Any) -> Iterator[Json]:
    """One traced message as Chat messages. Items and Anthropic's blocks stay as they are."""
    message = as_dict(to_plain(value))
    if is_item(message):
        yield {key: value for key, value in message.items() if key != "tool_calls"}
        return
    role = as_name(message.get("role")).lower()
    role = role if role == "developer" else ROLES.get(role, role)
    body = pick(message, "content", "parts", "refusal", "text")
    listed = as_records(calls_in(message) or calls_in(message.get("additional_kwargs")))
    blocks = [restored(block) for block in as_list(body)]
    results = [b for b in as_records(blocks) if _is_result(b, role)]
    for call_id, output in map(dialects.result_in, results):
        yield {"role": "tool", "tool_call_id": as_name(call_id), "content": _output(output)}
    if role == "tool" and not results:
        call_id = as_name(pick(message, "tool_call_id", "id"))
        yield {"role": "tool", "tool_call_id": call_id, "content": _output(body)}
    elif role != "tool":
        # LangChain lists a call twice: among the provider's blocks, and on the message.
        calls = [b for b in as_records(blocks) if _is_call(b, twice=bool(listed))]
        rest = [block for block in blocks if block not in calls and block not in results]
        if rest or not results:
            yield _said(message, role, _content(rest if blocks else body), listed or calls)


def _is_call(block: Json, twice: bool) -> bool:
    return block_kind(block) == "call" and (twice or block.get("type") != "tool_use")


def _is_result(block: Json, role: str) -> bool:
    return block_kind(block) == "result" and (role == "tool" or block.get("type") != "tool_result")


def _said(message: Json, role: str, content: Any, calls: list[Json]) -> Json:
    said = {"role": role, "content": content}
    said |= {key: message[key] for key in ("name", "cache_control") if message.get(key)}
    if calls:
        said |= {"content": content or None, "tool_calls": list(map(_call, calls))}
    return said


def _call(call: Json) -> Json:
    call_id, name, arguments = call_in(call)
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    function = {"name": as_name(name), "arguments": text or "{}"}
    return {"id": as_name(call_id), "type": "function", "function": function}


def _content(value: Any) -> Any:
    if not isinstance(value, list | dict):
        return as_text(value)
    blocks = list(map(_block, value if isinstance(value, list) else [value]))
    is_plain = len(blocks) == 1 and blocks[0].keys() == {"type", "text"}
    return blocks[0]["text"] if is_plain else blocks or ""


def _block(block: Any) -> Json:
    if not isinstance(block, dict):
        return {"type": "text", "text": as_text(block)}
    kind = block_kind(block)
    if kind == "text":
        mark = {"cache_control": block["cache_control"]} if block.get("cache_control") else {}
        return {"type": "text", "text": as_text(dialects.words_in(block)), **mark}
    if kind == "image" and "source" not in block:
        detail = dialects.detail_in(block)
        image = {"url": dialects.image_in(block), **({"detail": detail} if detail else {})}
        return {"type": "image_url", "image_url": image}
    return block


def _output(value: Any) -> Any:
    """A result that is data was sent as JSON text."""
    kinds = {block_kind(b) if as_dict(b).get("type") else "other" for b in as_list(value)}
    return _content(value) if kinds and kinds <= {"text", "image"} else as_text(value)


def _words(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(as_text(block.get("text")) for block in content)


def _match_ids(messages: list[Json]) -> None:
    """Tracers lose ids, or write an item's id for its call's. The provider had matching ones."""
    calls = [call for message in messages for call in as_records(message.get("tool_calls"))]
    answered = {as_name(message.get("tool_call_id")) for message in messages} - {""}
    asked = {as_name(call.get("id")) for call in calls} - {""}
    waiting: list[Json] = []
    for number, message in enumerate(messages):
        made = as_records(message.get("tool_calls"))
        waiting += [call for call in made if as_name(call.get("id")) not in answered]
        if message.get("role") == "tool" and message["tool_call_id"] not in asked and waiting:
            call = waiting.pop(0)
            shared = message["tool_call_id"] or call.get("id") or f"call_{number}"
            call["id"] = message["tool_call_id"] = shared


def _items(message: Json) -> Iterator[Json]:
    """A Chat message as Responses items."""
    role, content = message.get("role"), message.get("content")
    if role is None:
        yield message
    elif role == "tool":
        call_id, output = message["tool_call_id"], _parts(content, "input_text")
        yield {"type": "function_call_output", "call_id": call_id, "output": output}
    elif content or "tool_calls" not in message:
        kind = "output_text" if role == "assistant" else "input_text"
        yield {"role": role, "content": _parts(content, kind)}
    for call in message.get("tool_calls", []):
        yield {"type": "function_call", "call_id": call["id"], **call["function"]}


def _parts(content: Any, kind: str) -> Any:
    if not isinstance(content, list):
        return content
    return [_part(block, kind) for block in content]


def _part(block: Json, kind: str) -> Json:
    if block.get("type") == "image_url" and "source" not in block:
        image = block["image_url"]
        detail = image.get("detail", "auto")
        return {"type": "input_image", "image_url": image["url"], "detail": detail}
    return {**block, "type": kind} if block.get("type") == "text" else block
