"""The transcript into which the Agents SDK folds the history at a nested handoff."""

from typing import Any

from ...core.dialects import pick
from ...core.transcript import read_entry, split_transcript
from ..decode.values import (
    as_dict,
    as_name,
    as_records,
    as_text,
    check_count,
    check_nesting,
)
from ..log import Notes

_NO_ID = "__fake_id__"


def expand(messages: list[Any], notes: Notes) -> list[Any]:
    """Put each transcript's messages in its place, without the ones that the list repeats."""
    expanded: list[Any] = []
    known: set[tuple[str, str] | None] = set()
    for message in messages:
        if folded := _unfold(message):
            notes.add("Messages that a handoff folded into a transcript were read from it")
            expanded += [each for each in folded if _identity(each) not in known]
            known |= set(map(_identity, folded)) - {None}
        elif not known or _identity(message) not in known:
            expanded.append(message)
    return expanded


def _unfold(value: Any) -> list[Any]:
    message = as_dict(value)
    if message.get("role") != "assistant":
        return []
    content = pick(message, "content", "parts")
    text = as_text(next((pick(block, "text", "content") for block in as_records(content)), content))
    transcript = split_transcript(text)
    lines = transcript.lines if transcript and transcript.lines[0].startswith("1. ") else ()
    check_count(len(lines), "messages in a conversation")
    entries = list(map(read_entry, lines))
    check_nesting(entries)
    return entries


def _identity(value: Any) -> tuple[str, str] | None:
    item = as_dict(value)
    key = as_name(item.get("call_id")) or as_name(item.get("id"))
    return (as_name(item.get("type")), key) if key not in ("", _NO_ID) else None
