"""The attributes of MLflow's spans, in versions 2 and 3 of its traces."""

import json
import re
from typing import Any

from ...core.dialects import Bill, Json
from ..calls.span import Kind, as_body, as_output, cache_counts, sent_options, traced_bill
from ..decode.values import as_dict, as_list, as_name, as_records, dig, unpack
from ..messages import messages_of

NAME = "MLflow traces"
KIND = "mlflow.spanType"

_KINDS: dict[str, Kind] = {"AGENT": "agent", "TOOL": "tool", "LLM": "model", "CHAT_MODEL": "model"}
# How a client's marker for an argument that was not given is printed.
_NOT_GIVEN = re.compile(r"NOT_GIVEN|<[\w.]+\.(Omit|NotGiven) object at \w+>")


def decoded(attributes: Json) -> Json:
    """MLflow saves every value as JSON text, even a text."""
    return {key: _decoded(value) for key, value in attributes.items()}


def session_of(trace: Json) -> str:
    info = as_dict(trace.get("info")) or trace
    metadata = info.get("trace_metadata") or info.get("request_metadata")
    return as_name(dig(metadata, "mlflow.trace.session"))


def describe(attributes: Json, name: str) -> tuple[Kind, str]:
    kind = _KINDS.get(as_name(attributes[KIND]).upper(), "other")
    return kind, re.sub(r"\.a?run$", "", name) if kind == "agent" else name


def payload(kind: Kind, attributes: Json, events: object) -> tuple[Any, Any]:
    given, output = attributes.get("mlflow.spanInputs"), attributes.get("mlflow.spanOutputs")
    if kind != "model":
        return given, output
    if isinstance(given, dict):
        given = {k: v for k, v in given.items() if not _NOT_GIVEN.fullmatch(as_name(v)[:200])}
    body = {**sent_options(attributes.get("invocation_params")), **as_body(given)}
    body["tools"] = as_records(body.get("tools")) or attributes.get("mlflow.chat.tools")
    # Version 2 also lists the messages in one shape for every library, with the reply last.
    listed = as_list(attributes.get("mlflow.chat.messages"))
    if listed and not messages_of(body):
        has_reply = dig(listed[-1], "role") == "assistant"
        body["messages"], output = (listed[:-1], listed[-1]) if has_reply else (listed, output)
    return body, as_output(_with_endings(output))


def bill(attributes: Json) -> Bill:
    usage = as_dict(attributes.get("mlflow.chat.tokenUsage"))
    return traced_bill(usage.get("input_tokens"), usage.get("output_tokens"), *cache_counts(usage))


def is_whole(attributes: Json) -> bool:
    """One attribute holds all of the input, so no message can have been dropped."""
    return True


def _decoded(value: Any) -> Any:
    if not (isinstance(value, str) and value.startswith('"')):
        return None if value == "null" else unpack(value)
    try:
        return json.loads(value, strict=False)
    except ValueError:
        return value


def _with_endings(output: Any) -> Any:
    """For LangChain, MLflow may leave `finish_reason` empty, which would pass for a cut."""
    if not (choices := as_records(dig(output, "choices"))):
        return output
    ended = [{**each, "finish_reason": each.get("finish_reason") or "stop"} for each in choices]
    return {**output, "choices": ended}
