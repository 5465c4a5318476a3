"""Reads the `<CONVERSATION HISTORY>` text into which the Agents SDK folds a history."""

import json
import re
from dataclasses import dataclass
from typing import Any

OPEN, CLOSE = "<CONVERSATION HISTORY>", "</CONVERSATION HISTORY>"
# An app may set other markers, and then only the SDK's opening words show a transcript.
_OPENING = "For context, here is the conversation so far"
_NUMBER = re.compile(r"\d+\. ")
_SPOKEN = re.compile(
    r"(user|assistant|system|developer)(?: \(([^)\n]*)\))?(?::|$) ?(.*)", re.DOTALL
)
# Older releases wrote `function_call: {...}`.
_DATA = re.compile(r"(?:(\w+): )?(\{.*)", re.DOTALL)


@dataclass(frozen=True)
class Transcript:
    """A transcript cut up. Joined by line breaks, its three fields are exactly its text."""

    head: str
    lines: tuple[str, ...]
    tail: str

    @property
    def preamble(self) -> str:
        """The words around the entries, less the usual markers."""
        return self.head.removesuffix(f"\n{OPEN}") + self.tail.removeprefix(CLOSE)


def split_transcript(text: str) -> Transcript | None:
    """Cut up a transcript. Pass only an assistant's text: a user may type the markers too."""
    if text.rstrip().endswith(CLOSE):
        inside, _, end = text.rpartition(f"\n{CLOSE}")
        lines = inside.split("\n")
        if len(lines) >= 3 and lines[1] == OPEN:
            return Transcript("\n".join(lines[:2]), _entries(lines[2:]), CLOSE + end)
    if not text.startswith(_OPENING) or "\n1. " not in text:
        return None
    head, _, inside = text.partition("\n1. ")
    *entries, last = _entries(f"1. {inside}".split("\n"))
    last, _, tail = last.partition("\n")
    return Transcript(head, (*entries, last), tail)


def _entries(lines: list[str]) -> tuple[str, ...]:
    entries: list[list[str]] = []
    for line in lines:
        # A line that does not start with the next number goes on with the entry before it.
        if not entries or line.startswith(f"{len(entries) + 1}. "):
            entries.append([])
        entries[-1].append(line)
    return tuple(map("\n".join, entries))


def read_entry(line: str) -> dict[str, Any]:
    """The message or item that one numbered entry quotes, as JSON or as `role: text`."""
    number = _NUMBER.match(line)
    entry = line[number.end() :] if number else line
    if spoken := _SPOKEN.fullmatch(entry):
        name = {"name": spoken[2]} if spoken[2] else {}
        return {"role": spoken[1], **name, "content": _blocks(spoken[3]) or spoken[3]}
    if (data := _DATA.fullmatch(entry)) and isinstance(item := parsed(data[2]), dict):
        return {"type": data[1], **item} if data[1] else item
    return {"role": "assistant", "content": entry}


def parsed(text: str) -> Any:
    """The data that a text encodes as JSON, or None."""
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None


def _blocks(text: str) -> list[Any]:
    blocks = parsed(text) if text.startswith("[{") else None
    typed = isinstance(blocks, list) and all(isinstance(b, dict) and "type" in b for b in blocks)
    return list(blocks or []) if typed else []
