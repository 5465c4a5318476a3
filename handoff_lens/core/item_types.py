"""What each type of item and block is, for OpenAI, Anthropic, LangChain and tracers.

The checks, the policy and the importers all ask this table, so none knows a type that another
does not. A type that is not listed is `other`, and all of its texts are searched and masked.
"""

import re
from typing import Any, Literal, NamedTuple

Meaning = Literal["text", "image", "call", "result", "reasoning", "server history", "other"]


class ItemType(NamedTuple):
    meaning: Meaning
    is_item: bool = False
    """Whether it stands in the list of messages itself, and not only in a message's content."""
    is_built_in: bool = False
    """Whether it belongs to a tool that the provider defines, such as web search or a shell."""
    encoded: tuple[str, ...] = ()
    """Its keys that hold bytes or a fingerprint, beside those that do so in every type."""


def words(text: str) -> frozenset[str]:
    """A set of names, written with spaces between them."""
    return frozenset(text.split())


_TABLE = {
    ItemType("text"): "text input_text output_text refusal",
    ItemType("image", encoded=("data",)): "image image_url input_image",
    ItemType("call"): "tool_use invalid_tool_call",
    ItemType("call", is_item=True): "function_call custom_tool_call tool_call",
    ItemType("call", is_built_in=True): "server_tool_use mcp_tool_use server_tool_call",
    ItemType("call", is_item=True, is_built_in=True): (
        "mcp_call mcp_approval_request web_search_call file_search_call code_interpreter_call"
    ),
    ItemType("call", is_item=True, is_built_in=True, encoded=("result",)): "image_generation_call",
    ItemType("call", is_item=True, is_built_in=True, encoded=("fingerprint",)): "program",
    ItemType("result", is_item=True, is_built_in=True): (
        "program_output mcp_approval_response apply_patch_call_output"
    ),
    ItemType("result", is_built_in=True): "server_tool_result mcp_tool_result",
    ItemType("result"): "tool_result tool_call_response",
    ItemType("result", is_item=True): (
        "function_call_output custom_tool_call_output function_call_result"
    ),
    ItemType("reasoning"): "thinking reasoning_content",
    ItemType("reasoning", encoded=("data",)): "redacted_thinking reasoning.encrypted",
    ItemType("reasoning", is_item=True): "reasoning",
    ItemType("server history", is_item=True): "item_reference compaction",
    ItemType("other", encoded=("data",)): "base64 audio video file media",
    ItemType("other", encoded=("input_audio",)): "input_audio",
    ItemType("other"): (
        "document search_result input_file text-plain container_upload tool_reference non_standard"
    ),
    # Later calls rest on these, so a rule for tools must not take one half of such a pair away.
    ItemType("other", is_item=True): (
        "tool_search_call tool_search_output mcp_list_tools compaction_trigger "
        "configuration_update reasoning_deadline current_time_reminder"
    ),
}
_TYPES = {name: item_type for item_type, names in _TABLE.items() for name in names.split()}
# Providers add built-in tools with every release, and name their types alike.
_ENDINGS = {
    "_call": ItemType("call", is_item=True, is_built_in=True),
    "_call_output": ItemType("result", is_item=True, is_built_in=True),
    "_tool_result": ItemType("result", is_built_in=True),
}
_OTHER = ItemType("other")
_ENCODED = frozenset(("signature", "thought_signature", "base64", "file_data"))
_NO_BYTES = re.compile("[ @]")
_PAYLOADS = words(
    "text source image_url file file_id file_url file_data url content output tool_name "
    "source_type mime_type"
)
_BLOCK_KEYS = _PAYLOADS | words(
    "type id call_id index data base64 detail filename title context citations annotations "
    "logprobs extras meta _meta cache_control prompt_cache_breakpoint transformations"
)


def type_of(item: dict[str, Any]) -> ItemType:
    """What an item or a block is. A message, which has a role, is `other`."""
    name = item.get("type")
    if not isinstance(name, str):
        return _OTHER
    if name in _TYPES:
        return _TYPES[name]
    return next((each for ending, each in _ENDINGS.items() if name.endswith(ending)), _OTHER)


def is_listed(item: dict[str, Any]) -> bool:
    """Whether we know the type itself, and not only its ending."""
    return isinstance(name := item.get("type"), str) and name in _TYPES


def is_block(value: dict[str, Any]) -> bool:
    """Whether a tool gave a block of content, and not a record of its own that has a `type`."""
    if not value.keys() <= _BLOCK_KEYS or _PAYLOADS.isdisjoint(value):
        return False
    meaning = type_of(value).meaning
    if "content" in value or "output" in value:
        return meaning == "result" or value.get("type") == "search_result"
    if meaning == "text" or "type" not in value:
        return "text" in value and ("type" in value or len(value) == 1)
    return is_listed(value) and meaning in ("image", "other")


def is_encoded(item: dict[str, Any], key: str) -> bool:
    """Whether a key holds bytes, which spell short words by chance and which nobody can read."""
    if key in _ENCODED or str(key).startswith("encrypted_") or key in type_of(item).encoded:
        value = item[key]
        if key == "input_audio":
            return isinstance(value, dict)
        return isinstance(value, str) and not _NO_BYTES.search(value)
    return False
