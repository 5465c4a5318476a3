"""The Agents SDK's `RunState.to_json()`, whose items name their agents."""

from functools import partial
from typing import Any

from ...dialects import pick
from ...request import Json
from ..decode.values import as_dict, as_list, as_name, as_records, dig
from ..log import Found, Log, Notes
from ..messages import label_of, read_messages

NAME = "Agents SDK RunState"
NAMES = (NAME,)


def find(data: Any) -> list[Found]:
    if not as_dict(data).keys() & {"original_input", "originalInput"}:
        return []
    return [Found(NAME, label_of(_input(data)), partial(_read, data))]


def _input(state: Json) -> list[Any]:
    given = pick(state, "original_input", "originalInput")
    return [{"role": "user", "content": given}] if isinstance(given, str) else as_list(given)


def _read(state: Json) -> Log:
    notes = Notes()
    notes.add("A RunState holds no instructions or tool definitions")
    # A handoff's filter shortens the generated items, and leaves the session's whole.
    items = as_records(pick(state, "session_items", "generated_items", "generatedItems"))
    kept = [item for item in items if item.get("type") != "tool_approval_item"]
    if len(kept) < len(items):
        notes.add("Requests for approval were left out, since they repeat their calls")
    return Log(read_messages([*_input(state), *map(_raw, kept)], notes), notes)


def _raw(item: Json) -> Json:
    return {
        **as_dict(pick(item, "raw_item", "rawItem")),
        "sender": as_name(dig(item, "agent", "name")),
        "target": as_name(dig(pick(item, "target_agent", "targetAgent"), "name")),
    }
