"""What the requests of one run say, with transcripts opened. Each message is read once."""

import json
from functools import cache

from ..policy.search import Haystack, Needle
from ..request import Message, Part, Request
from .transcript import find_transcript, read_line


class Contents:
    def __init__(self) -> None:
        self.quoted = cache(self._open)
        self._haystack = cache(Haystack)
        # Each transcript repeats the lines of the one before it.
        self._line = cache(read_line)
        self._holds = cache(self._search)

    def position(self, needle: Needle, request: Request) -> int | None:
        """The first message that holds a text, counted from 1."""
        for number, message in enumerate(request.messages, 1):
            if self._holds(needle, message):
                return number
        return None

    def in_schemas(self, needle: Needle, request: Request) -> bool:
        tools = json.dumps(request.body.get("tools") or "", ensure_ascii=False)
        return needle.is_in(self._haystack(tools))

    def _open(self, message: Message) -> list[Message]:
        """A message itself or, for a transcript, the messages that it quotes."""
        transcript = find_transcript(message)
        return list(map(self._line, transcript.lines)) if transcript else [message]

    def _search(self, needle: Needle, message: Message) -> bool:
        parts = (part for each in self.quoted(message) for part in each.parts)
        return any(needle.is_in(self._haystack(part.text)) for part in parts if is_readable(part))


def is_readable(part: Part) -> bool:
    """An image's bytes spell short words by chance."""
    return not (part.kind == "image" and part.text.startswith("data:"))


def words_of(message: Message) -> str:
    """What a message says, or a tool returned."""
    return "\n".join(p.text for p in message.parts if p.kind in ("text", "result") and p.text)
