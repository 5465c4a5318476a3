"""The attributes of OpenInference, which Arize and Phoenix write."""

import re
from typing import Any

from ...core.dialects import Bill, Json, pick
from ...core.errors import InputError
from ..calls.model_call import is_provider_response
from ..calls.span import Kind, as_body, as_output, sent_options, traced_bill
from ..decode.values import as_dict, as_name, as_records, indexed, unpack
from ..log import Notes
from ..messages import messages_of, read_messages
from ..messages.langchain_messages import to_plain

NAME = "OpenInference spans"
KIND = "openinference.span.kind"

_INSTRUCTING = ("system", "developer")
_KINDS: dict[str, Kind] = {"AGENT": "agent", "TOOL": "tool", "LLM": "model"}


def describe(attributes: Json, name: str) -> tuple[Kind, str]:
    kind = _KINDS.get(as_name(attributes[KIND]).upper(), "other")
    keys = ("agent.name", "graph.node.id") if kind == "agent" else ("tool.name",)
    return kind, as_name(pick(attributes, *keys)) or name


def payload(kind: Kind, attributes: Json, events: object) -> tuple[Any, Any]:
    given, output = attributes.get("input.value"), attributes.get("output.value")
    if kind != "model":
        return given, output
    options = as_dict(unpack(attributes.get("llm.invocation_parameters")))
    tools = [each.get("tool.json_schema") for each in indexed(attributes, "llm.tools")]
    body = {**sent_options(options), **({"tools": tools} if tools else {}), **_input(attributes)}
    said = [_message(each) for each in indexed(attributes, "llm.output_messages")]
    response = unpack(output)
    is_chunk = any("delta" in choice for choice in as_records(pick(response, "choices")))
    if is_provider_response(response) and not is_chunk:
        return body, response
    # A refusal is not among the flattened fields.
    refused = "refusal" in as_name(output) and not any(
        pick(m, "content", "tool_calls") for m in said
    )
    flattened = said and not refused
    return body, {"id": options.get("id"), "messages": said} if flattened else as_output(output)


def bill(attributes: Json) -> Bill:
    names = ("prompt", "completion", "prompt_details.cache_read", "prompt_details.cache_write")
    return traced_bill(*(attributes.get(f"llm.token_count.{name}") for name in names))


def is_whole(attributes: Json) -> bool:
    """Whether one attribute holds all of the input, so that no message can have been dropped."""
    return bool(_raw_body(attributes.get("input.value")))


def has_lost_its_start(attributes: Json) -> bool:
    """The oldest attributes are dropped first, and not every exporter says that it did."""
    first, second = (f"llm.input_messages.{number}.message" for number in (0, 1))
    keys = [key for key in attributes if key.startswith("llm.input_messages.")]
    if f"{first}.role" in keys or not any(key.endswith(".message.role") for key in keys):
        return False
    # The Agents SDK's instrumentation starts at 1 where there are no instructions.
    return f"{second}.role" not in keys or any(key.startswith(first) for key in keys)


def response_id(attributes: Json) -> str:
    """The id of a response of the Responses API, which LangChain keeps deep in its output."""
    found = re.search(r'"id": ?"(resp_\w+)"', as_name(attributes.get("output.value")))
    return found[1] if found else ""


def _input(attributes: Json) -> Json:
    """The raw input where it can be read, since flattening loses images, names and items."""
    given, listed = attributes.get("input.value"), indexed(attributes, "llm.input_messages")
    if has_lost_its_start(attributes):
        listed = [each for each in listed if "message.role" in each]
    flat = list(map(_message, listed))
    body = _raw_body(given)
    if not body:
        return {"messages": flat} if flat else as_body(given)
    first = as_dict(to_plain(messages_of(body)[0]))
    is_instructed = pick(body, "system", "instructions") or first.get("role") in _INSTRUCTING
    if flat and flat[0]["role"] in _INSTRUCTING and not is_instructed:
        return {**body, "system": flat[0]["content"]}
    return body


def _raw_body(given: Any) -> Json:
    """Nothing if the raw input is cut short, or is in a shape of the instrumented library's own."""
    data = unpack(given)
    if not isinstance(data, dict | list):
        return {}
    body = as_body(data)
    try:
        return body if read_messages(messages_of(body), Notes()) else {}
    except InputError:
        return {}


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
