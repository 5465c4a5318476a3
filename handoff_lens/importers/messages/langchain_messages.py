"""One LangChain message, from `dumpd`, `messages_to_dict`, `model_dump` or a repr."""

from typing import Any

from ...core.dialects import Json
from ...core.python_text import CLASS
from ..decode.values import as_dict, as_list, as_name, dig

_ROLES = {
    "human": "user",
    "ai": "assistant",
    "system": "system",
    "tool": "tool",
    "function": "tool",
    "chat": "",
}
_PAIR_ROLES = ("human", "user", "ai", "assistant", "system")


def is_message(value: Any) -> bool:
    if isinstance(value, list):
        return len(value) == 2 and value[0] in _PAIR_ROLES
    if as_dict(value).keys().isdisjoint(("type", "lc", CLASS)):
        return False
    # AutoGen has a `SystemMessage` type too, but writes no type in lower case.
    fields = _fields(as_dict(value))
    return "content" in fields and "source" not in fields and _kind(value) in _ROLES


def to_chat(value: Any) -> Json:
    """The same message with the keys of Chat Completions."""
    if isinstance(value, list):
        return {"role": value[0], "content": value[1]}
    fields = _fields(value)
    calls = [*as_list(fields.get("tool_calls")), *as_list(fields.get("invalid_tool_calls"))]
    return {
        **fields,
        "role": _ROLES[_kind(value)] or fields.get("role"),
        "tool_calls": calls,
        "target": dig(fields, "response_metadata", "__handoff_destination"),
        "id": None,
    }


def to_plain(value: Any) -> Any:
    """A LangChain message as `to_chat` gives it. Anything else is left as it is."""
    return to_chat(value) if is_message(value) else value


def is_chunk(value: Any) -> bool:
    return is_message(value) and _class_name(as_dict(value)).endswith("Chunk")


def _fields(message: Json) -> Json:
    return as_dict(message.get("kwargs")) or as_dict(message.get("data")) or message


def _kind(message: Json) -> str:
    return _class_name(message).removesuffix("Chunk").removesuffix("Message").lower()


def _class_name(message: Json) -> str:
    if "lc" in message and as_list(message.get("id")):
        return as_name(message["id"][-1])
    kind = as_name(message.get("type"))
    return as_name(message.get(CLASS)) or ("" if kind.endswith("Message") else kind)
