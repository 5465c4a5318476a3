"""One `{"request": body, "response": body}` a line: what was really sent and billed."""

from dataclasses import replace
from functools import partial
from itertools import dropwhile, groupby
from typing import Any

from ...core.errors import InputError
from ..calls.conversations import sort_calls
from ..calls.links import Link
from ..calls.model_call import CallReader, ModelCall, is_provider_response
from ..calls.nesting import Nesting
from ..calls.spans import seconds
from ..decode.stream import Progress
from ..decode.values import as_dict, as_list, as_name, dig, unpack
from ..figure_notes import BEGINS_LATE, KEPT_APART
from ..log import Found, Log, Notes, Reply, User, opening
from ..messages import gemini, messages_of
from ..messages.content import check_tools

NAME = "call log"
NAMES = (NAME,)


def find(data: Any, progress: Progress | None = None) -> list[Found]:
    lines = as_list(data) or [data]
    if not any(messages_of(_body(line, "request")) for line in lines):
        return []
    skipped, faults = Notes(), list[str]()
    nesting, conversations = sort_calls(_read_calls(lines, skipped, faults, progress))
    damaged = tuple(faults)
    # Every conversation gets these notes, so they are worded once for the whole file.
    told = [line.removesuffix(".") for line in skipped.lines()]
    return [
        Found(NAME, opening(links[0].news), partial(_read, nesting, links, told), damaged)
        for links in conversations
    ]


def _body(line: Any, key: str) -> Any:
    """Batch files and proxies wrap a body, keep it as text, or put the response inside it."""
    value = unpack(dig(line, key))
    if key == "request" and value is None and is_provider_response(dig(line, "response")):
        return {name: field for name, field in line.items() if name != "response"}
    body = as_dict(unpack(dig(value, "body")) or value)
    return gemini.as_chat_request(body) if key == "request" else body


def _read_calls(
    lines: list[Any], skipped: Notes, faults: list[str], progress: Progress | None
) -> list[ModelCall]:
    reader, calls, times = CallReader(), [], []
    first_fault = None
    for number, line in enumerate(lines, 1):
        if progress and number % (len(lines) // 100 + 1) == 0:
            progress(number / len(lines))
        try:
            calls.append(_read_call(reader, line))
            times.append(seconds(dig(line, "time")))
        except InputError as error:
            fault = f"call {number}: {error}"
            first_fault = first_fault or type(error)(fault)
            skipped.add("Calls that could not be read were left out", fault.removesuffix("."))
            faults.append(f"Call {number} cannot be read: {error}")
    if first_fault and not calls:
        raise first_fault
    if not all(times):
        return calls
    # A line is written when its reply ends, and the logs of several workers may be put together.
    moments = groupby(sorted(range(len(calls)), key=times.__getitem__), times.__getitem__)
    return [call for _, places in moments for call in _once([calls[at] for at in places], skipped)]


def _once(calls: list[ModelCall], skipped: Notes) -> list[ModelCall]:
    """Calls that have one time, without the copies that overlapping exports of a log leave."""
    kept, firsts = [], dict[tuple[str, str, str], ModelCall]()
    for call in calls:
        first = firsts.setdefault((call.response_id, call.trace, call.conversation), call)
        if first is not call and call.response_id and first.reply == call.reply:
            skipped.add("Calls that the file holds twice were read once")
        else:
            kept.append(call)
    return kept


def _read_call(reader: CallReader, line: Any) -> ModelCall:
    request, response = _body(line, "request"), _body(line, "response")
    if not messages_of(request) or "embedding" in str(request.get("model")):
        raise InputError("the request holds no messages.")
    check_tools(request)
    response = gemini.as_chat_response(response, request)
    if dig(line, "response") and not response:
        raise InputError("the response is not a JSON object.")
    # Where the line is itself the request, these keys are the provider's.
    labels = line if "request" in line else {}
    agent, run, conversation, tool = (
        as_name(labels.get(key)) for key in ("agent", "run", "conversation", "tool")
    )
    call = reader.read(request, response, real=True, agent=agent)
    keys = ("agent", "run", "conversation", "time")
    caller = {key: label for key in keys if (label := as_name(labels.get(key)))}
    if call.unanswered:
        call = replace(call, unanswered=replace(call.unanswered, caller=caller))
    if call.reply and call.reply.sent:
        memory = as_name(labels.get("memory")) if run or conversation else ""
        sent = replace(call.reply.sent, memory=memory, caller=caller)
        call = replace(call, reply=replace(call.reply, sent=sent))
    if not (run or conversation):
        return call
    aside = labels.get("aside") is True
    return replace(call, trace=run, conversation=conversation, tool=tool, aside=aside)


def _read(nesting: Nesting, links: list[Link], told: list[str]) -> Log:
    notes = Notes()
    for note in told:
        notes.add(note)
    items = nesting.items(links, notes)
    # An assistant's words before the user's first are a greeting, which took no call.
    history = dropwhile(lambda item: not isinstance(item, User), links[0].news)
    if KEPT_APART not in notes and any(isinstance(item, Reply) for item in history):
        notes.add(BEGINS_LATE)
    return Log(items, notes)
