"""The bytes of a reply, streamed or not, as the body that an unstreamed call returns."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

Json = dict[str, Any]

# Some servers repeat these in every delta, where other strings arrive in pieces.
_WHOLE = {"role", "id", "type", "name", "format"}
_FINAL_EVENTS = {"response.completed", "response.incomplete", "response.failed"}
_PART_FIELDS = {"output_text": "text", "refusal": "refusal", "reasoning_text": "text"}
_ITEM_FIELDS = {"function_call_arguments": "arguments", "custom_tool_call_input": "input"}


def read_reply(status: int, body: bytes) -> Json:
    whole = _parse(body)
    if status >= 400:
        return _http_error(status, whole, body)
    if whole is not None:
        return whole
    events = list(_events(body))
    if not events:
        return {"error": {"status": status, "message": "The reply was cut short or is not JSON."}}
    for event in events:
        if event.get("error") or event.get("type") == "error":
            return {"error": _as_error(event.get("error") or event)}
    if any(event.get("type") == "message_start" for event in events):
        return _anthropic_message(events)
    is_responses = any(str(event.get("type")).startswith("response.") for event in events)
    return _response(events) if is_responses else _completion(events)


def _parse(data: bytes) -> Json | None:
    with suppress(ValueError):
        if isinstance(value := json.loads(data), dict):
            return value
    return None


def _http_error(status: int, whole: Json | None, body: bytes) -> Json:
    """The body is empty where the client retried without reading it."""
    error = (whole.get("error") or whole) if whole else body.decode("utf-8", "replace")
    return {"error": {**_as_error(error or f"HTTP {status}"), "status": status}}


def _as_error(error: object) -> Json:
    return error if isinstance(error, dict) else {"message": str(error)}


def _events(body: bytes) -> Iterator[Json]:
    """Leaves out comments, `[DONE]`, and the half event at which a stream was abandoned."""
    text = re.sub(rb"\r\n?", b"\n", body.removeprefix(b"\xef\xbb\xbf"))
    for block in text.split(b"\n\n"):
        data = [line[5:] for line in block.split(b"\n") if line.startswith(b"data:")]
        if event := _parse(b"\n".join(data)):
            yield event


def _completion(chunks: list[Json]) -> Json:
    completion: Json = {}
    choices: dict[int, Json] = {}
    for chunk in chunks:
        completion |= {key: value for key, value in chunk.items() if value}
        for part in chunk.get("choices") or []:
            index = part.get("index") or 0
            message = {"role": "assistant", "content": None}
            empty = {"index": index, "message": message, "finish_reason": None}
            _add_to_choice(choices.setdefault(index, empty), part)
    for choice in choices.values():
        _tidy(choice["message"])
    # Padding that hides the length of each chunk.
    completion.pop("obfuscation", None)
    ordered = [choices[index] for index in sorted(choices)]
    return {**completion, "object": "chat.completion", "choices": ordered}


def _add_to_choice(choice: Json, part: Json) -> None:
    delta = dict(part.get("delta") or {})
    for call in delta.pop("tool_calls", None) or []:
        _merge(_call_for(choice["message"].setdefault("tool_calls", []), call), call)
    _merge(choice["message"], delta)
    _merge(choice, {"logprobs": part.get("logprobs")})
    choice["finish_reason"] = part.get("finish_reason") or choice["finish_reason"]


def _call_for(calls: list[Json], delta: Json) -> Json:
    """Some servers give every call the same index, or none: there a new id starts a new call."""
    for call in reversed(calls):
        same_id = not (delta.get("id") and call.get("id")) or delta["id"] == call["id"]
        if same_id and call.get("index") == delta.get("index"):
            return call
    calls.append({})
    return calls[-1]


def _merge(whole: Json, delta: Json) -> None:
    for key, value in delta.items():
        held = whole.get(key)
        if isinstance(held, dict) and isinstance(value, dict):
            _merge(held, value)
        elif isinstance(held, list) and isinstance(value, list):
            held.extend(value)
        elif isinstance(held, str) and isinstance(value, str):
            whole[key] = (held or value) if key in _WHOLE else held + value
        elif value is not None:
            whole[key] = value


def _tidy(message: Json) -> None:
    for call in message.get("tool_calls", []):
        call.pop("index", None)
        call.setdefault("type", "function")
        message["content"] = message["content"] or None


def _response(events: list[Json]) -> Json:
    response: Json = {"object": "response"}
    for event in events:
        response |= event.get("response") or {}
    if not any(event.get("type") in _FINAL_EVENTS for event in events):
        response["status"] = "incomplete"
    # The final event holds the whole output, but it may never come, and some servers omit that.
    return {**response, "output": response.get("output") or _output(events)}


def _output(events: list[Json]) -> list[Json]:
    items: dict[int, Json] = {}
    for event in events:
        index = event.get("output_index", 0)
        if str(event.get("type")).startswith("response.output_item."):
            items[index] = event["item"]
        elif index in items:
            _add_to_item(items[index], event)
    return [items[index] for index in sorted(items)]


def _add_to_item(item: Json, event: Json) -> None:
    subject, _, step = str(event.get("type")).removeprefix("response.").rpartition(".")
    if (subject, step) == ("content_part", "added"):
        _merge(item, {"content": [event["part"]]})
    elif step == "delta" and subject in _PART_FIELDS and item.get("content"):
        _merge(item["content"][-1], {_PART_FIELDS[subject]: event["delta"]})
    elif step == "delta" and subject in _ITEM_FIELDS:
        _merge(item, {_ITEM_FIELDS[subject]: event["delta"]})


def _anthropic_message(events: list[Json]) -> Json:
    message: Json = {}
    blocks: dict[int, Json] = {}
    for event in events:
        match event.get("type"):
            case "message_start":
                message = event["message"]
            case "content_block_start":
                blocks[event["index"]] = event["content_block"]
            case "content_block_delta":
                _add_to_block(blocks[event["index"]], event["delta"])
            case "message_delta":
                # Its counts are totals, and those that it leaves null stand as they were.
                counts = {k: n for k, n in (event.get("usage") or {}).items() if n is not None}
                message |= {**event["delta"], "usage": (message.get("usage") or {}) | counts}
    for block in blocks.values():
        if arguments := block.pop("partial_json", ""):
            block["input"] = _parse(arguments.encode(errors="replace")) or {}
    return {**message, "content": [blocks[index] for index in sorted(blocks)]}


def _add_to_block(block: Json, delta: Json) -> None:
    if "citation" in delta:
        _merge(block, {"citations": [delta["citation"]]})
    else:
        _merge(block, {key: value for key, value in delta.items() if key != "type"})
