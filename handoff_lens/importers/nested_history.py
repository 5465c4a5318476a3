"""The transcript into which the Agents SDK folds the history at a nested handoff."""

import re
from typing import Any

from .log import Notes
from .values import as_dict, as_name, as_records, as_text, check_count, pick, unpack

_PREAMBLE = "For context, here is the conversation so far"
_START, _END = "<CONVERSATION HISTORY>\n", "\n</CONVERSATION HISTORY>"
_NO_ID = "__fake_id__"
_SPOKEN = re.compile(r"(user|assistant|system|developer)(?: \(([^)\n]*)\))?(?:: (.*))?", re.DOTALL)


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
    if not (text.startswith(_PREAMBLE) and _START in text and _END in text):
        return []
    entries = _entries(text.partition(_START)[2].rpartition(_END)[0])
    check_count(len(entries), "messages in a conversation")
    return [message for message in map(_message, entries) if message]


def _entries(transcript: str) -> list[str]:
    """A line that does not start with the next number goes on with the entry before it."""
    entries: list[list[str]] = []
    for line in transcript.split("\n"):
        number = f"{len(entries) + 1}. "
        if line.startswith(number):
            entries.append([line.removeprefix(number)])
        elif entries:
            entries[-1].append(line)
    return ["\n".join(lines) for lines in entries]


def _message(entry: str) -> Any:
    if spoken := _SPOKEN.fullmatch(entry):
        blocks = unpack(spoken[3])
        typed = isinstance(blocks, list) and all("type" in as_dict(block) for block in blocks)
        return {"role": spoken[1], "name": spoken[2], "content": blocks if typed else spoken[3]}
    # Older releases wrote `function_call: {...}`.
    kind, brace, fields = entry.partition("{")
    item = as_dict(unpack(brace + fields))
    return {"type": kind.strip(": "), **item} if item else {"role": "assistant", "content": entry}


def _identity(value: Any) -> tuple[str, str] | None:
    item = as_dict(value)
    key = as_name(item.get("call_id")) or as_name(item.get("id"))
    return (as_name(item.get("type")), key) if key not in ("", _NO_ID) else None
