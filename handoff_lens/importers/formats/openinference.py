"""The attributes of OpenInference, which Arize and Phoenix write."""

from typing import Any

from ...dialects import pick
from ...request import Json
from ..calls.spans import Kind, as_body, as_output
from ..decode.values import as_dict, as_name, as_records, indexed, unpack

NAME = "OpenInference spans"
KIND = "openinference.span.kind"

_KINDS: dict[str, Kind] = {"AGENT": "agent", "TOOL": "tool", "LLM": "model"}


def describe(attributes: Json, name: str) -> tuple[Kind, str]:
    kind = _KINDS.get(as_name(attributes[KIND]).upper(), "other")
    keys = ("agent.name", "graph.node.id") if kind == "agent" else ("tool.name",)
    return kind, as_name(pick(attributes, *keys)) or name


def payload(kind: Kind, attributes: Json, events: object) -> tuple[Any, Any]:
    given, output = attributes.get("input.value"), attributes.get("output.value")
    if kind != "model":
        return given, output
    messages = [_message(each) for each in indexed(attributes, "llm.input_messages")]
    body = {"messages": _with_images(messages, given)} if messages else as_body(given)
    tools = [each.get("tool.json_schema") for each in indexed(attributes, "llm.tools")]
    options = as_dict(unpack(attributes.get("llm.invocation_parameters")))
    body = {
        "tools": tools or options.get("tools"),
        "previous_response_id": options.get("previous_response_id"),
        **body,
    }
    said = [_message(each) for each in indexed(attributes, "llm.output_messages")]
    # A refusal is not among the flattened fields.
    refused = "refusal" in as_name(output) and not any(
        pick(m, "content", "tool_calls") for m in said
    )
    flattened = said and not refused
    return body, {"id": options.get("id"), "messages": said} if flattened else as_output(output)


def _with_images(messages: list[Json], given: Any) -> list[Json]:
    """Some instrumentations flatten a user's words and leave the images in the raw input."""
    raw = as_records(unpack(given)) if '"image_url"' in as_name(given) else []
    if len(raw) != len(messages):
        return messages
    return [
        whole if flat["role"] == whole.get("role") == "user" else flat
        for flat, whole in zip(messages, raw, strict=True)
    ]


def _message(fields: Json) -> Json:
    blocks = [_block(each) for each in indexed(fields, "message.contents")]
    calls = [_call(each) for each in indexed(fields, "message.tool_calls")]
    role = fields.get("message.role") or ("assistant" if calls else "user")
    call_id = fields.get("message.tool_call_id")
    return {
        # Anthropic's results are in user messages, and Gemini's replies are the model's.
        "role": "tool" if call_id else "assistant" if role == "model" else role,
        "name": fields.get("message.name"),
        "content": [block for block in blocks if block] or fields.get("message.content"),
        "tool_calls": calls,
        "tool_call_id": call_id,
    }


def _block(fields: Json) -> Json:
    kind = as_name(fields.get("message_content.type")) or "text"
    if kind == "tool_use":
        return {}
    url = pick(fields, "message_content.image.image.url", "message_content.image.url")
    return {"type": kind, "text": fields.get("message_content.text"), "image_url": url}


def _call(fields: Json) -> Json:
    return {
        "id": fields.get("tool_call.id"),
        "name": fields.get("tool_call.function.name"),
        "arguments": fields.get("tool_call.function.arguments"),
    }
