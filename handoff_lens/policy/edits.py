"""Edits one message: of Chat Completions, Responses, Anthropic or LangChain.

Nothing here changes its argument. An edit gives a copy, or None if nothing is left to send.
"""

from collections.abc import Callable, Container
from typing import Any

from ..core.dialects import Json, block_kind, call_in, output_key, result_in
from ..core.item_types import type_of
from ..core.messages import is_words, read_message, text_of


def with_results(item: Json, rewrite: Callable[[str, Any], Any]) -> Json:
    """`rewrite` takes the id of a call and the content of its result, and gives the new content."""

    def rewritten(result: Json) -> Json:
        call_id, content = result_in(result)
        after = rewrite(call_id, content)
        return result if after is content else {**result, output_key(result): after}

    if _is_result(item):
        return rewritten(item)
    if not isinstance(item.get("content"), list):
        return item
    blocks = [rewritten(b) if _kind(b) == "result" else b for b in item["content"]]
    return {**item, "content": blocks}


def with_text(content: Any, change: Callable[[str], str]) -> Any:
    """A result's content with its words changed. Its images and files stay."""
    before = text_of(content)
    after = change(before)
    if after == before:
        return content
    if not isinstance(content, list):
        return after
    first = next((block for block in content if is_words(block)), "")
    words = {**first, "text": after} if isinstance(first, dict) else after
    return [words, *(block for block in content if not is_words(block))] if first else after


def without(item: Json, calls: Container[str], *, words: bool = False) -> Json | None:
    """The item less some calls, or their results, and less its words if `words` is set."""
    if _is_result(item):
        return None if result_in(item)[0] in calls else item
    if "role" not in item:
        return None if call_in(item)[0] in calls else item
    left = dict(item)
    if listed := left.pop("tool_calls", None):
        kept = [call for call in listed if call_in(call)[0] not in calls]
        left.update({"tool_calls": kept} if kept else {})
    if (left.get("function_call") or {}).get("name") in calls:
        del left["function_call"]
    if isinstance(content := item.get("content"), list):
        left["content"] = _kept_blocks(content, calls, words)
    elif words:
        left["content"] = None
    return left if left.get("content") or read_message(left).tool_parts else None


def _kept_blocks(blocks: list[Any], calls: Container[str], words: bool) -> list[Any]:
    def goes(block: Any) -> bool:
        if is_words(block):
            return words
        call_id = result_in(block)[0] if _kind(block) == "result" else call_in(block)[0]
        return call_id in calls and (bool(call_id) or _kind(block) in ("call", "result"))

    kept = with_their_reasoning([None if goes(block) else block for block in blocks], blocks)
    left = [block for block in kept if block is not None]
    # Anthropic's thinking belongs to the whole reply, and goes once nothing else is left of it.
    is_thinking = (_kind(b) == "reasoning" and not is_reasoning_item(b) for b in left)
    return [] if all(is_thinking) else left


def with_their_reasoning(kept: list[Any], items: list[Any]) -> list[Any]:
    """Let each reasoning item go with what it led to. In `kept`, None marks an item that goes."""
    kept = list(kept)
    if not any(map(is_reasoning_item, items)):
        return kept
    for index in reversed(range(len(items) - 1)):
        if is_reasoning_item(items[index]) and kept[index + 1] is None:
            kept[index] = None
    orphaned = False
    for index, item in enumerate(items):
        if is_reasoning_item(item):
            orphaned = kept[index] is None
        elif not isinstance(item, dict) or item.get("role") == "user" or _is_result(item):
            orphaned = False
        elif orphaned and kept[index] is not None and not _is_known_by_id_alone(item):
            # The server would know the rest of that reply by its ids, and ask for the reasoning.
            kept[index] = {key: value for key, value in kept[index].items() if key != "id"}
    return kept


def is_reasoning_item(item: Any) -> bool:
    return _kind(item) == "reasoning" and type_of(item).is_item


def _is_known_by_id_alone(item: Json) -> bool:
    return type_of(item).meaning == "call" and "call_id" not in item


def _is_result(item: Json) -> bool:
    if "role" in item:
        return item["role"] in ("tool", "function")
    return type_of(item).meaning == "result"


def _kind(block: Any) -> str:
    return block_kind(block) if isinstance(block, dict) else "text"
