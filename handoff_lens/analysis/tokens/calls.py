"""The cost of tool calls and their results, which depends on what was called together."""

import json
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from ...core.messages import Message, Part
from .meter import Meter, compact
from .models import MESSAGE_FRAME
from .shares import apportion

# A message's position in its round, and a part's position in that message.
Position = tuple[int, int]


@dataclass(frozen=True)
class _Entry:
    """A call or a result. Shared messages can occur twice, so only the position is unique."""

    position: Position
    message: Message
    part: Part


def round_tokens(messages: Sequence[Message], meter: Meter) -> dict[Position, int]:
    """Price one round: messages that make calls, then the messages that answer them."""
    calls = list(_entries(messages, "call"))
    waiting: dict[str, deque[_Entry]] = defaultdict(deque)
    for result in _entries(messages, "result"):
        waiting[result.part.call_id].append(result)
    tokens: dict[Position, int] = {}
    for batch in _batches(calls, meter):
        ids = [call.part.call_id for call in batch]
        results = [waiting[call_id].popleft() for call_id in ids if waiting[call_id]]
        stored = meter.framing.stored_call if _is_stored(calls, meter) else 0
        costs = [stored + cost for cost in _calls(batch, meter)] + _results(batch, results, meter)
        tokens.update(zip((entry.position for entry in batch + results), costs, strict=True))
    for orphans in waiting.values():
        tokens.update((o.position, MESSAGE_FRAME + meter.text(o.part.text)) for o in orphans)
    return tokens


def _entries(messages: Sequence[Message], kind: str) -> Iterator[_Entry]:
    for i, message in enumerate(messages):
        for j, part in enumerate(message.parts):
            if part.kind == kind:
                yield _Entry((i, j), message, part)


def _batches(calls: list[_Entry], meter: Meter) -> list[list[_Entry]]:
    """Chat batches the calls of one message. Responses batches only on its newer models."""
    together = meter.api == "responses" and _is_newer(meter)
    batches = defaultdict(list)
    for call in calls:
        batches[0 if together else call.position[0]].append(call)
    return list(batches.values())


def _is_stored(calls: list[_Entry], meter: Meter) -> bool:
    """Older models bill extra only for a lone call that comes back with the server's item id."""
    return _is_newer(meter) or (len(calls) == 1 and bool(calls[0].message.raw.get("id")))


def _is_newer(meter: Meter) -> bool:
    return meter.model.version >= (5, 3)


def _calls(batch: list[_Entry], meter: Meter) -> list[int]:
    calls = [entry.part for entry in batch]
    if len(calls) == 1:
        return [meter.framing.call + _lone_call(calls[0], meter)]
    uses = [{"recipient_name": _address(call), "parameters": _parsed(call.text)} for call in calls]
    total = meter.framing.batch + meter.text(compact({"tool_uses": uses}))
    return apportion(total, [meter.text(compact(use)) for use in uses])


def _lone_call(call: Part, meter: Meter) -> int:
    if meter.api == "chat":
        return meter.text(call.name) + meter.text(compact(_parsed(call.text)))
    return meter.text(_address(call)) + meter.text(call.text)


def _results(batch: list[_Entry], results: list[_Entry], meter: Meter) -> list[int]:
    texts = [result.part.text for result in results]
    if len(batch) == 1:
        frame = MESSAGE_FRAME + meter.text(_address(batch[0].part))
        return [frame + meter.text(text) for text in texts]
    dump = partial(json.dumps, ensure_ascii=meter.framing.escapes_results)
    values = [_parsed(text) for text in texts]
    return apportion(meter.text(dump(values)), [meter.text(dump(value)) for value in values])


def _address(call: Part) -> str:
    return f"functions.{call.name}"


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
