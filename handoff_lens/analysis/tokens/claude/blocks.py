"""The words inside Anthropic's thinking and document blocks."""

import json

from ....core.dialects import pick
from ....core.messages import Part


def is_thinking(part: Part) -> bool:
    return part.kind == "other" and part.name == "thinking"


def readable_text(part: Part) -> str:
    """Give the text that Claude reads in an `other` part, or nothing if it is encoded."""
    if part.name not in ("thinking", "document"):
        return ""
    block = json.loads(part.text)
    if part.name == "thinking":
        return str(pick(block, "thinking") or "")
    source = pick(block, "source")
    if pick(source, "type") == "text":
        return str(pick(source, "data") or "")
    return ""
