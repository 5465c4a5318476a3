"""Walks every text of a message. Masking and the leak check share the walk, so they agree."""

import json
from collections.abc import Callable
from typing import Any

from .item_types import is_encoded, is_opaque
from .messages import Message, Part

# Below these, every key is the tool's own and means nothing to a provider.
_ARGUMENTS = ("args", "input", "arguments")


def with_texts(value: Any, change: Callable[[str], str], *, is_data: bool = False) -> Any:
    """A copy of a message, or of any part of one, with each text changed that is not opaque.

    A call's arguments are changed as one JSON text, which `change` must leave valid.
    """
    if isinstance(value, str):
        return value if _is_data_url(value) else change(value)
    if isinstance(value, (list, tuple)):
        return [with_texts(item, change, is_data=is_data) for item in value]
    if isinstance(value, dict) and is_data:
        return json.loads(change(json.dumps(value, ensure_ascii=False, default=str)))
    if isinstance(value, dict):
        return {
            key: with_texts(item, change, is_data=key in _ARGUMENTS)
            if item and not is_opaque(value, key)
            else item
            for key, item in value.items()
        }
    return value


def texts_in(message: Message) -> list[str]:
    """Every text by which a message could give a secret away.

    That is all that masking reaches, and also what it cannot change, such as the user's name.
    """
    texts = [readable(part) for part in message.parts]
    if message.role == "user":
        texts.append(message.name)

    def note(text: str) -> str:
        texts.append(text)
        return text

    with_texts(message.raw, note)
    return list(dict.fromkeys(filter(None, texts)))


def readable(part: Part) -> str:
    """A part's text, without the bytes in it."""
    if part.kind == "other":
        return json.dumps(_without_bytes(json.loads(part.text)), ensure_ascii=False)
    return "" if part.kind == "image" and part.text.startswith("data:") else part.text


def _without_bytes(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_without_bytes, value))
    if isinstance(value, dict):
        return {k: _without_bytes(item) for k, item in value.items() if not is_encoded(value, k)}
    return "" if isinstance(value, str) and _is_data_url(value) else value


def _is_data_url(text: str) -> bool:
    return text.startswith("data:") and ";base64," in text[:100]
