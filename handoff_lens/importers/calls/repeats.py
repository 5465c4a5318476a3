"""Reads what requests repeat only once: instructions, tools and stretches of history."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, TypeVar

from ...core.dialects import Json
from ..decode.values import check_count
from ..log import Item, Notes, Reply, Setup, ToolResult
from ..messages import nested_history, read_messages, split_setup

Value = TypeVar("Value")
_Stretch = tuple[list[Item], bool]

_SETUP_KEYS = ("system", "instructions", "tools", "functions")
# The items of a reply are joined when they are read, but never across one of these.
_ENDING_ROLES = ("user", "tool")
_ENDING_TYPES = ("function_call_output", "human", "tool")


class Repeats:
    def __init__(self) -> None:
        self._stretches = _Memo[_Stretch]()
        self._setups = _Memo[Setup]()

    def read(self, body: Json, messages: list[Any], notes: Notes) -> tuple[Setup, list[Item]]:
        """A request's instructions and tools, and the rest of its items."""
        check_count(len(messages), "messages in a conversation")
        items = self._items(messages, notes)
        lead = [items.pop(0)] if items and isinstance(items[0], Setup) else []
        sources = [body.get(key) for key in _SETUP_KEYS]
        words = [each.instructions for each in lead if isinstance(each, Setup)]
        plain = (*words, str(body.get("model")), "messages" in body)
        setup = self._setups.get(sources, notes, lambda own: split_setup(body, lead, own)[0], plain)
        return setup, items

    def _items(self, messages: list[Any], notes: Notes) -> list[Item]:
        items: list[Item] = []
        folded: set[str] = set()
        for start, stretch in _stretches(messages):
            read, is_transcript = self._stretch(stretch, start, notes)
            # After a nested handoff, the SDK may list again the calls that its transcript holds.
            items += [each for each in read if not _ids(each) & folded] if folded else read
            if is_transcript:
                folded.update(*(_ids(each) for each in read if isinstance(each, ToolResult)))
        return items

    def _stretch(self, stretch: list[Any], start: int, notes: Notes) -> _Stretch:
        def read(own: Notes) -> _Stretch:
            opened = nested_history.expand(stretch, own)
            return read_messages(opened, own, start), opened != stretch

        return self._stretches.get(stretch, notes, read)


class _Memo(Generic[Value]):
    """Remembers what was read from some sources, found by identity first and then by content."""

    def __init__(self) -> None:
        self._entries: dict[int, tuple[Sequence[Any], Value, Notes | None]] = {}

    def get(
        self,
        sources: Sequence[Any],
        notes: Notes,
        read: Callable[[Notes], Value],
        plain: object = None,
    ) -> Value:
        """`plain` is whatever else the value depends on."""
        identity = hash((plain, *map(id, sources)))
        entry = self._entries.get(identity)
        if entry is None or entry[0] != sources:
            content = hash((plain, repr(sources)))
            entry = self._entries.get(content)
            if entry is None or entry[0] != sources:
                own = Notes()
                # The entry keeps its sources alive, so that nothing else is given their ids.
                entry = sources, read(own), own if own.lines() else None
                self._entries[identity] = self._entries[content] = entry
        if entry[2]:
            notes.update(entry[2])
        return entry[1]


def _stretches(messages: list[Any]) -> Iterator[tuple[int, list[Any]]]:
    start = 0
    for end, message in enumerate(messages, 1):
        fields = message if isinstance(message, dict) else {}
        is_ending = fields.get("role") in _ENDING_ROLES or fields.get("type") in _ENDING_TYPES
        if is_ending or end == len(messages):
            yield start, messages[start:end]
            start = end


def _ids(item: Item) -> set[str]:
    if isinstance(item, Reply):
        return {call.id for call in item.calls} - {""}
    return {item.call_id} - {""} if isinstance(item, ToolResult) else set()
