"""What all trace formats share: a tree of spans, some of which are agents, tools and models."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from typing import Any, Literal

from ...errors import InputError
from ...request import Json
from ..decode.values import as_dict, as_list, as_name, as_records, as_text, dig, unpack
from ..log import Found, Log, Notes, Result, ToolCall, User, shorten
from ..messages import is_item, label_of, messages_of
from ..messages.content import loose_object, read_output
from ..messages.langchain_messages import is_message, to_chat
from .model_call import CallReader, ModelCall
from .nesting import Nesting
from .retries import drop_retries
from .threads import Link, marks_of, thread_calls

Kind = Literal["agent", "tool", "model", "other"]

# What LangGraph's prebuilt agents call their own nodes.
_INNER_NODES = {"agent", "model", "tools", "call_model", "model_request"}
_OUTPUT_KEYS = {"role", "choices", "generations", "object", "tool_calls", "lc", "additional_kwargs"}
_LIKE_MESSAGES = re.compile(r'"?[\[{].{0,200}"(role|messages|choices)\\?":', re.DOTALL)
_MAX_DEPTH = 200


@dataclass(frozen=True, eq=False)
class Span:
    """`read` gives the input and the output. A model's input is shaped like a request body."""

    id: str
    parent: str
    trace: str
    start: float
    kind: Kind
    name: str
    read: Callable[[], tuple[Any, Any]]
    agent: str = ""
    session: str = ""
    call_id: str = ""
    aside: bool = False
    """Whether the model calls in it are about the conversation, and no part of it."""
    real: bool = False
    """Whether a model's input is the very body that was sent."""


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


def as_body(value: Any) -> Json:
    """A tracer's account of a model's input, in the shape of a request."""
    value = _unpack_messages(value)
    if isinstance(value, str):
        return {"messages": [{"role": "user", "content": value}] if value else []}
    body = value if isinstance(value, dict) else {"messages": value}
    messages = as_list(body.get("messages"))
    # LangChain sends a batch, nearly always of one.
    if len(messages) == 1 and isinstance(messages[0], list) and not is_message(messages[0]):
        return {**body, "messages": messages[0]}
    return {"model": None, **body}


def as_output(value: Any) -> Any:
    """A model's output. JSON that holds no message is what the model said."""
    data = _unpack_messages(value)
    records = as_records(data)
    if records and all(record.keys() & _OUTPUT_KEYS or is_item(record) for record in records):
        return data
    return as_text(value)


def graph_agent(metadata: Any) -> str:
    """The agent that LangGraph's metadata names: the innermost subgraph, or else the node."""
    fields = as_dict(unpack(metadata))
    path = as_name(fields.get("langgraph_checkpoint_ns")) or as_name(fields.get("langgraph_node"))
    nodes = [step.partition(":")[0] for step in path.split("|")]
    named = [node for node in nodes if node not in _INNER_NODES and not node.isdigit()]
    return as_name(fields.get("lc_agent_name")) or (named or nodes)[-1 if named else 0]


def is_aside(kind: Any, metadata: Any = None) -> bool:
    """A guardrail, or a hook of LangChain's middleware, such as the one that summarises."""
    node = as_name(dig(unpack(metadata), "langgraph_node"))
    return as_name(kind).lower().startswith("guardrail") or "Middleware." in node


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


def _unpack_messages(value: Any) -> Any:
    """Tracers cut long values short. What is left must not pass for somebody's words."""
    data = unpack(value)
    if isinstance(data, str) and _LIKE_MESSAGES.match(data):
        raise InputError(
            "a model's messages are not valid JSON. The tracer may have cut them short."
        )
    return data


def _label(spans: list[Span]) -> str:
    first = next(span for span in spans if span.kind == "model")
    try:
        words = label_of(messages_of(as_dict(first.read()[0])))
    except InputError:
        words = ""
    return words or f"Trace {shorten(first.trace, 36)}"


def _read(spans: list[Span], silent: str) -> Log:
    notes = Notes()
    calls = list(_model_calls(spans, notes))
    if not calls:
        raise InputError(silent)
    if unasked := _unasked_tools(spans, calls):
        notes.add("Tools that ran, but that no reply in the trace calls, were left out", *unasked)
    nesting = Nesting(thread_calls(drop_retries(calls)))
    return Log(nesting.items(_in_one_line(nesting.outer, notes), notes), notes)


def _unasked_tools(spans: list[Span], calls: list[ModelCall]) -> list[str]:
    """Some tracers keep only the words of a reply that also makes calls."""
    asked = {each.name for call in calls if call.reply for each in call.reply.calls}
    ran = (span.name for span in spans if span.kind == "tool")
    return [name for name in ran if name and name not in asked and not name.startswith("handoff")]


def _model_calls(spans: list[Span], notes: Notes) -> Iterator[ModelCall]:
    by_id, reader = {span.id: span for span in spans if span.id}, CallReader()
    payloads = {span: span.read() for span in spans if span.kind == "model"}
    models = [span for span, (body, _) in payloads.items() if messages_of(as_dict(body))]
    if len(models) > 1 and not all(span.start for span in models):
        notes.add("Some spans have no start time, so calls were ordered by their length")
        models.sort(key=lambda span: len(messages_of(payloads[span][0])))
    above = {span: list(_ancestors(span, by_id)) for span in models}
    # A framework and its client may both trace one call. The client's account is the nearer.
    wrappers = {each for span in models for each in above[span][:2] if each.kind == "model"}
    if any(span not in above and span not in wrappers for span in payloads):
        notes.add("Model spans without messages were left out")
    results = _Results([span for span in spans if span.kind == "tool"])
    for span in (span for span in models if span not in wrappers):
        if any(each.aside for each in (span, *above[span])):
            notes.add("Model calls that a guardrail or a middleware made were left out")
            continue
        try:
            call = reader.read(*payloads[span], real=span.real)
        except InputError as error:
            raise type(error)(f"span {shorten(span.id)}: {error}") from None
        yield _placed(call, span, above[span], results)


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
        return replace(call, result=Result(call.id, _output(match[2], notes)))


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
