"""The Agents SDK's own trace export."""

from typing import Any

from ...request import Json
from ..calls.spans import Kind, Span, as_body, find_traces, is_aside, seconds
from ..decode.values import as_dict, as_name, as_records
from ..log import Found

NAME = "Agents SDK traces"
NAMES = (NAME,)

_KINDS: dict[str, Kind] = {"agent": "agent", "function": "tool", "generation": "model"}
_SILENT = (
    "this Agents SDK trace holds no message text. On the Responses API the SDK exports only the "
    "ids of responses. Record a call log, or save result.to_input_list()."
)


def find(data: Any) -> list[Found]:
    records = [each for batch in as_records(data) for each in as_records(batch.get("data", batch))]
    spans = [_span(record) for record in records if "span_data" in record]
    return find_traces(NAME, spans, _SILENT) if spans else []


def _span(record: Json) -> Span:
    data = as_dict(record["span_data"])
    kind = _KINDS.get(as_name(data.get("type")), "other")
    given = data.get("input")
    return Span(
        id=as_name(record.get("id")),
        parent=as_name(record.get("parent_id")),
        trace=as_name(record.get("trace_id")),
        start=seconds(record.get("started_at")),
        kind=kind,
        name=as_name(data.get("name")),
        aside=is_aside(data.get("type")),
        read=lambda: (as_body(given) if kind == "model" else given, data.get("output")),
    )
