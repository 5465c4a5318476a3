"""The forms that a model's reasoning takes, and what each provider asks of it."""

from typing import Any

from ..core.dialects import Json, detail_of, pick, unwrapped
from ..core.item_types import type_of

THINKING_KEYS = ("content", "thinking_blocks", "reasoning_details")
"""Where a message lists its thinking: Anthropic's key, LiteLLM's and OpenRouter's."""


def is_reasoning(block: Any) -> bool:
    block = unwrapped(block)
    if not isinstance(block, dict):
        return False
    return type_of(block).meaning == "reasoning" or block.get("type") == "reasoning.text"


def is_reasoning_item(item: Any) -> bool:
    """Whether it is OpenAI's, which belongs to the item after it."""
    is_typed = isinstance(item, dict) and item.get("type") == "reasoning"
    return is_typed and not detail_of(item, "signature")


def is_signed_thinking(block: Any) -> bool:
    """Whether it is Claude's, which cannot be edited."""
    if not is_reasoning(block):
        return False
    block = unwrapped(block)
    # The Agents SDK keeps the signature of Claude's thinking as a reasoning item's encrypted part.
    is_converted = pick(block, "content") and pick(block, "encrypted_content")
    is_converted = is_converted or pick(block.get("provider_data"), "thinking_blocks")
    return bool(is_converted or detail_of(block, "signature", "data"))


def has_signed_thinking(item: Json) -> bool:
    holders = (item, item.get("additional_kwargs"))
    lists = (pick(holder, key) for holder in holders for key in THINKING_KEYS)
    blocks = (block for each in lists if isinstance(each, list) for block in each)
    return is_signed_thinking(item) or any(map(is_signed_thinking, blocks))


def without_thinking(message: Json) -> Json | None:
    """A message less Claude's thinking, or None if nothing else is in it."""
    lists = {key: message[key] for key in THINKING_KEYS if isinstance(message.get(key), list)}
    left = message | {
        key: [block for block in blocks if not is_signed_thinking(block)]
        for key, blocks in lists.items()
    }
    if left == message:
        return message
    return left if pick(left, "content", "tool_calls") else None


def must_open_with_thinking(body: Json) -> bool:
    """Claude asks this only where thinking has a fixed budget, as a gateway's effort gives it."""
    if "messages" not in body or pick(body, "reasoning", "reasoning_effort"):
        return True
    return bool(pick(body.get("thinking"), "type") == "enabled")


def is_signed_call(call: Json, message: Json) -> bool:
    """Whether a call carries Gemini's signature, as only the first of parallel calls does."""
    by_id = pick(message.get("additional_kwargs"), "__gemini_function_call_thought_signatures__")
    google = pick(call.get("extra_content"), "google")
    holders = (call, google, pick(call, "provider_data", "provider_specific_fields"))
    is_marked = any(pick(holder, "thought_signature") for holder in holders)
    return is_marked or bool(pick(by_id, str(call.get("id"))))


def needs_its_reasoning(item: Any) -> bool:
    """Whether an item cannot give up the id by which the server would ask for its reasoning."""
    item = unwrapped(item)
    return isinstance(item, dict) and type_of(item).is_built_in and type_of(item).meaning == "call"


def ends_reply(item: Any) -> bool:
    if not isinstance(item, dict):
        return True
    is_result = type_of(item).meaning == "result" and type_of(item).is_item
    return is_result or item.get("role") in ("user", "tool", "function")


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
        elif ends_reply(item):
            orphaned = False
        elif orphaned and kept[index] is not None and not needs_its_reasoning(item):
            # The server would know the rest of that reply by its ids, and ask for the reasoning.
            kept[index] = _without_item_id(kept[index])
    return kept


def _without_item_id(item: Json) -> Json:
    if type_of(item).meaning in ("call", "result") and "call_id" not in item:
        # In LangChain's standard blocks `id` is the call's, and the item's stands apart.
        extras = {key: each for key, each in item.get("extras", {}).items() if key != "item_id"}
        return {**item, "extras": extras} if "extras" in item else item
    return {key: value for key, value in item.items() if key != "id"}
