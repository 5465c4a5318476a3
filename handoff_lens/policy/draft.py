"""A request while a policy's steps edit it, with each transcript opened into what it quotes."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

from ..core.dialects import Json, detail_of, pick, unwrapped
from ..core.item_types import type_of
from ..core.messages import Message, Part, is_words, read_message, text_of
from ..core.outputs import with_outputs
from ..core.transcript import Transcript, read_entry, split_transcript
from .edits import with_results
from .errors import HELD_ON_SERVER, PolicyError
from .hidden import secrets_for
from .secrets import Forbidden

_COMPACTED = (
    "A policy cannot be applied to a compaction item, since only the server can read the history "
    "that it holds. Run without compaction, and shorten the history with turns."
)
_STRAY_RESULT = (
    "A tool result has no call before it, so no rule can tell whose it is. If the app has trimmed "
    "the history, let it cut before a user message, or leave the trimming to turns. Otherwise the "
    f"call is on the server. {HELD_ON_SERVER}"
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
    source: Json = field(default_factory=dict)
    """The item or block that the call was read from."""
    rests_on: "DraftCall | None" = None
    """The approval that allowed it, or the program that made it."""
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

    def __init__(
        self, messages: list[Json], forbidden: Sequence[Forbidden], *, needs_thinking: bool = True
    ) -> None:
        self.needs_thinking = needs_thinking
        """Whether the model may refuse an open turn that has lost the thinking it began with."""
        self.items: list[DraftItem] = []
        self.transcripts: dict[int, Transcript] = {}
        self.envelopes: dict[int, Json] = {}
        """The message around each transcript, without the transcript's text."""
        self.is_shortened = False
        """Whether `turns` or `answers` has taken something away."""
        self._size = len(messages)
        for place, message in enumerate(messages):
            self._open(place, message if _is_plain(message) else _as_plain(message))
        # Learnt before any step runs, so that a value stays hidden when its result is removed.
        words = (p.text for item in self.items for p in item.original.parts if p.kind == "text")
        self.secrets = secrets_for(forbidden, self._pair(), words)

    @cached_property
    def turn_starts(self) -> list[int]:
        """Where in `items` the user speaks."""
        return [index for index, item in enumerate(self.items) if item.original.starts_turn]

    def open_turn(self) -> list[DraftItem]:
        """The items since the user last spoke, which providers check more strictly."""
        return self.items[max(self.turn_starts, default=-1) + 1 :]

    def change_results(
        self, change: Callable[[DraftCall, str], str], keys: Collection[str] | None = None
    ) -> None:
        """Replace the texts of the results that are left. `keys` tells which can change at all."""
        for item in self.items if keys is None or keys else ():
            if not (item.results and item.current):
                continue
            if keys is None or any(use.key in keys for use in item.results):
                item.current = _with_changed_results(item.current, item.results, change)

    def messages(self) -> list[Json | None]:
        """Each message as it now is, in its old place, with None where it was removed."""
        messages: list[Json | None] = [None] * self._size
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
        if not isinstance(raw, dict):
            raise PolicyError(f"A message must be an object, not {type(raw).__name__}.")
        _refuse_server_history(raw)
        message = read_message(raw)
        transcript = split_transcript(text_of(raw.get("content"))) if message.has_answer else None
        if not transcript or message.tool_parts or not transcript.lines[0].startswith("1. "):
            self.items.append(DraftItem(message, raw, place))
            return
        self.transcripts[place] = transcript
        self.envelopes[place] = _with_words(raw, "")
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
                    item.calls.append(_new_call(part, item.original.name, waiting))
                    waiting[part.call_id] = reply.setdefault(part.call_id, [])
                    waiting[part.call_id].append(item.calls[-1])
                    continue
                if part.call_id not in waiting and item.line is None:
                    raise PolicyError(_STRAY_RESULT)
                # A built-in tool's result may stand with its call, and have many texts.
                near = (*item.calls, *item.results) if part.source else ()
                uses = [use for use in near if use.id == part.call_id][-1:]
                uses = uses or waiting.get(part.call_id) or [DraftCall(part.call_id, "", "")]
                use = uses.pop(0) if len(uses) > 1 else uses[0]
                if use not in item.results:
                    item.results.append(use)
                results.append((use.tool, part.text))
            if "role" in item.original.raw or not item.calls:
                reply = {}
        return results

    def _as_transcript(self, place: int, lines: list[str]) -> Json:
        transcript = self.transcripts[place]
        numbered = (f"{number}. {line}" for number, line in enumerate(lines, 1))
        text = "\n".join([transcript.head, *numbered, transcript.tail])
        return _with_words(self.envelopes[place], text)


def _is_plain(value: Any) -> bool:
    if isinstance(value, dict):
        value = value.values()
    elif not isinstance(value, list):
        return value is None or isinstance(value, int | float | str)
    return all(map(_is_plain, [each for each in value if type(each) is not str]))


def _as_plain(value: Any) -> Any:
    """A message with the clients' own objects in it, as the data that they would send."""
    if hasattr(value, "model_dump"):
        value = value.model_dump(exclude_none=True, by_alias=True)
    if isinstance(value, Mapping):
        return {key: _as_plain(each) for key, each in value.items()}
    if isinstance(value, Iterator):
        raise PolicyError("A message holds an iterator, which reading would use up. Give a list.")
    return list(map(_as_plain, value)) if isinstance(value, list | tuple) else value


def _refuse_server_history(raw: Json) -> None:
    if "role" in raw and not isinstance(raw.get("content"), list):
        return
    blocks = raw["content"] if isinstance(raw.get("content"), list) else []
    for each in (raw, *map(unwrapped, blocks if raw.get("role") != "tool" else ())):
        if isinstance(each, dict) and type_of(each).meaning == "server history":
            raise PolicyError(_COMPACTED if each["type"] == "compaction" else HELD_ON_SERVER)
    if "id" in raw and raw.keys() <= {"id", "type"} and not raw.get("type"):
        raise PolicyError(HELD_ON_SERVER)


def _new_call(part: Part, speaker: str, earlier: dict[str, list[DraftCall]]) -> DraftCall:
    source = part.source or {}
    link = detail_of(source, "caller", "approval_request_id")
    link = link and (pick(link, "caller_id", "tool_id") or link)
    rests_on = earlier[link][-1] if isinstance(link, str) and link in earlier else None
    return DraftCall(part.call_id, part.name, speaker, source, rests_on)


def _with_words(message: Json, text: str) -> Json:
    content = message["content"]
    if not isinstance(content, list):
        return {**message, "content": text}
    first = next(filter(is_words, content))
    words = {**first, "text": text} if isinstance(first, dict) else text
    return {**message, "content": [words, *(each for each in content if not is_words(each))]}


def _with_changed_results(
    item: Json, results: list[DraftCall], change: Callable[[DraftCall, str], str]
) -> Json:
    uses = {use.id: use for use in results}

    def rewrite(call_id: str, result: Json) -> Json:
        use = uses.get(call_id)
        return with_outputs(result, lambda text: change(use, text)) if use else result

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
