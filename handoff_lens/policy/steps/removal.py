"""Removes what the steps before have marked to go, and leaves a request that a provider takes."""

from ...core.dialects import Json
from ..draft import Draft, DraftCall, DraftItem
from ..edits import is_reasoning_item, with_results, with_their_reasoning, without
from ..secrets import DROPPED


class RemoveMarked:
    """A call goes with its result, and a reasoning item with the item that it led to.

    If the request would then be empty or end on the assistant, the last call stays, and only the
    content of its result goes.
    """

    def apply(self, draft: Draft) -> None:
        items = draft.items
        dropped = {use for item in items for use in (*item.calls, *item.results) if use.is_dropped}
        dropped = _with_same_ids(items, dropped)
        kept = _kept(items, dropped)
        if items and _ends_badly(items, kept):
            last = set((items[-1].results or items[-1].calls)[-1:])
            spared = _with_same_ids(items, last & dropped)
            kept = _kept(items, dropped - spared)
            kept = [
                left and _emptied(left, {use.id for use in item.results if use in spared})
                for item, left in zip(items, kept, strict=True)
            ]
        for item, left in zip(items, kept, strict=True):
            item.current = left


def _with_same_ids(items: list[DraftItem], uses: set[DraftCall]) -> set[DraftCall]:
    """Within one message a call is known only by its id, so calls that share one go together."""
    together = set(uses)
    for item in items:
        if len(item.calls) > 1:
            ids = {call.id for call in item.calls if call in uses}
            together.update(call for call in item.calls if call.id in ids)
    return together


def _kept(items: list[DraftItem], dropped: set[DraftCall]) -> list[Json | None]:
    kept = []
    for item in items:
        left = item.current
        ids = {use.id for use in (*item.calls, *item.results) if use in dropped}
        if left and (ids or item.loses_words):
            left = without(left, ids, words=item.loses_words)
        kept.append(left)
    return with_their_reasoning(kept, [item.original.raw for item in items])


def _ends_badly(items: list[DraftItem], kept: list[Json | None]) -> bool:
    for item, left in zip(reversed(items), reversed(kept), strict=True):
        if left and (item.line is not None or not item.original.is_instructions):
            return _is_the_assistants(item) and not _is_the_assistants(items[-1])
    return True


def _is_the_assistants(item: DraftItem) -> bool:
    """A transcript is an assistant's message, whoever it quotes."""
    raw = item.original.raw
    return item.line is not None or raw.get("role") == "assistant" or is_reasoning_item(raw)


def _emptied(item: Json, ids: set[str]) -> Json:
    return with_results(item, lambda call_id, content: DROPPED if call_id in ids else content)
