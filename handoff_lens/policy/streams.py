"""Changes the arguments of the tool calls in a reply's bytes, whether it is streamed or not."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ..core.dialects import Json
from .arguments import Change, changed_value, with_arguments

_EVENT_END = re.compile(rb"\r\n\r\n|\n\n|\r\r")
_CALL_TYPES = ("function_call", "custom_tool_call", "tool_use")
_CALL_EVENTS = ("response.function_call_arguments.", "response.custom_tool_call_input.")


class WholeReply:
    """A reply that is one JSON document. `feed` takes its bytes, and `finish` gives them back."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._body = b""

    def feed(self, chunk: bytes) -> bytes:
        self._body += chunk
        return b""

    def finish(self) -> bytes:
        reply = _read(self._body)
        changed = with_arguments(reply, self._change)
        return self._body if changed == reply else json.dumps(changed).encode()


@dataclass
class _Call:
    """A streamed call. Its arguments come in `pieces`, and may be repeated `whole` at the end."""

    id: str = ""
    tool: str = ""
    pieces: list[tuple[Json, str]] = field(default_factory=list)
    whole: list[tuple[Json, str]] = field(default_factory=list)


class StreamedReply:
    """A reply in server-sent events. Words pass at once, until a tool call begins.

    From there on events are held to the end. A label may be split among them, and no tool may run
    before each argument has been checked.
    """

    def __init__(self, change: Change) -> None:
        self._change = change
        self._rest = b""
        self._held: list[tuple[bytes, Json]] = []
        self._calls: list[_Call] = []
        self._latest: dict[object, _Call] = {}

    def feed(self, chunk: bytes) -> bytes:
        data, start, passed = self._rest + chunk, 0, []
        for end in _EVENT_END.finditer(data):
            passed.append(self._take(data[start : end.end()]))
            start = end.end()
        self._rest = data[start:]
        return b"".join(passed)

    def finish(self) -> bytes:
        passed = self._take(self._rest)
        for call in self._calls:
            self._change_call(call)
        return passed + b"".join(self._written(raw, event) for raw, event in self._held)

    def _take(self, raw: bytes) -> bytes:
        event = _event_in(raw)
        self._note_chat(event)
        self._note_typed(event)
        if not self._calls:
            return self._written(raw, event)
        self._held.append((raw, event))
        return b""

    def _note_chat(self, event: Json) -> None:
        for place, id_, function in _chat_deltas(event):
            call = self._latest.get(place)
            # Some servers give every call the same index, or none: a new id starts a new call.
            if call is None or (id_ and call.id and id_ != call.id):
                call = self._start(place)
            call.id, call.tool = call.id or id_, call.tool or function.get("name") or ""
            call.pieces += _texts(function, "arguments", "input")

    def _note_typed(self, event: Json) -> None:
        """The events of Responses and of Anthropic's Messages."""
        kind, place = str(event.get("type")), event.get("output_index", event.get("index"))
        opened = event.get("item") or event.get("content_block") or {}
        if kind in ("response.output_item.added", "content_block_start"):
            self._latest.pop(place, None)
            if opened.get("type") in _CALL_TYPES:
                self._start(place).tool = opened.get("name") or ""
        elif call := self._latest.get(place):
            if kind.startswith(_CALL_EVENTS):
                call.pieces += _texts(event, "delta")
                call.whole += _texts(event, "arguments", "input")
            elif kind == "content_block_delta":
                call.pieces += _texts(event["delta"], "partial_json")

    def _start(self, place: object) -> _Call:
        self._calls.append(_Call())
        self._latest[place] = self._calls[-1]
        return self._calls[-1]

    def _change_call(self, call: _Call) -> None:
        change = partial(self._change, call.tool)
        arguments = "".join(holder[key] for holder, key in call.pieces)
        if (changed := changed_value(arguments, change)) != arguments:
            for number, (holder, key) in enumerate(call.pieces, 1):
                holder[key] = changed if number == len(call.pieces) else ""
        for holder, key in call.whole:
            holder[key] = changed_value(holder[key], change)

    def _written(self, raw: bytes, event: Json) -> bytes:
        # An event that repeats a whole call is changed here, and pieces have been already.
        is_whole = not str(event.get("type")).startswith(_CALL_EVENTS)
        changed = with_arguments(event, self._change) if is_whole else event
        if changed == _event_in(raw):
            return raw
        others = [line for line in raw.splitlines() if line and not line.startswith(b"data:")]
        return b"\n".join([*others, b"data: " + json.dumps(changed).encode()]) + b"\n\n"


def _chat_deltas(event: Json) -> Iterator[tuple[object, str, Json]]:
    """The place, the id and the function of each call in a chunk of Chat Completions."""
    for choice in event.get("choices") or []:
        delta = choice.get("delta") or {}
        older = [{"function": delta["function_call"]}] if delta.get("function_call") else []
        for call in delta.get("tool_calls") or older:
            function = call.get("function") or call.get("custom") or {}
            yield (choice.get("index"), call.get("index")), call.get("id") or "", function


def _texts(holder: Json, *keys: str) -> list[tuple[Json, str]]:
    return [(holder, key) for key in keys if isinstance(holder.get(key), str)]


def _event_in(raw: bytes) -> Json:
    lines = raw.removeprefix(b"\xef\xbb\xbf").splitlines()
    event = _read(b"\n".join(line[5:] for line in lines if line.startswith(b"data:")))
    return event if isinstance(event, dict) else {}


def _read(data: bytes) -> Any:
    """What is no JSON holds no call that a client could read."""
    try:
        return json.loads(data)
    except ValueError:
        return None
