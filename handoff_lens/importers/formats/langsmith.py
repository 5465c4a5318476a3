"""LangSmith runs: as listed, as a tree, or as the `post` and `patch` halves that are uploaded."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ...core.dialects import Bill, Json, bill_in, pick
from ..calls.span import (
    Kind,
    Span,
    as_body,
    cache_counts,
    graph_agent,
    is_aside,
    sent_options,
    traced_bill,
)
from ..calls.spans import find_traces, seconds
from ..decode.values import as_dict, as_list, as_name, as_records, dig
from ..log import Found

NAME = "LangSmith runs"
NAMES = (NAME,)

_KINDS: dict[str, Kind] = {"llm": "model", "tool": "tool"}
_SILENT = "these LangSmith runs hold no model call with its messages. Export the child runs too."


def find(data: Any) -> list[Found]:
    halves = list(_runs(data))
    if not any("run_type" in half for half in halves):
        return []
    runs: dict[object, Json] = {}
    for index, half in enumerate(halves):
        run = runs.setdefault(as_name(pick(half, "id", "run_id")) or index, {})
        extra = {**as_dict(run.get("extra")), **as_dict(half.get("extra"))}
        run.update({key: value for key, value in half.items() if value}, extra=extra)
    return find_traces(NAME, [_span(run) for run in runs.values()], _SILENT)


def _runs(data: Any, parent: Json | None = None) -> Iterator[Json]:
    for record in as_records(data):
        if record.keys() & {"run_type", "id", "run_id"}:
            trace = pick(parent, "trace_id", "id")
            run = {"parent_run_id": pick(parent, "id"), "trace_id": trace, **record}
            yield run
            yield from _runs(record.get("child_runs"), run)
        else:
            for key in ("post", "patch", "runs"):
                yield from _runs(record.get(key))


def _span(run: Json) -> Span:
    metadata = as_dict(dig(run, "extra", "metadata") or run.get("metadata"))
    kind = _KINDS.get(as_name(run.get("run_type")), "other")
    return Span(
        id=as_name(pick(run, "id", "run_id")),
        parent=as_name(run.get("parent_run_id")),
        trace=as_name(run.get("trace_id")),
        start=seconds(run.get("start_time")),
        kind=kind,
        name=as_name(run.get("name")),
        read=partial(_model_payload if kind == "model" else _tool_payload, run),
        agent=graph_agent(metadata),
        aside=is_aside(run.get("run_type"), metadata),
        session=as_name(pick(metadata, "thread_id", "session_id", "conversation_id")),
        model=as_name(metadata.get("ls_model_name") or pick(_options(run), "model", "model_name")),
        bill=_bill(run, metadata),
        response_id=as_name(dig(_reply_fields(run), "response_metadata", "id")),
    )


def _options(run: Json) -> Json:
    return as_dict(dig(run, "extra", "invocation_params"))


def _reply_fields(run: Json) -> Json:
    """The fields of the first message in LangChain's result, which is a list for each prompt."""
    batch = as_list(dig(run, "outputs", "generations"))
    first = next(iter(as_records(batch[0] if batch else None)), {})
    return as_dict(dig(first, "message", "kwargs") or first.get("message"))


def _bill(run: Json, metadata: Json) -> Bill:
    for holder in (_reply_fields(run), run.get("outputs"), metadata):
        if usage := as_dict(dig(holder, "usage_metadata")):
            details = as_dict(usage.get("input_token_details"))
            counts = usage.get("input_tokens"), usage.get("output_tokens")
            return traced_bill(*counts, *cache_counts(details))
    summed = pick(dig(run, "outputs", "llm_output"), "token_usage", "usage")
    return traced_bill(*bill_in({"usage": summed or run}))


def _model_payload(run: Json) -> tuple[Json, Any]:
    body = as_body(as_dict(run.get("inputs")))
    return {**sent_options(_options(run)), **body}, None if run.get("error") else run.get("outputs")


def _tool_payload(run: Json) -> tuple[Any, Any]:
    inputs, outputs = as_dict(run.get("inputs")), as_dict(run.get("outputs"))
    return inputs.get("input", inputs), outputs.get("output", outputs or None)
