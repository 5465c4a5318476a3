"""Keeps the newest part of a history."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from .core.dialects import Json
from .core.messages import Message, read_message
from .run import DEFAULT_MODEL
from .text.tokenizer import count_text

Item = TypeVar("Item")

# Generous allowances for what is billed beyond the text, so that a window errs on the small side.
_FRAMING = {"text": 10, "call": 30, "result": 16, "other": 10}
_IMAGE = 800


def newest_within(
    items: Sequence[Item], budget: int, as_dict: Callable[[Any], Json] = dict
) -> list[Item]:
    """The newest items that fit in `budget` tokens. A call and its result stay or go together.

    The very newest item, with its call or result, stays even if it is over the budget, since a
    request needs some message. `as_dict` turns an item into OpenAI's format.
    """
    start, spent, open_results = len(items), 0, set()
    for index in reversed(range(len(items))):
        message = read_message(as_dict(items[index]))
        spent += _size(message)
        if spent > budget and start < len(items):
            break
        open_results |= {part.call_id for part in message.parts if part.kind == "result"}
        open_results -= {part.call_id for part in message.parts if part.kind == "call"}
        start = start if open_results else index
    return list(items[start:])


def _size(message: Message) -> int:
    return sum(
        _IMAGE
        if part.kind == "image"
        else _FRAMING[part.kind] + count_text(part.name + part.text, DEFAULT_MODEL)
        for part in message.parts
    )
