"""Opens a `<CONVERSATION HISTORY>` message into the items that it quotes."""

import json
import re
from dataclasses import dataclass

from ..request import Message, Part, read_message

OPEN, CLOSE = "<CONVERSATION HISTORY>", "</CONVERSATION HISTORY>"
_NUMBERED = re.compile(r"\d+\. (.*)", re.DOTALL)
_SPOKEN = re.compile(r"(user|assistant|system|developer)(?: \(.*?\))?: ?(.*)", re.DOTALL)


@dataclass(frozen=True)
class Transcript:
    """`head`, the `lines` and `tail`, joined by line breaks, are exactly the message's text."""

    head: str
    lines: tuple[str, ...]
    tail: str


def find_transcript(message: Message) -> Transcript | None:
    """Only an assistant message can be one, so a user who types the marker changes nothing."""
    if message.role != "assistant" or [part.kind for part in message.parts] != ["text"]:
        return None
    text = message.parts[0].text
    if not text.endswith(CLOSE):
        return None
    lines = text.split("\n")
    if len(lines) < 4 or lines[1] != OPEN or lines[-1] != CLOSE:
        return None
    return Transcript("\n".join(lines[:2]), tuple(lines[2:-1]), CLOSE)


def read_line(line: str) -> Message:
    """The item on one line: JSON, or `role: text`."""
    numbered = _NUMBERED.fullmatch(line)
    item = numbered[1] if numbered else line
    if spoken := _SPOKEN.fullmatch(item):
        return read_message({"role": spoken[1], "content": spoken[2]})
    try:
        return read_message(json.loads(item))
    except (ValueError, RecursionError):
        return read_message({"role": "assistant", "content": item})


def gist(line: str, part: Part) -> tuple[int, int] | None:
    """Where a JSON line holds its words, its result or the name of its tool."""
    if not line.partition(" ")[2].startswith("{"):
        return None
    value = part.name if part.kind == "call" else part.text
    quoted = json.dumps(value, ensure_ascii=False)
    wanted = f'"name": {quoted}' if part.kind == "call" else quoted
    start = line.find(wanted)
    return (start, start + len(wanted)) if start >= 0 else None
