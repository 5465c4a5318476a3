"""A request while a policy's steps edit it, with each transcript opened into what it quotes."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from ..core.dialects import Json
from ..core.item_types import type_of
from ..core.messages import Message, read_message, text_of
from ..core.transcript import Transcript, read_entry, split_transcript
from .edits import with_results, with_text
from .errors import HELD_ON_SERVER, PolicyError
from .hidden import secrets_for
from .secrets import Forbidden

_COMPACTED = (
    "A policy cannot be applied to a compaction item, since only the server can read the history "
    "that it holds. Run without compaction, and shorten the history with turns."
)


class Step(Protocol):
    """What one rule does to a request. `Rules.steps` lists the steps in the order they run."""

    def apply(self, draft: "Draft") -> None:
        """Edit the draft in place."""


@dataclass(eq=False)
class DraftCall:
    """A call with its result. Ids repeat in real logs, so both point at this one object."""

    id: str
    tool: str
    speaker: str
    key: str = ""
    """The key under `tools` whose rule applies to it, if any does."""
    is_dropped: bool = False


@dataclass(eq=False)
class DraftItem:
    """One message or item. `place` is that of its message, and `line` its text if it is quoted."""

    original: Message
    current: Json | None
    """What the steps have made of it so far, or None once it is removed."""
    place: int
    line: str | None = None
    calls: list[DraftCall] = field(default_factory=list)
    results: list[DraftCall] = field(default_factory=list)
    loses_words: bool = False


class Draft:
    """The items of one request. The messages that it is given are never changed."""

    def __init__(self, messages: list[Json], forbidden: Sequence[Forbidden]) -> None:
        self.items: list[DraftItem] = []
        self.transcripts: dict[int, Transcript] = {}
        self._messages = messages
        for place, message in enumerate(messages):
            self._open(place, message)
        # Learnt before any step runs, so that a value stays hidden when its result is removed.
        self.secrets = secrets_for(forbidden, self._pair())

    def change_results(self, change: Callable[[DraftCall, str], str]) -> None:
        """Replace the text of each result that is left."""
        for item in self.items:
            if item.results and item.current:
                item.current = _with_changed_results(item.current, item.results, change)

    def messages(self) -> list[Json | None]:
        """Each message as it now is, in its old place, with None where it was removed."""
        messages: list[Json | None] = [None] * len(self._messages)
        lines: dict[int, list[str]] = {}
        for item in self.items:
            if item.line is None:
                messages[item.place] = item.current
            elif item.current is not None:
                line = _as_line(item.line, item.original.raw, item.current)
                lines.setdefault(item.place, []).append(line)
        for place, kept in lines.items():
            messages[place] = self._as_transcript(place, kept)
        return messages

    def _open(self, place: int, raw: Json) -> None:
        if type_of(raw).meaning == "server history" or raw.keys() == {"id"}:
            raise PolicyError(_COMPACTED if "encrypted_content" in raw else HELD_ON_SERVER)
        message = read_message(raw)
        may_quote = message.has_answer and not message.tool_parts
        transcript = split_transcript(text_of(raw.get("content"))) if may_quote else None
        if not transcript or not transcript.lines[0].startswith("1. "):
            self.items.append(DraftItem(message, raw, place))
            return
        self.transcripts[place] = transcript
        for line in transcript.lines:
            quoted = read_entry(line)
            self.items.append(DraftItem(read_message(quoted), quoted, place, line))

    def _pair(self) -> list[tuple[str, str]]:
        """Join each result to its call, and give the tool's name and the text of each.

        A result answers the latest reply that used its id, in order if that used the id twice.
        """
        results = []
        waiting: dict[str, list[DraftCall]] = {}
        reply: dict[str, list[DraftCall]] = {}
        for item in self.items:
            for part in item.original.tool_parts:
                if part.kind == "call":
                    item.calls.append(DraftCall(part.call_id, part.name, item.original.name))
                    waiting[part.call_id] = reply.setdefault(part.call_id, [])
                    waiting[part.call_id].append(item.calls[-1])
                    continue
                if part.call_id not in waiting and item.line is None:
                    raise PolicyError(f"A tool result has no call before it. {HELD_ON_SERVER}")
                uses = waiting.get(part.call_id) or [DraftCall(part.call_id, "", "")]
                item.results.append(uses.pop(0) if len(uses) > 1 else uses[0])
                results.append((item.results[-1].tool, part.text))
            if "role" in item.original.raw or not item.calls:
                reply = {}
        return results

    def _as_transcript(self, place: int, lines: list[str]) -> Json:
        message, transcript = self._messages[place], self.transcripts[place]
        numbered = (f"{number}. {line}" for number, line in enumerate(lines, 1))
        text = "\n".join([transcript.head, *numbered, transcript.tail])
        content = message["content"]
        if isinstance(content, list) and isinstance(content[0], dict):
            return {**message, "content": [{**content[0], "text": text}]}
        return {**message, "content": text}


def _with_changed_results(
    item: Json, results: list[DraftCall], change: Callable[[DraftCall, str], str]
) -> Json:
    uses = {use.id: use for use in results}

    def rewrite(call_id: str, content: Any) -> Any:
        return with_text(content, lambda text: change(uses[call_id], text))

    return with_results(item, rewrite)


def _as_line(numbered: str, before: Json, after: Json) -> str:
    """An item of a transcript without its number, in the form that the SDK gave it."""
    line = numbered.partition(". ")[2]
    if after == before:
        return line
    content = after.get("content")
    if line.startswith("{") or not isinstance(content, str) or "role" not in after:
        return json.dumps(after, ensure_ascii=False)
    speaker = f"{after['role']} ({after['name']})" if after.get("name") else after["role"]
    return f"{speaker}: {content}"
