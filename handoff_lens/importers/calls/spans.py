"""What all trace formats share: a tree of spans, some of which are agents, tools and models."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from ...core.errors import InputError
from ..decode.values import as_dict, as_records, dig, unpack
from ..log import Found, Log, Notes, ToolCall, ToolResult, User, shorten
from ..messages import label_of, messages_of
from ..messages.content import loose_object, read_output
from ..messages.langchain_messages import is_message, to_chat
from .model_call import CallReader, ModelCall
from .nesting import Nesting
from .retries import drop_retries
from .span import Span
from .threads import Link, marks_of, thread_calls
from .traced_call import missing_input, note_what_is_lacking, read_traced, without_request

_MAX_DEPTH = 200
_NOT_RECORDED = "There is no As recorded column, because the trace is incomplete"
_DROPPED = (
    "The tracer dropped attributes, since OpenTelemetry keeps 128 for a span. To keep them all, "
    "set OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT=100000 and trace again"
)


def find_traces(name: str, spans: list[Span], silent: str) -> list[Found]:
    """A conversation for each session, or trace. `silent` says why one may have no messages."""
    sessions = {span.trace: span.session for span in spans if span.session}
    groups: dict[str, list[Span]] = {}
    for span in sorted(spans, key=lambda span: span.start):
        groups.setdefault(sessions.get(span.trace, span.trace), []).append(span)
    spoken = [group for group in groups.values() if any(span.kind == "model" for span in group)]
    if not spoken:
        raise InputError(silent)
    return [Found(name, _label(group), partial(_read, group, silent)) for group in spoken]


def seconds(value: Any) -> float:
    """A time that sorts, from a number, ISO text or a `[seconds, nanoseconds]` pair."""
    try:
        if isinstance(value, list):
            return float(value[0]) + float(value[1]) / 1e9
        if isinstance(value, str) and not re.fullmatch(r"[\d.]+", value):
            time = datetime.fromisoformat(value)
            return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
        return float(value) if math.isfinite(float(value)) else 0
    except (ValueError, TypeError, IndexError, OverflowError):
        return 0


def _label(spans: list[Span]) -> str:
    first = next(span for span in spans if span.kind == "model")
    try:
        words = label_of(messages_of(as_dict(first.read()[0])))
    except InputError:
        words = ""
    return words or f"Trace {shorten(first.trace, 36)}"


def _read(spans: list[Span], silent: str) -> Log:
    notes = Notes()
    calls, gap = _model_calls(spans, notes)
    if not calls:
        raise InputError(silent)
    if any(span.dropped for span in spans):
        lost = any(span.partial for span in spans if span.kind == "model")
        outcome = "Messages may be missing" if lost else "The messages were read from the raw input"
        notes.add(f"{_DROPPED}. {outcome}")
    if gap := gap or missing_input(calls):
        notes.add(_NOT_RECORDED, gap)
        calls = list(map(without_request, calls))
    else:
        note_what_is_lacking(calls, notes)
    if unasked := _unasked_tools(spans, calls):
        notes.add("Tools that ran, but that no reply in the trace calls, were left out", *unasked)
    nesting = Nesting(thread_calls(drop_retries(calls)))
    return Log(nesting.items(_in_one_line(nesting.outer, notes), notes), notes)


def _unasked_tools(spans: list[Span], calls: list[ModelCall]) -> list[str]:
    """Some tracers keep only the words of a reply that also makes calls."""
    asked = {each.name for call in calls if call.reply for each in call.reply.calls}
    ran = (span.name for span in spans if span.kind == "tool")
    return [name for name in ran if name and name not in asked and not name.startswith("handoff")]


def _model_calls(spans: list[Span], notes: Notes) -> tuple[list[ModelCall], str]:
    """The calls, and what the spans are known to lack of their input."""
    by_id, reader = {span.id: span for span in spans if span.id}, CallReader()
    payloads = {span: span.read() for span in spans if span.kind == "model"}
    models = [span for span, (body, _) in payloads.items() if messages_of(as_dict(body))]
    if len(models) > 1 and not all(span.start for span in models):
        notes.add("Some spans have no start time, so calls were ordered by their length")
        models.sort(key=lambda span: len(messages_of(payloads[span][0])))
    above = {span: list(_ancestors(span, by_id)) for span in payloads}
    asides = {span for span in payloads if any(each.aside for each in (span, *above[span]))}
    # A framework and its client may both trace one call. The client's span is the more exact.
    wrappers = {each for span in models for each in _wrappers(above[span])}
    spoken, gap = set(models), ""
    for span in payloads.keys() - spoken - wrappers - asides:
        if spoken.isdisjoint(_wrappers(above[span])):
            notes.add("Model spans without messages were left out")
            gap = "a model's span has no messages"
    results, calls = _Results([span for span in spans if span.kind == "tool"]), []
    for span in (span for span in models if span not in wrappers):
        if span in asides:
            notes.add("Model calls that a guardrail or a middleware made were left out")
            continue
        try:
            call = read_traced(reader, span, *payloads[span])
        except InputError as error:
            raise type(error)(f"span {shorten(span.id)}: {error}") from None
        calls.append(_placed(call, span, above[span], results))
        gap = "the tracer dropped attributes" if span.partial else gap
    return calls, gap


def _wrappers(above: list[Span]) -> Iterator[Span]:
    """The model spans around one, up to a tool, inside which a call is a call of its own."""
    for span in above:
        if span.kind == "tool":
            return
        if span.kind == "model":
            yield span


def _ancestors(span: Span, by_id: dict[str, Span]) -> Iterator[Span]:
    # The bound also ends a cycle of parents.
    for _ in range(_MAX_DEPTH):
        if span.parent not in by_id or by_id[span.parent] is span:
            return
        span = by_id[span.parent]
        yield span


def _placed(call: ModelCall, span: Span, above: list[Span], results: "_Results") -> ModelCall:
    tool = next((each.name for each in above if each.kind == "tool"), "")
    agents = (each.name for each in above if each.kind == "agent")
    graph = next((each.agent for each in (span, *above) if each.agent), "")
    reply = call.reply
    if reply:
        calls = tuple(results.fill(each, span.start, call.notes) for each in reply.calls)
        reply = replace(reply, calls=calls, agent=graph or next(agents, "") or reply.agent)
    return replace(call, reply=reply, trace=span.trace, tool=tool)


class _Results:
    """Tools' spans, which hold the results that no later request repeats."""

    def __init__(self, spans: list[Span]) -> None:
        self._unused: dict[str, list[tuple[Span, Any, Any]]] = {}
        for span in spans:
            self._unused.setdefault(span.name, []).append((span, *span.read()))

    def fill(self, call: ToolCall, start: float, notes: Notes) -> ToolCall:
        unused = self._unused.get(call.name, [])
        near = [each for each in unused[:_MAX_DEPTH] if each[0].start >= start]
        by_id = (each for each in near if call.id and each[0].call_id == call.id)
        by_input = (each for each in near if loose_object(each[1]) == call.args)
        match = next(by_id, None) or next(by_input, None) or next(iter(near), None)
        if match is None or match[2] is None:
            return call
        unused.remove(match)
        return replace(call, result=ToolResult(call.id, _output(match[2], notes)))


def _output(value: Any, notes: Notes) -> str:
    """LangChain's tools give a whole message, or a command whose last message is the result."""
    data = unpack(value)
    for message in (data, *as_records(dig(data, "update", "messages"))[-1:]):
        if isinstance(message, dict) and is_message(message):
            return read_output(to_chat(message).get("content"), notes)
    return read_output(value, notes)


def _in_one_line(threads: list[list[Link]], notes: Notes) -> list[Link]:
    """The nodes of a graph may share no messages, and are one conversation all the same."""
    starts = {links[0] for links in threads}
    line: list[Link] = []
    seen: set[tuple[str, str]] = set()
    for link in sorted((each for links in threads for each in links), key=lambda each: each.index):
        if line and link.call.tool and link.call.tool != line[0].call.tool:
            notes.add("Model calls that a tool made for itself were left out", link.call.tool)
            continue
        line.append(_joined(link, line, seen) if line and link in starts else link)
        seen.update(mark for item in link.news if isinstance(item, User) for mark in marks_of(item))
    return line


def _joined(link: Link, line: list[Link], seen: set[tuple[str, str]]) -> Link:
    prompt, first, last = link.call.prompt, line[0].call, line[-1].call
    if prompt and link.call.trace != last.trace:
        return replace(link, news=[prompt])
    if prompt is None or marks_of(prompt)[0] in seen:
        return replace(link, news=[])
    if (link.call.agent, link.call.setup) == (first.agent, first.setup) == (last.agent, last.setup):
        return replace(link, news=[prompt])
    link.call.notes.add(
        "An agent's own prompt is its query where it is delegated to, and is left out elsewhere",
        f"{link.call.agent or 'an unnamed agent'} (“{shorten(prompt.text, 40)}”)",
    )
    return replace(link, news=[], brief=prompt.text)
