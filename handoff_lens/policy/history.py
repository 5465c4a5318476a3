"""A request's messages as one row, with each transcript opened into the items that it quotes."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

from ..core.transcript import OPEN, Transcript, read_entry, split_transcript
from . import items
from .errors import PolicyError
from .items import Item

HELD_ON_SERVER = (
    "A policy cannot be applied to a history that the server holds. Run without "
    "previous_response_id, conversation_id and item references, and keep the history in a "
    "session, a checkpointer or the input list."
)
_COMPACTED = (
    "A policy cannot be applied to a compaction item, since only the server can read the history "
    "that it holds. Run without compaction, and shorten the history with turns."
)


@dataclass(eq=False)
class Call:
    """A call of a tool. Ids repeat in real logs, so a result points at its call itself."""

    id: str
    tool: str
    speaker: str


@dataclass(eq=False)
class Entry:
    """One item. `owner` is the place of its message, and `line` its text if it is quoted."""

    item: Item
    owner: int
    line: str | None = None
    calls: list[Call] = field(default_factory=list)
    answers: list[Call] = field(default_factory=list)


class History:
    """Opens messages into entries, and puts edited entries back into messages."""

    def __init__(self, messages: list[Item]) -> None:
        self._messages = messages
        self._transcripts: dict[int, Transcript] = {}
        self._results: list[tuple[str, str]] = []
        self.entries: list[Entry] = []
        for place, message in enumerate(messages):
            self._open(place, message)
        self._pair()

    def results(self) -> list[tuple[str, str]]:
        """The tool's name and the text of each result."""
        return self._results

    def closed(self, edited: list[Item | None], mask: Callable[[str], str]) -> list[Item | None]:
        """Each message as it now is, or None, given the same for each entry.

        `mask` is for the words before a transcript, which are in no entry.
        """
        messages: list[Item | None] = [None] * len(self._messages)
        lines: dict[int, list[str]] = {}
        for entry, item in zip(self.entries, edited, strict=True):
            if entry.line is None:
                messages[entry.owner] = item
            elif item is not None:
                lines.setdefault(entry.owner, []).append(_written(entry, item))
        for place, kept in lines.items():
            messages[place] = self._transcript(place, kept, mask)
        return messages

    def _open(self, place: int, message: Item) -> None:
        if message.get("type") == "item_reference" or message.keys() == {"id"}:
            raise PolicyError(HELD_ON_SERVER)
        if message.get("type") == "compaction":
            raise PolicyError(_COMPACTED)
        text = items.text_of(message.get("content")) if message.get("role") == "assistant" else ""
        transcript = split_transcript(text)
        if not transcript or not transcript.lines[0].startswith("1. ") or items.calls_of(message):
            self.entries.append(Entry(message, place))
            return
        self._transcripts[place] = transcript
        self.entries += [Entry(read_entry(line), place, line) for line in transcript.lines]

    def _pair(self) -> None:
        """A result answers the latest reply that used its id, in order if that used it twice."""
        waiting: dict[str, list[Call]] = {}
        reply: dict[str, list[Call]] = {}
        for entry in self.entries:
            for call_id, tool in items.calls_of(entry.item):
                entry.calls.append(Call(call_id, tool, _speaker(entry.item)))
                waiting[call_id] = reply.setdefault(call_id, [])
                waiting[call_id].append(entry.calls[-1])
            if "role" in entry.item or not entry.calls:
                reply = {}
            for call_id, text in items.results_of(entry.item):
                if call_id not in waiting and entry.line is None:
                    raise PolicyError(f"A tool result has no call before it. {HELD_ON_SERVER}")
                calls = waiting.get(call_id) or [Call(call_id, "", "")]
                entry.answers.append(calls.pop(0) if len(calls) > 1 else calls[0])
                self._results.append((entry.answers[-1].tool, text))

    def _transcript(self, place: int, lines: list[str], mask: Callable[[str], str]) -> Item:
        message, transcript = self._messages[place], self._transcripts[place]
        numbered = (f"{number}. {line}" for number, line in enumerate(lines, 1))
        preamble = transcript.head.partition("\n")[0]
        text = "\n".join([mask(preamble), OPEN, *numbered, transcript.tail])
        content = message["content"]
        if isinstance(content, list) and isinstance(content[0], dict):
            return {**message, "content": [{**content[0], "text": text}]}
        return {**message, "content": text}


def _speaker(item: Item) -> str:
    return str(item.get("name") or "") if "role" in item else ""


def _written(entry: Entry, item: Item) -> str:
    """An entry without its number, in the form that the SDK gave it."""
    line = (entry.line or "").partition(". ")[2]
    if item == entry.item:
        return line
    content = item.get("content")
    if line.startswith("{") or not isinstance(content, str) or "role" not in item:
        return json.dumps(item, ensure_ascii=False)
    speaker = f"{item['role']} ({item['name']})" if item.get("name") else item["role"]
    return f"{speaker}: {content}"
