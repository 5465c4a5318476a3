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
from .summaries import add_aside
from .threads import Link, marks_of, thread_calls
from .traced_call import (
    missing_input,
    note_what_is_lacking,
    read_continued,
    read_traced,
    without_request,
)

_MAX_DEPTH = 200
_ADK_NAME = re.compile(r"(agent_run|invoke_agent|execute_tool) \[?(.+?)\]?")
_NOT_RECORDED = "There is no As recorded column, because the trace is incomplete"
_NO_MESSAGES = "a model's span has no messages"
_UNASKED = "Tools that ran, but that no reply in the trace calls, were left out"
_ASIDE = "Model calls of a guardrail, a middleware or a tool were left out, and are not checked"
_SETTINGS = ("model", "tools", "functions", "tool_choice", "system", "instructions")
_DROPPED = (
    "The tracer dropped attributes, since OpenTelemetry keeps 128 for a span. To keep them all, "
    "set OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT=100000 and trace again"
)


def find_traces(name: str, spans: list[Span], silent: str) -> list[Found]:
    """A conversation for each session, or trace. `silent` says why one may have no messages."""
    spans = list(map(_without_adk_naming, sorted(spans, key=lambda span: span.start)))
    # An agent that is a tool may have a session of its own, so the earliest span's counts.
    sessions = {span.trace: span.session for span in reversed(spans) if span.session}
    groups: dict[str, list[Span]] = {}
    for span in spans:
        groups.setdefault(sessions.get(span.trace, span.trace), []).append(span)
    spoken = [group for group in groups.values() if any(span.kind == "model" for span in group)]
    if not spoken:
        raise _refusal(spans, silent)
    unspoken = (group for group in groups.values() if all(span.kind != "model" for span in group))
    tools = [span for group in unspoken for span in group if span.kind == "tool"]
    return [Found(name, _label(group), partial(_read, group, silent, tools)) for group in spoken]


def _without_adk_naming(span: Span) -> Span:
    """Google ADK puts what a span is into its name, which is all that some tracers keep."""
    named = _ADK_NAME.fullmatch(span.name)
    if named is None or span.kind == "model":
        return span
    if named[2].startswith("(merged"):
        return replace(span, kind="other")
    return replace(span, kind="tool" if "tool" in named[1] else "agent", name=named[2])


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


def _read(spans: list[Span], silent: str, elsewhere: list[Span]) -> Log:
    """`elsewhere` are the tools' spans in the file's traces that have no model call."""
    notes = Notes()
    calls, gap = _model_calls(spans, notes)
    if not calls:
        raise _refusal([span for span in spans if span.kind == "model"], silent)
    if any(span.dropped for span in spans):
        lost = any(span.partial for span in spans if span.kind == "model")
        outcome = "Messages may be missing" if lost else "The messages were read from the raw input"
        notes.add(f"{_DROPPED}. {outcome}")
    # A guardrail that stopped its run is all that there is to show of it.
    spoken = [call for call in calls if not call.aside] or calls
    if gap := gap or missing_input(spoken):
        notes.add(_NOT_RECORDED, gap)
        spoken = list(map(without_request, spoken))
    else:
        note_what_is_lacking(spoken, notes)
    for span in [*_unasked_tools(spans, calls), *elsewhere]:
        notes.count(_UNASKED, span.name, span)
    nesting = Nesting(thread_calls(drop_retries(spoken)))
    line, asides = _in_one_line(nesting.outer)
    if not all(call.aside for call in calls):
        asides += [call for call in calls if call.aside]
    _place_asides(asides, line, notes, is_recorded=not gap)
    return Log(nesting.items(line, notes), notes)


def _refusal(spans: list[Span], silent: str) -> InputError:
    """Advice to capture content would be false where some is there, in a shape that is not read."""
    keys = dict.fromkeys(key for span in spans for key in _input_keys(span))
    if not keys:
        return InputError(silent)
    return InputError(
        f"these spans have {shorten(', '.join(keys), 200)}, but no model call with a list of "
        "messages in a supported shape. Record a call log instead."
    )


def _input_keys(span: Span) -> tuple[str, ...]:
    if span.input_keys or span.kind != "model":
        return span.input_keys
    body = as_dict(span.read()[0])
    return tuple(f"input.{key}" for key, value in body.items() if value and key not in _SETTINGS)


def _place_asides(
    asides: list[ModelCall], line: list[Link], notes: Notes, is_recorded: bool
) -> None:
    """These requests were sent too, so a secret in one must not go unchecked."""
    hosts = {link.call.trace: link for link in reversed(line) if link.call.reply}
    for aside in asides:
        host = hosts.get(aside.trace) or next(iter(hosts.values()), None)
        if is_recorded and host and aside.reply:
            add_aside(host, aside, "other")
        else:
            notes.count(_ASIDE, aside.tool or aside.agent or aside.reply_key, aside)


def _unasked_tools(spans: list[Span], calls: list[ModelCall]) -> list[Span]:
    """Some tracers keep only the words of a reply that also makes calls."""
    asked = {each.name for call in calls if call.reply for each in call.reply.calls}
    ran = (span for span in spans if span.kind == "tool" and span.name)
    return [span for span in ran if span.name not in asked and not span.name.startswith("handoff")]


def _model_calls(spans: list[Span], notes: Notes) -> tuple[list[ModelCall], str]:
    """The calls, and what the spans are known to lack of their input."""
    by_id, reader = {span.id: span for span in spans if span.id}, CallReader()
    payloads = {span: span.read() for span in spans if span.kind == "model"}
    sizes = {span: len(messages_of(as_dict(body))) for span, (body, _) in payloads.items()}
    models, spoken = list(payloads), {span for span in payloads if sizes[span]}
    if len(spoken) > 1 and not all(span.start for span in spoken):
        notes.add("Some spans have no start time, so calls were ordered by their length")
        models.sort(key=sizes.__getitem__)
    above = {span: list(_ancestors(span, by_id)) for span in payloads}
    # A framework and its client may both trace one call. The client's span is the more exact.
    wrappers = {each for span in spoken for each in _wrappers(above[span])}
    _count_other_calls(spans, by_id, above, notes)
    results = _Results([span for span in spans if span.kind == "tool"])
    calls, gap = list[ModelCall](), ""
    for span in (span for span in models if span not in wrappers):
        if span not in spoken and not spoken.isdisjoint(_wrappers(above[span])):
            continue
        is_aside = any(each.aside for each in (span, *above[span]))
        body, output = payloads[span]
        try:
            if span in spoken:
                call = read_traced(reader, span, body, output)
            elif output and calls and _awaits_a_reply(calls[-1], span):
                call = read_continued(reader, span, output, calls[-1])
                gap = _NO_MESSAGES
            else:
                keys = " or ".join(_input_keys(span)) or "input"
                notes.count("Model spans without messages were left out", keys, span)
                gap = gap if is_aside else _NO_MESSAGES
                continue
        except InputError as error:
            raise type(error)(f"span {shorten(span.id)}: {error}") from None
        calls.append(replace(_placed(call, span, above[span], results), aside=is_aside))
        gap = "the tracer dropped attributes" if span.partial else gap
    return calls, gap


def _count_other_calls(
    spans: list[Span], by_id: dict[str, Span], above: dict[Span, list[Span]], notes: Notes
) -> None:
    """A span that was billed for a reply, away from any model's span, is a call too."""
    totalling = {each for ancestors in above.values() for each in ancestors}
    for span in spans:
        is_billed = span.kind == "other" and span.bill.output and span not in totalling
        if is_billed and all(each.kind != "model" for each in _ancestors(span, by_id)):
            keys = " or ".join(span.input_keys) or span.name
            notes.count("Model calls in spans of an unknown kind were left out", keys, span)


def _awaits_a_reply(call: ModelCall, span: Span) -> bool:
    return call.trace == span.trace and bool(call.reply and call.reply.calls)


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


def _in_one_line(threads: list[list[Link]]) -> tuple[list[Link], list[ModelCall]]:
    """The conversation, and the calls that tools made for themselves.

    The nodes of a graph may share no messages, and are one conversation all the same.
    """
    asides = []
    starts = {links[0] for links in threads}
    line: list[Link] = []
    seen: set[tuple[str, str]] = set()
    for link in sorted((each for links in threads for each in links), key=lambda each: each.index):
        if line and link.call.tool and link.call.tool != line[0].call.tool:
            asides.append(link.call)
            continue
        line.append(_joined(link, line, seen) if line and link in starts else link)
        seen.update(mark for item in link.news if isinstance(item, User) for mark in marks_of(item))
    return line, asides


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
