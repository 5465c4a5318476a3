"""Gemini's `contents` and `parts`, put in the shape of Chat Completions.

Its REST API writes keys in camel case, and its Python SDK in snake case.
"""

import hashlib
import json
import re
from collections import Counter
from typing import Any

from ...core.dialects import Json, call_in, pick
from ..decode.values import as_dict, as_list, as_name, as_records, as_text, check_count, dig

MODEL = "gemini"
"""Stands for a model that the file does not name, so that its tokens are marked as rough."""

# How many unanswered calls are weighed for one result, which keeps the work linear.
_MOST_WAITING = 100
_ABOUT_A_PART = ("thought", "thought_signature", "video_metadata", "media_resolution")


def is_content(value: Any) -> bool:
    """The GenAI conventions have `parts` too, but give each a type."""
    parts = as_records(dig(value, "parts"))
    return bool(parts) and not any("type" in part for part in parts)


def is_response(value: Any) -> bool:
    """Whether it is a response of the API, or of Google ADK, which keeps only one candidate."""
    return bool(as_list(dig(value, "candidates"))) or is_content(dig(value, "content"))


def as_chat_request(body: Json) -> Json:
    """A Gemini request as a Chat one. Any other request is left as it is."""
    contents = body.get("contents") or body.get("messages")
    if not body.get("contents") and not any(map(is_content, as_list(contents)[:3])):
        return body
    settings = {**_fields(body.get("config")), **_fields(body)}
    instructions = _words(settings.get("system_instruction") or body.get("system"))
    system = [{"role": "system", "content": instructions}] if instructions else []
    tools = [each for tool in as_records(settings.get("tools")) for each in _tools(tool)]
    return {
        "model": as_name(body.get("model")).removeprefix("models/"),
        "messages": [*system, *_History().messages(as_list(contents) or [contents])],
        **({"tools": tools} if tools else {}),
    }


def as_chat_response(response: Any, request: Json, model: str = "") -> Any:
    """A Gemini response as a Chat one, with the ids that its calls have in later requests."""
    if not is_response(response):
        return response
    fields, history = _fields(response), _History()
    for message in as_records(request.get("messages")):
        for call in as_records(message.get("tool_calls")):
            history.next_id(*call_in(call)[1:])
    candidates = as_records(fields.get("candidates")) or [fields]
    usage = {k: v for k, v in _fields(fields.get("usage_metadata")).items() if isinstance(v, int)}
    return {
        "model": fields.get("model_version") or model or MODEL,
        "choices": [_choice(_fields(candidate), history) for candidate in candidates],
        "usage": {
            "prompt_tokens": usage.get("prompt_token_count"),
            "completion_tokens": usage.get("candidates_token_count", 0)
            + usage.get("thoughts_token_count", 0),
            "prompt_tokens_details": {"cached_tokens": usage.get("cached_content_token_count")},
        },
    }


def _choice(candidate: Json, history: "_History") -> Json:
    said = history.messages([{**as_dict(candidate.get("content")), "role": "model"}])
    ending = "length" if candidate.get("finish_reason") == "MAX_TOKENS" else "stop"
    return {"message": said[-1], "finish_reason": ending}


class _History:
    """Gives calls ids of our own. Gemini needs none, and ADK takes its own out of requests."""

    def __init__(self) -> None:
        self._made = Counter[str]()
        self._waiting: list[tuple[Json, str]] = []

    def next_id(self, name: Any, arguments: Any) -> str:
        call = ascii((name, arguments))
        self._made[call] += 1
        return "call_" + hashlib.sha256(f"{call}{self._made[call]}".encode()).hexdigest()[:12]

    def messages(self, contents: list[Any]) -> list[Json]:
        check_count(len(contents), "messages in a conversation")
        if not any(as_dict(each).keys() & {"parts", "role"} for each in contents):
            # The SDK takes a text, or a list of parts, for one message of the user's.
            contents = [{"parts": contents}]
        return [message for content in contents for message in self._messages(content)]

    def _messages(self, value: Any) -> list[Json]:
        content = value if isinstance(value, dict) else {"parts": [value]}
        if "parts" not in content and "content" in content:
            return [content]
        role = as_name(content.get("role")).lower() or "user"
        message: Json = {**content, "role": "assistant" if role == "model" else role, "parts": None}
        given = as_list(content.get("parts"))
        check_count(len(given), "parts in a message")
        if role == "model":
            self._waiting = self._waiting[-_MOST_WAITING:]
        blocks, calls, results = [], [], []
        for part in (_fields(each) if isinstance(each, dict) else {"text": each} for each in given):
            if "function_call" in part:
                calls.append(self._call(as_dict(part["function_call"])))
            elif "function_response" in part:
                results.append(self._result(as_dict(part["function_response"])))
            elif part.get("thought"):
                message["reasoning"] = part.get("text")
            else:
                blocks += [_block(key, part[key]) for key in part if key not in _ABOUT_A_PART]
        if results and not blocks and not calls:
            return results
        return [*results, {**message, "content": blocks or None, "tool_calls": calls}]

    def _call(self, call: Json) -> Json:
        arguments = json.dumps(call.get("args") or {}, ensure_ascii=False, sort_keys=True)
        call_id = self.next_id(call.get("name"), arguments)
        self._waiting.append((call, call_id))
        return {"id": call_id, "function": {"name": call.get("name"), "arguments": arguments}}

    def _result(self, result: Json) -> Json:
        key = "id" if result.get("id") else "name"
        near = self._waiting[: 2 * _MOST_WAITING]
        named = [each for each in near if each[0].get("name") == result.get("name")]
        asking = [each for each in named if each[0].get(key) == result.get(key)] or named
        if asking:
            self._waiting.remove(asking[0])
        return {
            "role": "tool",
            "name": result.get("name"),
            "tool_call_id": asking[0][1] if asking else "",
            "content": as_text(result.get("response")),
        }


def _block(key: str, value: Any) -> Json:
    if key == "text":
        return {"type": "text", "text": as_text(value)}
    fields = _fields(value)
    kind, data, uri = (as_name(fields.get(name)) for name in ("mime_type", "data", "file_uri"))
    if kind.startswith("image/") and (data or uri):
        # The Python SDK saves bytes in the alphabet for URLs.
        plain = data.replace("-", "+").replace("_", "/")
        return {"type": "image_url", "image_url": {"url": uri or f"data:{kind};base64,{plain}"}}
    return {**fields, "type": key}


def _tools(tool: Json) -> list[Json]:
    fields = _fields(tool)
    if "name" in fields or "function" in fields:
        return [tool]
    declared = map(_fields, as_records(fields.pop("function_declarations", None)))
    functions = [
        {
            "name": each.get("name"),
            "description": each.get("description"),
            "parameters": _schema(pick(each, "parameters_json_schema", "parameters")),
        }
        for each in declared
    ]
    hosted = [{"type": name} for name in fields]
    return [*({"type": "function", "function": each} for each in functions), *hosted]


def _schema(value: Any) -> Any:
    """Gemini writes types in capitals, and its SDK writes out every key that is not set."""
    if isinstance(value, list):
        return list(map(_schema, value))
    if not isinstance(value, dict):
        return value
    return {
        key: inner.lower() if key == "type" and isinstance(inner, str) else _schema(inner)
        for key, inner in value.items()
        if inner is not None
    }


def _words(value: Any) -> str:
    parts = as_list(dig(value, "parts")) or as_list(value) or [value]
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return "\n".join(as_text(text) for text in texts if text)


def _fields(record: Any) -> Json:
    """The keys that are set, in snake case."""
    return {
        re.sub(r"(?<=[a-z])([A-Z])", r"_\1", str(key)).lower(): value
        for key, value in as_dict(record).items()
        if value is not None
    }
