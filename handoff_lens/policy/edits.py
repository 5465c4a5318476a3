"""Edits one message: of Chat Completions, Responses, Anthropic or LangChain.

Nothing here changes its argument. An edit gives a copy, or None if nothing is left to send.
"""

from collections.abc import Callable, Container
from typing import Any

from ..core.dialects import Json, call_in, output_key, pick, result_in, unwrapped
from ..core.item_types import type_of
from ..core.messages import is_words
from ..core.outputs import with_outputs
from .reasoning import is_reasoning, is_reasoning_item, with_their_reasoning
from .secrets import DROPPED

# A computer's result has to be a picture. This one is a single pixel.
_NO_PICTURE = (
    "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2"
    "FAAAAABJRU5ErkJggg=="
)


def with_results(item: Json, rewrite: Callable[[str, Json], Json]) -> Json:
    """`rewrite` takes the id of a call and what holds its result, and gives that anew."""

    if _may_hold_result(item):
        return rewrite(id_of(item) or "", item)

    def rewritten(block: Any) -> Any:
        inner = unwrapped(block)
        if not isinstance(inner, dict) or not _may_hold_result(inner):
            return block
        after = rewrite(id_of(inner) or "", inner)
        return after if inner is block else {**block, "value": after}

    if not isinstance(item.get("content"), list):
        return item
    return {**item, "content": list(map(rewritten, item["content"]))}


def emptied(result: Json) -> Json:
    """A result that says only that it was dropped, in the shape that its type asks for."""
    key = output_key(result)
    content = result.get(key)
    if result.get("type") == "computer_call_output":
        return {**result, key: {"type": "computer_screenshot", "image_url": _NO_PICTURE}}
    if (result.get("additional_kwargs") or {}).get("type") == "computer_call_output":
        return {**result, key: [{"type": "input_image", "image_url": _NO_PICTURE}]}
    if type_of(result).is_built_in:
        return with_outputs(result, lambda _: DROPPED)
    first = content[0] if isinstance(content, list) and content else None
    is_wrapped = isinstance(first, dict) and _is_result(first)
    return {**result, key: [emptied(first)] if first and is_wrapped else DROPPED}


def with_words_emptied(item: Json) -> Json:
    """A message whose words say only that they were dropped."""
    if not isinstance(item.get("content"), list):
        return {**item, "content": DROPPED}

    def blanked(block: Any) -> Any:
        if not isinstance(block, dict):
            return DROPPED
        cleared: Json = {key: [] for key in ("annotations", "logprobs") if key in block}
        return {**block, **cleared, "refusal" if "refusal" in block else "text": DROPPED}

    return {**item, "content": [blanked(b) if is_words(b) else b for b in item["content"]]}


def without(item: Json, calls: Container[str], *, words: bool = False) -> Json | None:
    """The item less some calls, or their results, and less its words if `words` is set."""
    if _is_result(item) or "role" not in item:
        return None if (id_of(item) or "") in calls else item
    left = dict(item)
    if listed := left.pop("tool_calls", None):
        kept = [call for call in listed if call_in(call)[0] not in calls]
        left.update({"tool_calls": kept} if kept else {})
    if (left.get("function_call") or {}).get("name") in calls:
        del left["function_call"]
    if isinstance(content := item.get("content"), list):
        has_calls = "tool_calls" in left or "function_call" in left
        left["content"] = _kept_blocks(content, calls, words, has_calls)
    elif words:
        left["content"] = None
    return left if pick(left, "content", "tool_calls", "function_call") else None


def id_of(block: Any) -> str | None:
    """The id of the call that an item or a block makes or answers, or None if it is neither."""
    block = unwrapped(block)
    if not isinstance(block, dict):
        return None
    if _is_result(block):
        return result_in(block)[0]
    return call_in(block)[0] if type_of(block).meaning == "call" else None


def _kept_blocks(
    blocks: list[Any], calls: Container[str], words: bool, has_calls: bool
) -> list[Any]:
    def goes(block: Any) -> bool:
        call_id = id_of(block)
        return words if is_words(block) else call_id is not None and call_id in calls

    kept = with_their_reasoning([None if goes(block) else block for block in blocks], blocks)
    left = [block for block in kept if block is not None]
    # Anthropic's thinking belongs to the whole reply, and goes once nothing else is left of it.
    is_thinking = (is_reasoning(block) and not is_reasoning_item(block) for block in left)
    return [] if all(is_thinking) and not has_calls else left


def _may_hold_result(item: Json) -> bool:
    return _is_result(item) or type_of(item).is_built_in


def _is_result(item: Json) -> bool:
    if "role" in item:
        return item["role"] in ("tool", "function")
    return type_of(item).meaning == "result"
