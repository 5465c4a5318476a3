"""The texts that a tool gave, wherever its type of result keeps them."""

import json
from collections.abc import Callable
from typing import Any

from .dialects import Json, block_kind, output_key, words_in
from .item_types import is_block, is_encoded, is_listed, type_of
from .transcript import parsed

Change = Callable[[str], str]

_OUTPUTS = ("output", "outputs", "result", "results", "content")
_TEXTS = (*_OUTPUTS, "text", "stdout", "stderr", "logs", "snippet", "lines", "source")


def with_outputs(result: Json, change: Change) -> Json:
    """A result with each of its texts changed, and the shape that its type asks for.

    It is a tool's message, a result's item or block, or a built-in call that holds its own result.
    """
    if type_of(result).is_built_in:
        keys = [key for key in _OUTPUTS if key in result and not is_encoded(result, key)]
        return result | {key: _in_built_in(result[key], change) for key in keys}
    key = output_key(result)
    after = _in_content(result.get(key), change)
    return result if after == result.get(key) else {**result, key: after}


def outputs_in(result: Json) -> list[str]:
    """The texts that `with_outputs` would change."""
    return texts_met(with_outputs, result)


def texts_met(walk: Callable[[Json, Change], Json], value: Json) -> list[str]:
    """The texts that a walk would change."""
    texts: list[str] = []

    def note(text: str) -> str:
        texts.append(text)
        return text

    walk(value, note)
    return texts


def is_unreadable(result: Json) -> bool:
    """Whether a built-in tool's result is encrypted, or may stand under a key that is new to us."""
    item_type = type_of(result)
    if not item_type.is_built_in or (item_type.meaning == "call" and "call_id" in result):
        return False
    outputs = [result[key] for key in _OUTPUTS if key in result]
    return _is_encrypted(outputs) if outputs else not is_listed(result)


def _is_encrypted(value: Any) -> bool:
    if isinstance(value, dict):
        return any(key.startswith("encrypted_") or _is_encrypted(value[key]) for key in value)
    return isinstance(value, list) and any(map(_is_encrypted, value))


def _in_content(content: Any, change: Change) -> Any:
    """A result's words count as one text, and so do its records. Images and files stay."""
    if content is None or isinstance(content, str):
        return content and change(content)
    blocks = content if isinstance(content, list) else [content]
    if not all(isinstance(each, str) or _is_block(each) for each in blocks):
        records = [each for each in blocks if not _is_block(each)]
        others = [each for each in blocks if _is_block(each)]
        if not others:
            return _as_data(content, change)
        after = _as_data(records, change)
        kept = [{"type": "text", "text": after}] if isinstance(after, str) else records
        changed = _in_content(others, change)
        return content if (kept, changed) == (records, others) else [*changed, *kept]
    words = [each for each in blocks if _is_words(each)]
    before = "".join(each if isinstance(each, str) else str(words_in(each)) for each in words)
    after = change(before) if words else before
    if after != before:
        first = {**words[0], "text": after} if isinstance(words[0], dict) else after
        blocks = [first, *(each for each in blocks if not _is_words(each))]
    changed = [each if _is_words(each) else _in_attachment(each, change) for each in blocks]
    return changed if isinstance(content, list) else changed[0]


def _in_attachment(block: Any, change: Change) -> Any:
    if type_of(block).meaning == "result":
        return with_outputs(block, change)
    return _in_built_in(block, change)


def _in_built_in(value: Any, change: Change) -> Any:
    if isinstance(value, str):
        return value and change(value)
    if isinstance(value, list):
        return [_in_built_in(each, change) for each in value]
    if not isinstance(value, dict):
        return value
    if value.keys().isdisjoint((*_TEXTS, "type", "file_id")):
        return _as_object(value, change)
    changed = dict(value)
    for key, item in value.items():
        is_address = key == "source" and isinstance(item, str)
        if key == "attributes" and item:
            changed[key] = _as_object(item, change)
        elif (key in _TEXTS and not is_address) or (key == "data" and value.get("type") == "text"):
            changed[key] = _in_built_in(item, change)
    return changed


def _as_data(data: Any, change: Change) -> Any:
    """Data as it was if nothing changes its JSON, and otherwise the changed text."""
    before = json.dumps(data, ensure_ascii=False, default=str, separators=(",", ":"))
    after = change(before)
    return data if after == before else after


def _as_object(data: Any, change: Change) -> Any:
    after = _as_data(data, change)
    return parsed(after) or {} if isinstance(after, str) else after


def _is_block(value: Any) -> bool:
    return isinstance(value, dict) and is_block(value)


def _is_words(value: Any) -> bool:
    return isinstance(value, str) or (_is_block(value) and block_kind(value) == "text")
