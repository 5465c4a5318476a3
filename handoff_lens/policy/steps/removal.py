"""Removes what the steps before have marked to go, and leaves a request that a provider takes."""

from collections.abc import Iterator
from typing import Any

from ...core.dialects import Json
from ...core.messages import is_words
from ..draft import Draft, DraftCall, DraftItem
from ..edits import emptied, id_of, with_results, with_words_emptied, without
from ..reasoning import (
    ends_reply,
    has_signed_thinking,
    is_reasoning_item,
    is_signed_call,
    needs_its_reasoning,
    with_their_reasoning,
)

Spared = set[DraftCall | DraftItem]


class RemoveMarked:
    """A call goes with its result, and a reasoning item with the item that it led to.

    What the request cannot do without is spared: it stays, and only its content goes.
    """

    def apply(self, draft: Draft) -> None:
        items = draft.items
        marked = {use for item in items for use in (*item.calls, *item.results) if use.is_dropped}
        dropped = _with_relatives(items, marked)
        spared: Spared = set()
        while True:
            kept = _kept(items, dropped, spared)
            needed = next(filter(None, _needed(draft, kept, dropped, spared)), None)
            if not needed:
                break
            calls = {each for each in needed if isinstance(each, DraftCall)}
            spared |= needed | _with_relatives(items, calls)
        for item, left in zip(items, kept, strict=True):
            item.current = left


def _needed(
    draft: Draft, kept: list[Json | None], dropped: set[DraftCall], spared: Spared
) -> Iterator[Spared]:
    """For each demand of a provider, what it asks to spare that is not spared yet."""
    items = draft.items
    going = {each for each in dropped if each not in spared}
    if going and _ends_badly(items, kept):
        yield {*going.intersection((items[-1].results or items[-1].calls)[-1:])}
    if going:
        turn = draft.open_turn()
        yield {*going.intersection(_signed_calls(turn, going))}
        yield {*going.intersection(_opening_call(turn, kept[len(items) - len(turn) :]))}
    if any(item.original.built_in for item in items):
        yield set(_anchors(items, going, spared))


def _with_relatives(items: list[DraftItem], uses: set[DraftCall]) -> set[DraftCall]:
    """A call goes with its approval, and a program with the calls that it made.

    Within one message a call is known only by its id, so calls that share one go together too.
    """
    together = set(uses)
    for item in items:
        if len(item.calls) > 1:
            ids = {call.id for call in item.calls if call in uses}
            together.update(call for call in item.calls if call.id in ids)
    resting = [call for item in items for call in item.calls if call.rests_on]
    roots = set(map(_root, together)) if resting else set()
    return together | roots | {call for call in resting if _root(call) in roots}


def _root(call: DraftCall) -> DraftCall:
    while call.rests_on:
        call = call.rests_on
    return call


def _kept(items: list[DraftItem], dropped: set[DraftCall], spared: Spared) -> list[Json | None]:
    kept = []
    for item in items:
        left = item.current
        uses = [use for use in (*item.calls, *item.results) if use in dropped]
        if left and (uses or item.loses_words):
            left = _with_emptied(left, {use.id for use in uses if use in spared})
            left = with_words_emptied(left) if item in spared else left
            ids = {use.id for use in uses if use not in spared}
            left = without(left, ids, words=item.loses_words and item not in spared)
        kept.append(left)
    return with_their_reasoning(kept, [item.original.raw for item in items])


def _with_emptied(item: Json, ids: set[str]) -> Json:
    if not ids:
        return item
    return with_results(item, lambda call_id, result: emptied(result) if call_id in ids else result)


def _ends_badly(items: list[DraftItem], kept: list[Json | None]) -> bool:
    for item, left in zip(reversed(items), reversed(kept), strict=True):
        if left and (item.line is not None or not item.original.is_instructions):
            return _is_the_assistants(item) and not _is_the_assistants(items[-1])
    return True


def _is_the_assistants(item: DraftItem) -> bool:
    """A transcript is an assistant's message, whoever it quotes."""
    raw = item.original.raw
    return item.line is not None or raw.get("role") == "assistant" or is_reasoning_item(raw)


def _signed_calls(turn: list[DraftItem], going: set[DraftCall]) -> Iterator[DraftCall]:
    """Gemini refuses parallel calls without the one that has their signature."""
    signed: list[DraftCall] = []
    for item in turn:
        if "role" in item.original.raw or not item.calls:
            signed = []
        for call in item.calls if item.line is None else ():
            if is_signed_call(call.source, item.original.raw):
                signed = [call]
            elif call not in going:
                yield from signed


def _opening_call(turn: list[DraftItem], kept: list[Json | None]) -> list[DraftCall]:
    """Claude refuses an open turn that no longer begins with thinking."""
    replies = [
        (item, left)
        for item, left in zip(turn, kept, strict=True)
        if item.original.role == "assistant" and item.line is None
    ]
    first_left = next((left for _, left in replies if left), None)
    if not first_left or has_signed_thinking(first_left):
        return []
    if not has_signed_thinking(replies[0][0].original.raw):
        return []
    return next((item.calls[:1] for item, _ in replies if item.calls), [])


def _anchors(
    items: list[DraftItem], going: set[DraftCall], spared: Spared
) -> Iterator[DraftCall | DraftItem]:
    """A hosted call needs its reply's reasoning, which in turn needs the item that it led to."""
    anchor: DraftCall | DraftItem | None = None
    follows_reasoning = False
    for item, block in _blocks(items):
        call = next((each for each in item.calls if each.id == id_of(block)), None)
        if is_reasoning_item(block) or ends_reply(block):
            anchor = None
        elif follows_reasoning and call in going:
            anchor = call
        elif follows_reasoning and item.loses_words and item not in spared:
            anchor = item if "role" in block or is_words(block) else None
        elif anchor and needs_its_reasoning(block) and call not in going:
            yield anchor
        follows_reasoning = is_reasoning_item(block)


def _blocks(items: list[DraftItem]) -> Iterator[tuple[DraftItem, Any]]:
    """The items of Responses in their order. LangChain keeps those of a reply in one message."""
    for item in items:
        if item.current and item.line is None:
            content = item.current.get("content")
            is_reply = isinstance(content, list) and any(map(is_reasoning_item, content))
            for block in item.current["content"] if is_reply else [item.current]:
                yield item, block
