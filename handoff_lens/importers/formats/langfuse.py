"""Langfuse traces, from its UI, its SDKs or its API, and bare lists of observations."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ...core.dialects import Bill, Json, call_in, calls_in, pick
from ..calls.span import (
    Kind,
    Span,
    as_body,
    as_output,
    cache_counts,
    graph_agent,
    is_aside,
    token_count,
    traced_bill,
)
from ..calls.spans import find_traces, seconds
from ..decode.values import as_dict, as_list, as_name, as_records, dig, unpack
from ..log import Found

NAME = "Langfuse traces"
NAMES = (NAME,)

_KINDS: dict[str, Kind] = {"AGENT": "agent", "TOOL": "tool", "GENERATION": "model"}
_TYPES = {*_KINDS, "SPAN", "CHAIN", "EVENT", "GUARDRAIL", "RETRIEVER", "EMBEDDING", "EVALUATOR"}
_SILENT = (
    "this Langfuse export holds no generation with its messages. Download the trace with its "
    "observations, and with their inputs and outputs."
)


def find(data: Any) -> list[Found]:
    # The API gives a page at a time, under `data`.
    records = [each for page in as_records(data) for each in as_records(page.get("data", page))]
    if not any(_is_trace(record) or _is_observation(record) for record in records):
        return []
    spans: dict[object, Span] = {}
    for number, (observation, trace) in enumerate(_observations(records)):
        span = _span(observation, trace)
        # Pages overlap if observations arrive while they are fetched.
        spans[(span.trace, span.id) if span.id else number] = span
    return find_traces(NAME, list(spans.values()), _SILENT)


def _is_trace(record: Json) -> bool:
    trace = as_dict(record.get("trace")) or record
    if "observations" in trace.keys() | record.keys() and "id" in trace:
        return True
    return any(map(_is_observation, as_records(record.get("observations"))))


def _is_observation(record: Json) -> bool:
    placed = pick(record, "traceId", "trace_id") or {"id", "startTime"} <= record.keys()
    return as_name(record.get("type")) in _TYPES and bool(placed)


def _observations(records: list[Json]) -> Iterator[tuple[Json, Json]]:
    """Each observation with its trace."""
    path: list[Any] = []
    for record in records:
        trace = as_dict(record.get("trace")) or record
        if listed := record.get("observations") or trace.get("observations"):
            yield from ((observation, trace) for observation in as_records(listed))
        elif isinstance(depth := record.get("depth"), int):
            # The log view lists the tree from the top down, with depths in place of parents.
            path = [*path[:depth], record.get("id")]
            parent = path[-2] if len(path) > 1 else None
            yield {"parentObservationId": parent, **record}, {}
        elif _is_observation(record):
            yield record, {}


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
        session=as_name(pick({**observation, **trace}, "sessionId", "session_id")),
        model=as_name(pick(observation, "model", "providedModelName", "provided_model_name"))
        or as_name(dig(unpack(observation.get("metadata")), "ls_model_name")),
        bill=_bill(observation),
    )


def _bill(observation: Json) -> Bill:
    usage = as_dict(unpack(pick(observation, "usageDetails", "usage_details", "usage")))
    counts = {key: token_count(value) or 0 for key, value in usage.items()}
    if "input" not in counts:
        flat = pick(observation, "inputUsage", "promptTokens")
        return traced_bill(flat, pick(observation, "outputUsage", "completionTokens"))
    given, output = counts["input"], counts.get("output", 0)
    # Langfuse keeps cached and reasoning tokens apart, though some integrations count them in.
    if counts.get("total") != given + output:
        given = sum(count for key, count in counts.items() if "input" in key)
        output = sum(count for key, count in counts.items() if "output" in key)
    return traced_bill(given, output, *cache_counts(counts))


def _payload(observation: Json) -> tuple[Any, Any]:
    return observation.get("input"), observation.get("output")


def _model_payload(observation: Json) -> tuple[Json, Any]:
    body = as_body(observation.get("input"))
    messages = as_list(body.get("messages"))
    if schemas := [message["content"] for message in messages if _is_schema(message)]:
        body = {**body, "tools": schemas}
    if messages:
        body = {**body, "messages": list(_with_roles(messages))}
    failed = observation.get("level") == "ERROR"
    return body, None if failed else as_output(observation.get("output"))


def _with_roles(messages: list[Any]) -> Iterator[Any]:
    """Some integrations write a tool's name in place of its result's role."""
    called: set[str] = set()
    for message in messages:
        role, extra = as_name(dig(message, "role")), dig(message, "additional_kwargs")
        if role in called and role not in ("", "user", "assistant", "system", "tool"):
            call_id = message.get("tool_call_id") or dig(extra, "tool_call_id")
            yield {**message, "role": "tool", "name": role, "tool_call_id": call_id}
        elif not _is_schema(message):
            calls = as_records(calls_in(message) or calls_in(extra))
            called.update(as_name(call_in(call)[1]) for call in calls)
            yield message


def _is_schema(message: Any) -> bool:
    """The LangChain integration lists each tool's definition as a message of role `tool`."""
    if dig(message, "role") != "tool" or dig(message, "tool_call_id"):
        return False
    content = as_dict(dig(message, "content"))
    return "function" in content or {"name", "description"} <= content.keys()
