"""OpenTelemetry spans, as OTLP or as lists, with OpenInference, GenAI or MLflow attributes."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from ...core.dialects import Json, pick
from ..calls.span import NO_BILL, Span, graph_agent, is_aside, token_count
from ..calls.spans import find_traces, seconds
from ..decode.values import as_dict, as_list, as_name, as_records, dig, unpack
from ..log import Found
from . import genai, mlflow, openinference

NAMES = (openinference.NAME, genai.NAME, mlflow.NAME)

_WRAPPERS = (
    *("resourceSpans", "resource_spans", "batches"),
    *("scopeSpans", "scope_spans", "instrumentationLibrarySpans"),
    *("spans", "data", "trace", "traces"),
)
_PREFIXES = ("gen_ai.", "openinference.", genai.ADK, mlflow.KIND)
_ID_KEYS = ("span_id", "spanId", "spanID", "context.span_id")
_MODEL_KEYS = (
    "gen_ai.response.model",
    "llm.model_name",
    "gen_ai.request.model",
    "mlflow.llm.model",
)
_SESSION_KEYS = ("session.id", "gen_ai.conversation.id", f"{genai.ADK}session_id")
_DROPPED_KEYS = ("droppedAttributesCount", "dropped_attributes_count", "dropped_attributes")
_INPUT_KEY = re.compile("input|prompt|request|messages|contents", re.IGNORECASE)
_OUTPUT_KEY = re.compile("output|completion|response|reply|answer|result", re.IGNORECASE)
_ABOUT_CONTENT = re.compile(
    r"token|usage|reason|^(gen_ai|llm)\.(request|response)\.|^(http|rpc)\.|(type|id|model)$",
    re.IGNORECASE,
)
_SILENT = (
    "these spans hold no model call with its messages. Turn on the capture of message content, "
    "or record a call log."
)


def find(data: Any) -> list[Found]:
    records = [(record, _attributes(record)) for record in _records(data)]
    if not any(key.startswith(_PREFIXES) for _, attributes in records for key in attributes):
        return []
    used = {_convention(attributes) for _, attributes in records}
    name = next(each.NAME for each in (mlflow, openinference, genai) if each in used)
    spans = [_span(record, attributes) for record, attributes in records]
    return find_traces(name, spans, _SILENT)


def _convention(attributes: Json) -> Any:
    """The module that reads a span's attributes. MLflow adds its own to spans that it is sent."""
    if openinference.KIND in attributes:
        return openinference
    return (
        mlflow if mlflow.KIND in attributes and "gen_ai.input.messages" not in attributes else genai
    )


def _records(data: Any) -> Iterator[Json]:
    for record in as_records(data):
        if pick(record, *_ID_KEYS) or dig(record, "context", "span_id"):
            yield record
        else:
            inner, session = _records(unpack(pick(record, *_WRAPPERS))), mlflow.session_of(record)
            yield from ({**each, "session": session} for each in inner) if session else inner


def _span(record: Json, attributes: Json) -> Span:
    events = [(as_name(e.get("name")), _attributes(e)) for e in as_records(record.get("events"))]
    convention = _convention(attributes)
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
        aside=is_aside(
            pick(attributes, openinference.KIND, mlflow.KIND, "gen_ai.operation.name"), metadata
        ),
        session=as_name(record.get("session") or pick(attributes, *_SESSION_KEYS)),
        call_id=as_name(pick(attributes, "gen_ai.tool.call.id", "tool.id", "tool_call_id")),
        model=as_name(pick(attributes, *_MODEL_KEYS)),
        bill=next((bill for bill in bills if bill.input), NO_BILL),
        response_id=as_name(attributes.get("gen_ai.response.id"))
        or openinference.response_id(attributes),
        dropped=dropped,
        partial=dropped and not convention.is_whole(attributes),
        input_keys=_keys_like(_INPUT_KEY, attributes),
        output_keys=_keys_like(_OUTPUT_KEY, attributes),
    )


def _keys_like(pattern: re.Pattern[str], attributes: Json) -> tuple[str, ...]:
    held = (key for key, value in attributes.items() if value and value != "{}")
    stems = (re.sub(r"\.\d+\..*", "", key) for key in held if not _ABOUT_CONTENT.search(key))
    return tuple(dict.fromkeys(filter(pattern.search, stems)))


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
    paired = _pairs(given) if isinstance(given, list) else as_dict(given)
    if mlflow.KIND in paired:
        return mlflow.decoded(paired)
    if isinstance(given, list):
        return paired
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
    whole = whole or path.endswith(
        ("llm_request", "llm_response", "tool_call_args", "tool_response")
    )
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
