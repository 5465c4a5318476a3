"""OpenTelemetry spans, as OTLP or as plain lists, with OpenInference or GenAI attributes."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ...core.dialects import Json, pick
from ..calls.span import NO_BILL, Span, graph_agent, is_aside, token_count
from ..calls.spans import find_traces, seconds
from ..decode.values import as_dict, as_list, as_name, as_records, dig, unpack
from ..log import Found
from . import genai, openinference

NAMES = (openinference.NAME, genai.NAME)

_WRAPPERS = (
    *("resourceSpans", "resource_spans", "batches"),
    *("scopeSpans", "scope_spans", "instrumentationLibrarySpans"),
    *("spans", "data", "trace"),
)
_PREFIXES = ("gen_ai.", "openinference.")
_ID_KEYS = ("span_id", "spanId", "spanID", "context.span_id")
_MODEL_KEYS = ("gen_ai.response.model", "llm.model_name", "gen_ai.request.model")
_DROPPED_KEYS = ("droppedAttributesCount", "dropped_attributes_count", "dropped_attributes")
_SILENT = (
    "these spans hold no model call with its messages. Turn on the capture of message content, "
    "or record a call log."
)


def find(data: Any) -> list[Found]:
    records = [(record, _attributes(record)) for record in _records(data)]
    if not any(key.startswith(_PREFIXES) for _, attributes in records for key in attributes):
        return []
    inference = any(openinference.KIND in attributes for _, attributes in records)
    spans = [_span(record, attributes) for record, attributes in records]
    return find_traces(openinference.NAME if inference else genai.NAME, spans, _SILENT)


def _records(data: Any) -> Iterator[Json]:
    for record in as_records(data):
        if pick(record, *_ID_KEYS) or dig(record, "context", "span_id"):
            yield record
        else:
            yield from _records(pick(record, *_WRAPPERS))


def _span(record: Json, attributes: Json) -> Span:
    events = [(as_name(e.get("name")), _attributes(e)) for e in as_records(record.get("events"))]
    convention = openinference if openinference.KIND in attributes else genai
    kind, name = convention.describe(attributes, as_name(pick(record, "name", "operationName")))
    fields = {**as_dict(record.get("context")), **record}
    parent = pick(record, "parent_span_id", "parentSpanId", "parent_id", "parentId")
    metadata = attributes.get("metadata") or _traceloop_metadata(attributes)
    dropped = kind == "model" and _has_dropped(record, attributes)
    bills = (each.bill(attributes) for each in (convention, genai))
    return Span(
        id=as_name(pick(fields, *_ID_KEYS)),
        parent=as_name(parent or dig(record, "parentSpanContext", "spanId") or _jaeger(record)),
        trace=as_name(pick(fields, "trace_id", "traceId", "traceID", "context.trace_id")),
        start=seconds(
            pick(record, "start_time", "startTime", "startTimeUnixNano", "start_time_unix_nano")
        ),
        kind=kind,
        name=name,
        read=partial(convention.payload, kind, attributes, events),
        agent=graph_agent(metadata),
        aside=is_aside(pick(attributes, openinference.KIND, "gen_ai.operation.name"), metadata),
        session=as_name(pick(attributes, "session.id", "gen_ai.conversation.id")),
        call_id=as_name(pick(attributes, "gen_ai.tool.call.id", "tool.id")),
        model=as_name(pick(attributes, *_MODEL_KEYS)),
        bill=next((bill for bill in bills if bill.input), NO_BILL),
        response_id=as_name(attributes.get("gen_ai.response.id"))
        or openinference.response_id(attributes),
        dropped=dropped,
        partial=dropped and not convention.is_whole(attributes),
    )


def _has_dropped(record: Json, attributes: Json) -> bool:
    counts = (token_count(record.get(key)) for key in _DROPPED_KEYS)
    return any(counts) or openinference.has_lost_its_start(attributes)


def _jaeger(record: Json) -> Any:
    return next((each.get("spanID") for each in as_records(record.get("references"))), None)


def _traceloop_metadata(attributes: Json) -> Json:
    keys = ("langgraph_checkpoint_ns", "langgraph_node")
    return {key: attributes.get(f"traceloop.association.properties.{key}") for key in keys}


def _attributes(record: Json) -> Json:
    """Attributes under their dotted names, whichever way the exporter wrote them."""
    given = unpack(pick(record, "attributes", "tags"))
    if isinstance(given, list):
        return _pairs(given)
    # Phoenix's data frames have a column for each attribute, and its database nests them.
    columns = {k.removeprefix("attributes."): v for k, v in record.items() if "attributes." in k}
    flat = dict(_flatten({**as_dict(given), **columns}, ""))
    if (kind := as_name(record.get("span_kind"))) in ("LLM", "TOOL", "AGENT", "CHAIN"):
        flat.setdefault(openinference.KIND, kind)
    return flat


def _flatten(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    listed = path.endswith(("put_messages", "tool_calls", "message.contents", "llm.tools"))
    if isinstance(value, list) and listed:
        value = dict(enumerate(value))
    whole = path.endswith(("value", "json_schema", "arguments", "result", "metadata", "content"))
    if isinstance(value, dict) and not (whole and not path.endswith("message_content")):
        for key, inner in value.items():
            yield from _flatten(inner, f"{path}.{key}" if path else str(key))
    elif value is not None:
        yield path, value


def _pairs(pairs: Any) -> Json:
    return {as_name(pair.get("key")): _any_value(pair.get("value")) for pair in as_records(pairs)}


def _any_value(value: Any) -> Any:
    """OTLP wraps each value in an object that names its type."""
    if not isinstance(value, dict):
        return value
    if array := pick(value, "arrayValue", "array_value"):
        return [_any_value(each) for each in as_list(dig(array, "values"))]
    if pairs := pick(value, "kvlistValue", "kvlist_value"):
        return _pairs(dig(pairs, "values"))
    return next(iter(value.values()), None)
