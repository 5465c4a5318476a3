"""Results put with their calls."""

from collections.abc import Iterable
from dataclasses import replace

from ..log import Item, Notes, Reply, Setup, ToolCall, ToolResult, User

_Place = tuple[int, int]


def pair(items: Iterable[Item], notes: Notes) -> list[Setup | User | Reply]:
    """Ids repeat and results come out of order, so each goes to the nearest open call."""
    kept: list[Setup | User | Reply] = []
    calls: dict[int, list[ToolCall]] = {}
    waiting: dict[str, list[_Place]] = {}
    for item in items:
        if isinstance(item, ToolResult):
            _settle(item, calls, waiting, notes)
            continue
        if isinstance(item, Reply):
            calls[len(kept)] = list(item.calls)
            # Reversed, so that of two calls in one reply the first is answered first.
            for number, call in reversed(list(enumerate(item.calls))):
                for key in (f"id {call.id}", f"name {call.name}", "any"):
                    waiting.setdefault(key, []).append((len(kept), number))
        kept.append(item)
    return [
        replace(item, calls=tuple(calls[index])) if isinstance(item, Reply) else item
        for index, item in enumerate(kept)
    ]


def _settle(
    result: ToolResult,
    calls: dict[int, list[ToolCall]],
    waiting: dict[str, list[_Place]],
    notes: Notes,
) -> None:
    key = _key(result, waiting, notes)
    place = next(reversed(waiting.get(key, [])), None)
    if place is None:
        held = f"the result {result.text[:40]!r}"
        notes.count("Left out, because no call asked for it", held, id(result))
        return
    reply, number = place
    call = calls[reply][number]
    calls[reply][number] = replace(call, result=result)
    for key in (f"id {call.id}", f"name {call.name}", "any"):
        _remove_from_end(waiting[key], place)


def _key(result: ToolResult, waiting: dict[str, list[_Place]], notes: Notes) -> str:
    if result.call_id and f"id {result.call_id}" in waiting:
        return f"id {result.call_id}"
    key = f"name {result.name}" if result.name else "any"
    if waiting.get(key):
        notes.add("Results without a matching id were paired with calls by name and order")
    return key


def _remove_from_end(places: list[_Place], place: _Place) -> None:
    del places[next(index for index in reversed(range(len(places))) if places[index] == place)]
