"""Reads and edits one message: of Chat Completions, Responses, Anthropic or LangChain.

Nothing here changes its argument. An edit gives a copy, or None if nothing is left to send.
"""

from collections.abc import Callable, Container
from typing import Any

Item = dict[str, Any]
Rewrite = Callable[[str, Any], Any]
"""Takes the id of a call and the content of its result, and gives the new content."""

_CALL_BLOCKS = ("tool_use", "tool_call", "function_call", "custom_tool_call")
_WORD_BLOCKS = ("text", "output_text", "input_text", "refusal")
_THINKING_BLOCKS = ("thinking", "redacted_thinking")


def is_instructions(item: Item) -> bool:
    return item.get("role") in ("system", "developer")


def is_user(item: Item) -> bool:
    """Anthropic sends tool results as the user, but they start no turn."""
    return item.get("role") == "user" and not results_of(item)


def is_answer(item: Item) -> bool:
    """Whether a request that ends here would end on the assistant."""
    return item.get("role") == "assistant" or item.get("type") == "reasoning"


def has_words(item: Item) -> bool:
    content = item.get("content")
    if item.get("role") != "assistant":
        return False
    return any(map(_is_words, content)) if isinstance(content, list) else bool(content)


def calls_of(item: Item) -> list[tuple[str, str]]:
    """The id and the tool's name of each call. A hosted tool is named by its type."""
    kind = str(item.get("type"))
    if "role" not in item and kind.endswith("_call"):
        return [(_id_of(item), str(item.get("name") or kind.removesuffix("_call")))]
    if not (item.get("tool_calls") or item.get("function_call") or _blocks(item)):
        return []
    calls = item.get("tool_calls") or [b for b in _blocks(item) if b.get("type") in _CALL_BLOCKS]
    if old := item.get("function_call"):
        calls = [{"id": old.get("name"), **old}]
    return [
        (_id_of(c), str((c.get("function") or c.get("custom") or c).get("name"))) for c in calls
    ]


def results_of(item: Item) -> list[tuple[str, str]]:
    """The id of each call that this answers, and the text of the answer."""
    if key := _result_key(item):
        return [(_answered(item), text_of(item.get(key)))]
    return [
        (str(block.get("tool_use_id")), text_of(block.get("content")))
        for block in _blocks(item)
        if block.get("type") == "tool_result"
    ]


def text_of(content: Any) -> str:
    if isinstance(content, list):
        words = (b if isinstance(b, str) else b.get("text") for b in content if _is_words(b))
        return "".join(filter(None, words))
    return content if isinstance(content, str) else ""


def with_results(item: Item, rewrite: Rewrite) -> Item:
    if key := _result_key(item):
        return {**item, key: rewrite(_answered(item), item.get(key))}
    blocks = [
        {**block, "content": rewrite(str(block.get("tool_use_id")), block.get("content"))}
        if isinstance(block, dict) and block.get("type") == "tool_result"
        else block
        for block in item["content"]
    ]
    return {**item, "content": blocks}


def without(item: Item, calls: Container[str], *, words: bool = False) -> Item | None:
    """The item less some calls, or their results, and less its words if `words` is set."""
    if _result_key(item):
        return None if _answered(item) in calls else item
    if "role" not in item:
        return None if _id_of(item) in calls else item
    left = dict(item)
    if listed := left.pop("tool_calls", None):
        kept = [call for call in listed if _id_of(call) not in calls]
        left.update({"tool_calls": kept} if kept else {})
    if (left.get("function_call") or {}).get("name") in calls:
        del left["function_call"]
    if isinstance(content := item.get("content"), list):
        left["content"] = _kept_blocks(content, calls, words)
    elif words:
        left["content"] = None
    return left if left.get("content") or calls_of(left) else None


def _kept_blocks(blocks: list[Any], calls: Container[str], words: bool) -> list[Any]:
    def goes(block: Any) -> bool:
        if _is_words(block):
            return words
        called = block.get("tool_use_id") if block.get("type") == "tool_result" else _id_of(block)
        return called in calls

    kept = with_their_reasoning([None if goes(block) else block for block in blocks], blocks)
    left = [block for block in kept if block is not None]
    # Anthropic's thinking belongs to the whole reply.
    is_thought = (isinstance(b, dict) and b.get("type") in _THINKING_BLOCKS for b in left)
    return [] if all(is_thought) else left


def with_their_reasoning(kept: list[Any], items: list[Any]) -> list[Any]:
    """Let each reasoning item go with what it led to. In `kept`, None marks an item that goes."""
    kept = list(kept)
    if not any(map(_is_reasoning, items)):
        return kept
    for index in reversed(range(len(items) - 1)):
        if _is_reasoning(items[index]) and kept[index + 1] is None:
            kept[index] = None
    orphaned = False
    for index, item in enumerate(items):
        if _is_reasoning(item):
            orphaned = kept[index] is None
        elif not isinstance(item, dict) or is_user(item) or results_of(item):
            orphaned = False
        elif orphaned and kept[index] is not None and ("call_id" in item or not calls_of(item)):
            # The server would know the rest of that reply by its ids, and ask for the reasoning.
            kept[index] = {key: value for key, value in kept[index].items() if key != "id"}
    return kept


def _is_reasoning(item: Any) -> bool:
    return isinstance(item, dict) and item.get("type") == "reasoning"


def with_text(content: Any, after: str) -> Any:
    """A result's content with other words. Its images and files stay."""
    if after == text_of(content):
        return content
    if not isinstance(content, list):
        return after
    first = next((block for block in content if _is_words(block)), "")
    words = after if isinstance(first, str) else {**first, "text": after}
    return [words, *(block for block in content if not _is_words(block))] if first else after


def _result_key(item: Item) -> str:
    if item.get("role") in ("tool", "function"):
        return "content"
    return "output" if str(item.get("type")).endswith("_call_output") else ""


def _answered(result: Item) -> str:
    return str(result.get("tool_call_id") or result.get("call_id") or result.get("name"))


def _id_of(call: Item) -> str:
    return str(call.get("call_id") or call.get("id"))


def _blocks(item: Item) -> list[Item]:
    content = item.get("content")
    return [block for block in content if isinstance(block, dict)] if type(content) is list else []


def _is_words(block: Any) -> bool:
    return not isinstance(block, dict) or block.get("type") in _WORD_BLOCKS
