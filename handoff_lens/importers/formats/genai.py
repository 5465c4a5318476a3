"""The attributes of OpenTelemetry's GenAI conventions, in their current and older forms."""

import re
from typing import Any

from ...core.dialects import Bill, Json, pick
from ...core.errors import InputError
from ...core.python_text import read_python
from ..calls.span import Kind, as_body, as_output, cache_counts, traced_bill
from ..decode.values import as_dict, as_list, as_name, as_records, as_text, dig, indexed, unpack
from ..messages.content import loose_object

NAME = "OpenTelemetry GenAI spans"

Events = list[tuple[str, Json]]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("invoke_agent", "agent"), "agent"),
    **dict.fromkeys(("execute_tool", "tool"), "tool"),
    **dict.fromkeys(("chat", "generate_content", "text_completion", "call_llm"), "model"),
}
_KIND_KEYS = ("gen_ai.operation.name", "traceloop.span.kind", "llm.request.type")
_PROMPT_KEYS = {"gen_ai.prompt.0.content", "gen_ai.prompt.0.role", "gen_ai.input.messages"}
ADK = "gcp.vertex.agent."
_ARGUMENT_KEYS = (
    *("gen_ai.tool.call.arguments", "gen_ai.tool.args"),
    *("traceloop.entity.input", f"{ADK}tool_call_args"),
)
_RESULT_KEYS = (
    *("gen_ai.tool.call.result", "gen_ai.output"),
    *("traceloop.entity.output", f"{ADK}tool_response"),
)
# Operations whose spans may hold messages too, though they are no request to a chat model.
_NO_CHAT = re.compile("embed|rerank|retriev|memory|workflow|agent|task|chain|plan|step|guardrail")
_EVENT_ROLES = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}
_PRINTED_PARTS = ("input_text", "output_text", "input_image", "image_url", "input_file", "refusal")
_ITEM_REPRS = ("ResponseFunctionToolCall(", "ResponseReasoningItem(", "ResponseOutputMessage(")


def describe(attributes: Json, name: str) -> tuple[Kind, str]:
    operation = as_name(pick(attributes, *_KIND_KEYS))
    is_model = attributes.keys() & _PROMPT_KEYS and not _NO_CHAT.search(operation)
    kind = _KINDS.get(operation, "model" if is_model or _adk_request(attributes) else "other")
    named = as_name(pick(attributes, f"gen_ai.{kind}.name", "traceloop.entity.name"))
    return kind, "" if named.startswith("(merged") else named or name


def payload(kind: Kind, attributes: Json, events: Events) -> tuple[Any, Any]:
    # The same attributes may be on an event, which keeps content off the span itself.
    fields = {key: value for _, event in events for key, value in event.items()} | attributes
    if kind != "model":
        return pick(fields, *_ARGUMENT_KEYS), pick(fields, *_RESULT_KEYS)
    if request := _adk_request(fields):
        response = fields.get(f"{ADK}llm_response")
        return as_body(request), as_output(response) if unpack(response) else None
    body = {
        "model": fields.get("gen_ai.request.model"),
        "system": _instructions(fields.get("gen_ai.system_instructions")),
        "tools": unpack(fields.get("gen_ai.tool.definitions"))
        or indexed(fields, "llm.request.functions"),
        "messages": list(
            map(_restore_parts, _messages(fields, "gen_ai.input.messages", "gen_ai.prompt"))
        )
        or [_event(_EVENT_ROLES[name], event) for name, event in events if name in _EVENT_ROLES],
    }
    said = _messages(fields, "gen_ai.output.messages", "gen_ai.completion") or [
        _event("assistant", event) for name, event in events if name == "gen_ai.choice"
    ]
    said = said or _plain_output(fields.get("gen_ai.output"))
    return body, [item for message in said for item in _restore_items(message)]


def bill(attributes: Json) -> Bill:
    def count(*names: str) -> Any:
        return pick(attributes, *(f"gen_ai.usage.{name}" for name in names))

    return traced_bill(
        count("input_tokens", "prompt_tokens"),
        count("output_tokens", "completion_tokens"),
        *cache_counts({k: v for k, v in attributes.items() if k.startswith("gen_ai.usage.")}),
    )


def is_whole(attributes: Json) -> bool:
    """Whether one attribute holds all of the input, so that no message can have been dropped."""
    return "gen_ai.input.messages" in attributes


def _adk_request(attributes: Json) -> Any:
    """Google ADK writes an empty object where there is no request, or it was told to keep none."""
    request = attributes.get(f"{ADK}llm_request")
    return None if request == "{}" else request


def _plain_output(value: Any) -> list[Any]:
    """`gen_ai.output` holds a reply's words, or its calls, or whole messages."""
    records = as_records(unpack(value))
    if records and all("tool.name" in record for record in records):
        calls = [{"name": each["tool.name"], "args": each.get("tool.args")} for each in records]
        return [{"role": "assistant", "tool_calls": calls}]
    if records and all("role" in record for record in records):
        return records
    return [{"role": "assistant", "content": as_text(value)}] if value else []


def _instructions(value: Any) -> Any:
    parts = unpack(value)
    return parts if isinstance(parts, list) else value


def _messages(fields: Json, key: str, older: str) -> list[Any]:
    for name in (key, older):
        if isinstance(listed := unpack(fields.get(name)), list):
            return [unpack(message) for message in listed]
    if fields.get(key):
        raise InputError(f"{key} is not a JSON list. The exporter may have cut it short.")
    role = "user" if older == "gen_ai.prompt" else "assistant"
    return [
        {"role": role, **each, "content": _content(each), "tool_calls": _flat_calls(each)}
        for each in indexed(fields, older)
    ]


def _content(message: Json) -> Any:
    """Blocks are saved as JSON text, and so is a tool's result that must stay text."""
    content = message.get("content")
    blocks = as_list(unpack(content))
    typed = blocks and all(dig(block, "type") for block in blocks)
    return blocks if typed and message.get("role") != "tool" else content


def _event(role: str, event: Json) -> Json:
    fields = as_dict(unpack(event.get("gen_ai.event.content"))) or event
    message = as_dict(unpack(fields.get("message"))) or fields
    content = message.get("content", fields.get("message") if message is fields else None)
    blocks = as_records(unpack(content)) if role != "tool" else []
    return {
        "role": role,
        "id": message.get("id"),
        "content": blocks if blocks and isinstance(unpack(content), list) else content,
        "tool_calls": unpack(message.get("tool_calls")) or _flat_calls(message),
    }


def _flat_calls(message: Json) -> list[Json]:
    return [
        {key.removeprefix("function."): value for key, value in call.items()}
        for call in indexed(message, "tool_calls")
    ]


def _restore_items(message: Any) -> list[Any]:
    """The Agents SDK's instrumentation writes a call as the `repr` of its item or its message."""
    parts = as_records(dig(message, "parts"))
    whole = _printed(parts[0]) if len(parts) == 1 else {}
    if whole.keys() >= {"role", "tool_calls"}:
        return [whole]
    reprs = [part for part in parts if as_name(part.get("content")).startswith(_ITEM_REPRS)]
    if not reprs:
        return [message]
    words = {**message, "parts": [part for part in parts if part not in reprs]}
    return [words, *(read_python(part["content"]) for part in reprs)]


def _restore_parts(message: Any) -> Any:
    """It prints the parts of a message too."""
    if not (parts := as_records(dig(message, "parts"))):
        return message
    printed = zip(map(_printed, parts), parts, strict=True)
    kept = [inner if inner.get("type") in _PRINTED_PARTS else part for inner, part in printed]
    return {**message, "parts": kept}


def _printed(part: Json) -> Json:
    text = as_name(part.get("content"))
    return as_dict(loose_object(text)) if text.startswith("{'") else {}
