"""Langfuse traces, from its UI, its SDKs or its API, and bare lists of observations."""

from functools import partial
from typing import Any

from ...dialects import pick
from ...request import Json
from ..calls.spans import (
    Kind,
    Span,
    as_body,
    as_output,
    find_traces,
    graph_agent,
    is_aside,
    seconds,
)
from ..decode.values import as_dict, as_list, as_name, as_records, dig
from ..log import Found

NAME = "Langfuse traces"
NAMES = (NAME,)

_KINDS: dict[str, Kind] = {"AGENT": "agent", "TOOL": "tool", "GENERATION": "model"}
_TYPES = {*_KINDS, "SPAN", "CHAIN", "EVENT", "GUARDRAIL"}
_SILENT = (
    "this Langfuse export holds no generation with its messages. Download the trace with its "
    "observations, and with their inputs and outputs."
)


def find(data: Any) -> list[Found]:
    records = as_records(as_dict(data).get("data", data))
    if not any(_is_trace(record) or _is_observation(record) for record in records):
        return []
    return find_traces(NAME, [span for record in records for span in _spans(record)], _SILENT)


def _is_trace(record: Json) -> bool:
    trace = as_dict(record.get("trace")) or record
    return "observations" in trace.keys() | record.keys() and "id" in trace


def _is_observation(record: Json) -> bool:
    return as_name(record.get("type")) in _TYPES and bool(pick(record, "traceId", "trace_id"))


def _spans(record: Json) -> list[Span]:
    if _is_observation(record):
        return [_span(record, {})]
    trace = as_dict(record.get("trace")) or record
    observations = record.get("observations") or trace.get("observations")
    return [_span(observation, trace) for observation in as_records(observations)]


def _span(observation: Json, trace: Json) -> Span:
    kind = _KINDS.get(as_name(observation.get("type")), "other")
    return Span(
        id=as_name(observation.get("id")),
        parent=as_name(pick(observation, "parentObservationId", "parent_observation_id")),
        trace=as_name(pick(observation, "traceId", "trace_id") or trace.get("id")),
        start=seconds(pick(observation, "startTime", "start_time")),
        kind=kind,
        name=as_name(observation.get("name")),
        read=partial(_model_payload if kind == "model" else _payload, observation),
        agent=graph_agent(observation.get("metadata")),
        aside=is_aside(observation.get("type"), observation.get("metadata")),
        session=as_name(pick(trace or observation, "sessionId", "session_id")),
    )


def _payload(observation: Json) -> tuple[Any, Any]:
    return observation.get("input"), observation.get("output")


def _model_payload(observation: Json) -> tuple[Json, Any]:
    body = as_body(observation.get("input"))
    messages = as_list(body.get("messages"))
    if schemas := [message["content"] for message in messages if _is_schema(message)]:
        said = [message for message in messages if not _is_schema(message)]
        body = {**body, "tools": schemas, "messages": said}
    failed = observation.get("level") == "ERROR"
    return body, None if failed else as_output(observation.get("output"))


def _is_schema(message: Any) -> bool:
    """The LangChain integration lists each tool's definition as a message of role `tool`."""
    if dig(message, "role") != "tool" or dig(message, "tool_call_id"):
        return False
    content = as_dict(dig(message, "content"))
    return "function" in content or {"name", "description"} <= content.keys()
