"""What each type of item and block is, for OpenAI, Anthropic, LangChain and tracers.

The checks, the policy and the importers all ask this table, so none knows a type that another
does not. A type that is not listed is `other`, and all of its texts are searched and masked.
"""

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


_TABLE = {
    ItemType("text"): "text input_text output_text refusal",
    ItemType("image", encoded=("data",)): "image image_url input_image",
    ItemType("call"): "tool_use invalid_tool_call",
    ItemType("call", is_item=True): "function_call custom_tool_call tool_call",
    ItemType("call", is_built_in=True): "server_tool_use mcp_tool_use server_tool_call",
    ItemType("call", is_item=True, is_built_in=True, encoded=("result",)): "image_generation_call",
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
    ItemType("other", is_item=True, encoded=("fingerprint",)): "program",
    # Later calls rest on these, so a rule for tools must not take one half of such a pair away.
    ItemType("other", is_item=True): (
        "tool_search_call tool_search_output program_output mcp_list_tools mcp_approval_request "
        "mcp_approval_response compaction_trigger configuration_update reasoning_deadline "
        "current_time_reminder"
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
_ENCODED = frozenset(("signature", "base64", "file_data"))
_IDENTIFIERS = frozenset(
    (
        *("type", "role", "name", "status", "media_type"),
        *("id", "call_id", "tool_call_id", "tool_use_id", "file_id", "approval_request_id"),
    )
)
# Words of the API itself, under keys that may also hold free text elsewhere.
_CHOICES = {"detail": ("auto", "low", "high", "original"), "phase": ("commentary", "final_answer")}


def type_of(item: dict[str, Any]) -> ItemType:
    """What an item or a block is. A message, which has a role, is `other`."""
    name = item.get("type")
    if not isinstance(name, str):
        return _OTHER
    if name in _TYPES:
        return _TYPES[name]
    return next((each for ending, each in _ENDINGS.items() if name.endswith(ending)), _OTHER)


def is_encoded(item: dict[str, Any], key: str) -> bool:
    """Whether a key holds bytes, which spell short words by chance and which nobody can read."""
    return key in _ENCODED or str(key).startswith("encrypted_") or key in type_of(item).encoded


def is_opaque(item: dict[str, Any], key: str) -> bool:
    """Whether a key's value must reach the provider byte for byte."""
    return key in _IDENTIFIERS or item[key] in _CHOICES.get(key, ()) or is_encoded(item, key)
