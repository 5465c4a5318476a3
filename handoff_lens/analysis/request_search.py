"""What the requests of one run say, with transcripts opened. Each message is read once."""

import json
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ..core.bodies import beside_messages
from ..core.messages import Message
from ..core.search import Haystack, Needle
from ..core.texts import other_texts_in, readable, texts_in
from ..policy.rules import finds_examples
from ..policy.secrets import Forbidden, Secrets
from ..request import Request
from .transcript import find_transcript, read_line


class Exposure(NamedTuple):
    """A forbidden stretch of a request. `message` counts from 1, and is None beside them."""

    found: str
    rule: Forbidden
    message: int | None


class RequestSearch:
    """Answers what a request holds."""

    def __init__(self) -> None:
        self.quoted = cache(self._open)
        self._haystack = cache(Haystack)
        # Each transcript repeats the lines of the one before it.
        self._line = cache(read_line)
        self._readable = cache(readable)
        self._texts = cache(texts_in)
        self._holds = cache(self._search)
        self._found = cache(_found)
        self._exposed = cache(self._expose)
        self._beside = cache(_found_beside)
        self._held = cache(Secrets.held_by)

    def holds(self, needle: Needle, request: Request) -> bool:
        """Whether any message has a text."""
        return any(self._holds(needle, message) for message in reversed(request.messages))

    def in_schemas(self, needle: Needle, request: Request) -> bool:
        return needle.is_in(self._haystack(_schemas(request)))

    def exposures(self, secrets: Secrets, request: Request) -> Iterator[Exposure]:
        if not secrets.rules:
            return
        for number, message in enumerate(request.messages, 1):
            yield from (Exposure(*each, number) for each in self._exposed(secrets, message))
        if secrets.fields:
            yield from self._in_their_fields(secrets, request)
        for key, value in beside_messages(request.body).items():
            for found, rule in self._beside(secrets, json.dumps({key: value}, default=str)):
                if not (key == "tools" and finds_examples(rule)):
                    yield Exposure(found, rule, None)

    def _in_their_fields(self, secrets: Secrets, request: Request) -> Iterator[Exposure]:
        """A value that is too short to search for still leaks where its key stands beside it."""
        tools: dict[str, str] = {}
        for number, message in enumerate(request.messages, 1):
            for part in (part for each in self.quoted(message) for part in each.tool_parts):
                if part.kind == "call":
                    tools[part.call_id] = part.name
                else:
                    held = self._held(secrets, tools.get(part.call_id, ""), part.text)
                    yield from (Exposure(value, rule, number) for value, rule in held)

    def _open(self, message: Message) -> list[Message]:
        """A message itself or, for a transcript, the messages that it quotes."""
        transcript = find_transcript(message)
        return list(map(self._line, transcript.lines)) if transcript else [message]

    def _search(self, needle: Needle, message: Message) -> bool:
        parts = (part for each in self.quoted(message) for part in each.parts)
        return any(needle.is_in(self._haystack(self._readable(part))) for part in parts)

    def _expose(self, secrets: Secrets, message: Message) -> list[tuple[str, Forbidden]]:
        texts = [text for each in self.quoted(message) for text in self._texts(each)]
        if transcript := find_transcript(message):
            texts.append(transcript.preamble)
        return list(dict.fromkeys(each for text in texts for each in self._found(secrets, text)))


def words_of(message: Message) -> str:
    """What a message says, or a tool returned."""
    return "\n".join(p.text for p in message.parts if p.kind in ("text", "result") and p.text)


def _found(secrets: Secrets, text: str) -> list[tuple[str, Forbidden]]:
    return list(dict.fromkeys((text[hit.start : hit.end], hit.rule) for hit in secrets.find(text)))


def _found_beside(secrets: Secrets, part: str) -> list[tuple[str, Forbidden]]:
    """`part` is some of a body as JSON, since every request repeats it and a text can be cached."""
    texts = other_texts_in(json.loads(part))
    return list(dict.fromkeys(each for text in texts for each in _found(secrets, text)))


def _schemas(request: Request) -> str:
    return json.dumps(request.body.get("tools") or "", ensure_ascii=False)
