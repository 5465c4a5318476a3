"""Where OpenAI, Anthropic, LangChain and tracers each keep the same things in their JSON."""

from typing import Any, NamedTuple

from .item_types import Meaning, type_of

Json = dict[str, Any]

_EMPTY: tuple[object, ...] = (None, "", [], {})
_ANTHROPIC_BLOCKS = ("tool_use", "tool_result", "thinking", "redacted_thinking", "image")


class Bill(NamedTuple):
    """The tokens that a provider reports for one call. `input` includes those that were cached."""

    input: int | None
    output: int | None
    cached: int | None = None
    written: int = 0


def pick(record: object, *keys: str) -> Any:
    """The value of the first key that has one."""
    if isinstance(record, dict):
        for key in keys:
            if key in record and (record[key] or record[key] not in _EMPTY):
                return record[key]
    return None


def block_kind(block: Json) -> Meaning:
    """What a block of content is. A built-in tool's call and result stay within their reply."""
    if not block.get("type") and "text" in block:
        return "text"
    item_type = type_of(block)
    if item_type.meaning == "other" and block.get("modality") == "image":
        return "image"
    return "other" if item_type.is_built_in else item_type.meaning


def words_in(block: Json) -> Any:
    return pick(block, "text", "content", "refusal") or ""


def image_in(block: Json) -> str:
    """An image's URL. Bytes are given as a data URL."""
    source = pick(block, "image_url", "source", "image") or block
    if isinstance(data := pick(source, "data", "base64", "content"), str):
        return f"data:{pick(source, 'media_type', 'mime_type') or 'image/png'};base64,{data}"
    url = pick(source, "url", "uri") or pick(pick(source, "image"), "url") or source
    return url.strip() if isinstance(url, str) else ""


def detail_in(image: Json) -> str:
    return str(pick(image.get("image_url"), "detail") or image.get("detail") or "")


def calls_in(message: object) -> Any:
    """A message's list of calls, or its lone `function_call`, which is the older form."""
    return pick(message, "tool_calls", "function_call")


def call_in(call: Json) -> tuple[str, Any, Any]:
    """A call's id, its tool's name and its arguments."""
    nested = pick(call, "function", "custom")
    function = nested if isinstance(nested, dict) else call
    keys = [key for key in ("arguments", "args", "input") if key in function]
    arguments = pick(function, *keys) or (function[keys[0]] if keys else "")
    return _id_in(call, "call_id", "callId", "id"), function.get("name"), arguments


def detail_of(block: Json, *keys: str) -> Any:
    """The value of a provider's key, which LangChain may have moved into `extras`."""
    return pick(block, *keys) or pick(block.get("extras"), *keys)


def unwrapped(block: Any) -> Any:
    """The provider's block, which LangChain wraps if it has no type of its own for it."""
    is_wrapped = isinstance(block, dict) and block.get("type") == "non_standard"
    return block["value"] if is_wrapped and isinstance(block.get("value"), dict) else block


def result_in(result: Json) -> tuple[str, Any]:
    """The id of the call that a message, an item or a block answers, and the output."""
    if result.get("role") == "function":
        return _id_in(result, "name"), result.get("content")
    keys = ("tool_call_id", "tool_use_id", "call_id", "callId", "approval_request_id", "id")
    return _id_in(result, *keys), result.get(output_key(result))


def output_key(result: Json) -> str:
    for key in ("content", "output", "response", "result"):
        if result.get(key) is not None:
            return key
    return "output" if type_of(result).is_item else "content"


def _id_in(record: Json, *keys: str) -> str:
    found = pick(record, *keys)
    return str(found) if isinstance(found, str | int) else ""


def flat_tool(tool: Json) -> Json:
    """A tool's definition in the flat shape of Responses."""
    if schema := pick(tool, "input_schema", "inputSchema"):
        return {"type": "function", **tool, "parameters": schema}
    nested = pick(tool, "function", "custom")
    return {**tool, **nested} if isinstance(nested, dict) else tool


def is_anthropic(body: Json) -> bool:
    """Whether a request has anything that only Anthropic's Messages API takes."""
    contents = (pick(message, "content") for message in body.get("messages") or [])
    blocks = (block for content in contents if isinstance(content, list) for block in content)
    tools = body["tools"] if isinstance(body.get("tools"), list) else []
    return (
        any(key in body for key in ("system", "anthropic_version", "stop_sequences"))
        or any(isinstance(tool, dict) and "input_schema" in tool for tool in tools)
        or any(pick(block, "type") in _ANTHROPIC_BLOCKS for block in blocks)
    )


def is_held_on_server(body: object) -> bool:
    continues_thread = pick(pick(body, "thread"), "previous_message_id")
    return bool(pick(body, "previous_response_id", "conversation") or continues_thread)


def hit_length_limit(response: object) -> bool:
    choices = pick(response, "choices")
    ending = pick(choices[0], "finish_reason") if isinstance(choices, list) else None
    return (ending or pick(response, "stop_reason", "status")) in (
        "length",
        "max_tokens",
        "incomplete",
    )


def bill_in(response: object) -> Bill:
    usage = pick(response, "usage")
    details = pick(usage, "prompt_tokens_details", "input_tokens_details")
    cached = _count(details, "cached_tokens")
    read = _count(usage, "cache_read_input_tokens")
    written = _count(usage, "cache_creation_input_tokens")
    given = _count(usage, "prompt_tokens")
    if given is None and (given := _count(usage, "input_tokens")) is not None:
        # Anthropic counts cached input apart, and OpenAI counts it in.
        given += (read or 0) + (written or 0)
    output = _count(usage, "completion_tokens", "output_tokens")
    written = written or _count(details, "cache_write_tokens", "cache_creation_tokens") or 0
    return Bill(given, output, read if cached is None else cached, written)


def _count(record: object, *keys: str) -> int | None:
    value = pick(record, *keys)
    # A store that has only one kind of number gives 100 back as 100.0.
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, int) and 0 <= value < 10**12 else None
