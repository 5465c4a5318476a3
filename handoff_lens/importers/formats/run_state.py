"""The Agents SDK's `RunState.to_json()`, whose items name their agents."""

from functools import partial
from typing import Any

from ...core.dialects import Json, pick
from ..decode.values import as_dict, as_list, as_name, as_records, as_text, dig
from ..log import Found, Log, Notes
from ..messages import label_of, read_messages
from ..messages.content import count_unread
from ..messages.nested_history import expand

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
    if not items:
        count_unread({key: value for key, value in state.items() if "items" in key.lower()}, notes)
    kept = [item for item in items if item.get("type") != "tool_approval_item"]
    if len(kept) < len(items):
        notes.add("Requests for approval were left out, since they repeat their calls")
    made, given = list(map(_raw, kept)), _input(state)
    opened = expand(given, notes)
    has_handoff = len({item["sender"] for item in made}) > 1 or any(m["target"] for m in made)
    if has_handoff and _was_filtered(state, opened):
        notes.add(
            "A handoff's filter rewrote the history, and a RunState keeps only what the filter "
            "gave. What stands as the user's words may be the filter's"
        )
    elif has_handoff and opened == given:
        notes.add("If a handoff's filter rewrote the input, a RunState has lost the user's words")
    earlier = _before_the_run(opened, made) if has_handoff else opened
    return Log(read_messages([*earlier, *made], notes), notes)


def _before_the_run(given: list[Any], made: list[Json]) -> list[Any]:
    """A nested handoff copies the run's items into its input, where they name no agent."""
    asked = [number for number, each in enumerate(given) if dig(each, "role") == "user"]
    start = asked[-1] + 1 if asked else 0
    own = set(map(_identity, made))
    return given[:start] + [each for each in given[start:] if _identity(each) not in own]


def _identity(item: Any) -> tuple[str, str]:
    if call_id := as_name(pick(item, "call_id", "callId")):
        return as_name(item.get("type")), call_id
    content = dig(item, "content")
    words = [as_text(block.get("text")) for block in as_records(content)] or [as_text(content)]
    return "message", "".join(words).strip()


def _was_filtered(state: Json, given: list[Any]) -> bool:
    """Whether a filter left a trace: calls of the model's that the run's own items lack."""
    generated = as_records(pick(state, "generated_items", "generatedItems"))
    seen = {_identity(each) for each in [*given, *map(_raw, generated)]}
    responses = as_records(pick(state, "model_responses", "modelResponses"))
    said = (each for response in responses for each in as_records(response.get("output")))
    calls = (_identity(each) for each in said if each.get("type") == "function_call")
    return not seen.issuperset(calls)


def _raw(item: Json) -> Json:
    return {
        **as_dict(pick(item, "raw_item", "rawItem")),
        "sender": as_name(dig(item, "agent", "name")),
        "target": as_name(dig(pick(item, "target_agent", "targetAgent"), "name")),
    }
