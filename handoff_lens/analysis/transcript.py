"""Opens a `<CONVERSATION HISTORY>` message into the items that it quotes."""

import json

from ..core.messages import Message, Part, read_message
from ..core.transcript import Transcript, read_entry, split_transcript


def find_transcript(message: Message) -> Transcript | None:
    if message.role != "assistant" or [part.kind for part in message.parts] != ["text"]:
        return None
    return split_transcript(message.parts[0].text)


def read_line(line: str) -> Message:
    return read_message(read_entry(line))


def gist(line: str, part: Part) -> tuple[int, int] | None:
    """Where a JSON line holds its words, its result or the name of its tool."""
    if not line.partition(" ")[2].startswith("{"):
        return None
    value = part.name if part.kind == "call" else part.text
    quoted = json.dumps(value, ensure_ascii=False)
    wanted = f'"name": {quoted}' if part.kind == "call" else quoted
    start = line.find(wanted)
    return (start, start + len(wanted)) if start >= 0 else None
