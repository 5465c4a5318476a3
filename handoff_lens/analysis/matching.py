"""Finds the event of the conversation that each part of a request carries."""

import json
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass

from ..core.messages import Message, Part
from ..timeline import Event
from .changes import SUMMARY_HEADINGS, likeness

_ROUTING = ("delegation", "handback")
_MOST_RIVALS = 20


@dataclass(eq=False)
class Chunk:
    """What one event can account for: a call, a result, or the words and images of a message."""

    role: str
    parts: list[Part]
    event: Event | None = None

    @property
    def kind(self) -> str:
        return self.parts[0].kind if self.parts[0].kind in ("call", "result") else "words"

    @property
    def original(self) -> str | None:
        """What the conversation has here, if something else was sent in its place."""
        event = self.event
        if event is None or event.kind in _ROUTING:
            return None
        if event.call and self.kind == "result":
            return (
                None
                if self.parts[0].text.strip() == event.call.output.strip()
                else event.call.output
            )
        if event.call:
            is_same = _chunk_key(self) == _event_key(event)
            return None if is_same else json.dumps(event.call.args, ensure_ascii=False)
        sent = self.parts[0].text if self.kind == "result" else _chunk_key(self)[1]
        is_same = sent.strip() == event.text.strip() or _introduces(sent, event)
        return None if is_same else event.text


def chunks_of(message: Message) -> list[Chunk]:
    chunks: list[Chunk] = []
    for part in message.parts:
        if part.kind in ("call", "result") or not chunks:
            chunks.append(Chunk(message.role, []))
        chunks[-1].parts.append(part)
    return chunks


def match(chunks: Sequence[Chunk], events: Sequence[Event], transfers: Container[str]) -> None:
    """Set each chunk's event, out of those that could have been passed, or leave it None."""
    _match_content(chunks, events)
    _match_edits(chunks, events)
    _match_routing(chunks, [event for event in events if event.kind in _ROUTING], transfers)


def _match_content(chunks: Sequence[Chunk], events: Sequence[Event]) -> None:
    """Work back from the end: filters keep the newest, so a repeated "yes" is the latest one."""
    by_id = {event.call_id: event for event in events if event.kind in ("call", *_ROUTING)}
    by_content: dict[tuple[str, str], list[Event]] = defaultdict(list)
    for event in events:
        by_content[_event_key(event)].append(event)
    bound = events[-1].index + 1 if events else 0
    for chunk in reversed(chunks):
        if chunk.parts[0].call_id in by_id:
            chunk.event = _by_call(chunk, by_id[chunk.parts[0].call_id])
        elif same := by_content.get(_chunk_key(chunk)):
            chunk.event = same[max(bisect_left(same, bound, key=lambda e: e.index) - 1, 0)]
        elif chunk.role == "user" and (sent := _chunk_key(chunk)[1]).startswith("["):
            earlier = (event for event in reversed(events) if event.index < bound)
            chunk.event = next((event for event in earlier if _introduces(sent, event)), None)
        bound = chunk.event.index if chunk.event else bound


def _match_edits(chunks: Sequence[Chunk], events: Sequence[Event]) -> None:
    """Give what a filter changed the likeliest event that is free, between its neighbours'."""
    loose = [chunk for chunk in chunks if chunk.event is None and chunk.kind != "result"]
    if all(chunk.role in ("system", "developer") for chunk in loose):
        return
    taken = {chunk.event for chunk in chunks}
    free = [event for event in events if event not in taken]
    bound = events[-1].index + 1 if events else 0
    for place in reversed(range(len(chunks))):
        chunk = chunks[place]
        if chunk.event is None and chunk.kind != "result":
            before = (each.event.index for each in reversed(chunks[:place]) if each.event)
            start = min(next(before, -1), bound)
            chunk.event = _likeliest(chunk, [e for e in free if start < e.index < bound])
        bound = chunk.event.index if chunk.event else bound


def _likeliest(chunk: Chunk, events: list[Event]) -> Event | None:
    role, sent = _chunk_key(chunk)
    if sent.startswith(SUMMARY_HEADINGS):
        # However much it quotes, a summary is no edit of one message.
        return None
    rivals = [event for event in reversed(events) if _event_key(event)[0] == role]
    if role == "call":
        return next((e for e in rivals if e.call and e.call.call == chunk.parts[0].name), None)
    scores = {event: likeness(sent, event.text) for event in rivals[:_MOST_RIVALS]}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] else None


def _introduces(sent: str, event: Event) -> bool:
    """Whether it is a query behind a note in brackets, as deepagents sends one to a fork."""
    query = f"]\n\n{event.text.strip()}".strip()
    return event.kind == "query" and sent.startswith("[") and sent.endswith(query)


def _by_call(chunk: Chunk, event: Event) -> Event:
    """Where a sub-agent is a tool, its answer travels as the result of the delegating call."""
    if chunk.kind != "result" or event.target is None:
        return event
    sent, answer = chunk.parts[0].text, event.target.answer
    is_edited = "[" in sent and likeness(sent, answer.text)
    return answer if sent == answer.text or is_edited else event


def _match_routing(chunks: Sequence[Chunk], routing: list[Event], names: Container[str]) -> None:
    """Place transfers that a framework wrote itself, under ids that the scenario does not know."""
    calls: dict[str, Event | None] = {}
    position = -1
    for index, chunk in enumerate(chunks):
        first = chunk.parts[0]
        if chunk.event is None and chunk.kind == "result":
            chunk.event = calls.get(first.call_id)
        elif chunk.event is None and first.name in names:
            chunk.event = next((event for event in routing if event.index > position), None)
            _adopt_words(chunks[index - 1], chunk)
        if chunk.kind == "call":
            calls[first.call_id] = chunk.event
        position = chunk.event.index if chunk.event else position


def _adopt_words(before: Chunk, transfer: Chunk) -> None:
    if before.event is None and before.kind == "words" and before.role == "assistant":
        before.event = transfer.event


def _event_key(event: Event) -> tuple[str, str]:
    if event.call:
        return "call", f"{event.call.call} {json.dumps(event.call.args, sort_keys=True)}"
    if event.kind in _ROUTING:
        return "routing", ""
    return "user" if event.kind in ("user", "query") else "assistant", event.text.strip()


def _chunk_key(chunk: Chunk) -> tuple[str, str]:
    if chunk.kind == "call":
        return "call", f"{chunk.parts[0].name} {_canonical(chunk.parts[0].text)}"
    words = "\n".join(part.text for part in chunk.parts if part.kind == "text" and part.text)
    return chunk.role, words.strip()


def _canonical(arguments: str) -> str:
    try:
        return json.dumps(json.loads(arguments), sort_keys=True)
    except (ValueError, RecursionError):
        return arguments
