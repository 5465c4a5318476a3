"""The Agents SDK's own trace export."""

from functools import partial
from typing import Any

from ...core.dialects import Json, bill_in
from ..calls.span import Kind, Span, as_body, is_aside, traced_bill
from ..calls.spans import find_traces, seconds
from ..decode.values import as_dict, as_name, as_records
from ..log import Found

NAME = "Agents SDK traces"
NAMES = (NAME,)

_KINDS: dict[str, Kind] = {
    "agent": "agent",
    "function": "tool",
    "generation": "model",
    "response": "model",
}
_SILENT = (
    "this Agents SDK trace holds no message text. On the Responses API the SDK exports only the "
    "ids of responses. Record a call log, or save result.to_input_list()."
)


def find(data: Any) -> list[Found]:
    records = [each for batch in as_records(data) for each in as_records(batch.get("data", batch))]
    groups = {
        as_name(record.get("id")): as_name(record.get("group_id"))
        for record in records
        if record.get("object") == "trace"
    }
    spans = [_span(record, groups) for record in records if "span_data" in record]
    return find_traces(NAME, spans, _SILENT) if spans else []


def _span(record: Json, groups: dict[str, str]) -> Span:
    data, trace = as_dict(record["span_data"]), as_name(record.get("trace_id"))
    kind = _KINDS.get(as_name(data.get("type")), "other")
    return Span(
        id=as_name(record.get("id")),
        parent=as_name(record.get("parent_id")),
        trace=trace,
        start=seconds(record.get("started_at")),
        kind=kind,
        name=as_name(data.get("name")),
        read=partial(_payload, kind, data),
        session=groups.get(trace, ""),
        aside=is_aside(data.get("type")),
        model=as_name(data.get("model")),
        bill=traced_bill(*bill_in(data)),
    )


def _payload(kind: Kind, data: Json) -> tuple[Any, Any]:
    given, output = data.get("input"), data.get("output")
    return {"tools": data.get("tools"), **as_body(given)} if kind == "model" else given, output
