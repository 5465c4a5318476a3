"""A call log of a given size, shaped like a day's traffic of a support app."""

import json
import random
from collections.abc import Iterator
from itertools import chain, count, zip_longest
from typing import IO, Any

_AT_ONCE = 4
_VOCABULARY = [f"{a}{b}{c}" for a in "bdfklmprst" for b in ("a", "ee", "io", "ou") for c in "lnrt"]


def write_log(file: IO[str], size: int) -> None:
    """Conversations of four calls and about 15 kB, four at a time. No two share a message."""
    chance, written = random.Random(0), 0
    instructions = {agent: _words(chance, 300) for agent in ("desk", "shipping")}
    for first in count(0, _AT_ONCE):
        group = [_calls(first + n, instructions, chance) for n in range(_AT_ONCE)]
        for call in chain.from_iterable(zip_longest(*group)):
            written += file.write(json.dumps(call) + "\n")
        if written >= size:
            break
    file.flush()


def _calls(number: int, instructions: dict[str, str], chance: random.Random) -> Iterator[Any]:
    def said(role: str, words: int) -> dict[str, Any]:
        return {"role": role, "content": f"Order {number}: {_words(chance, words)}"}

    def calling(name: str, result: str) -> tuple[Any, Any]:
        call_id = f"call_{chance.getrandbits(96):024x}"
        call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": "{}"}}
        reply = {"role": "assistant", "content": None, "tool_calls": [call]}
        return reply, {"role": "tool", "tool_call_id": call_id, "content": result}

    steps = [
        ("desk", *calling("lookup", _words(chance, 80))),
        ("desk", *calling("transfer_to_shipping", '{"assistant": "shipping"}')),
        ("shipping", said("assistant", 40), said("user", 15)),
        ("shipping", said("assistant", 40), None),
    ]
    history: list[Any] = [said("user", 25)]
    for agent, reply, following in steps:
        messages = [{"role": "system", "content": instructions[agent]}, *history]
        tools = [_tool("lookup"), _tool("transfer_to_shipping" if agent == "desk" else "track")]
        response = {
            "id": f"chatcmpl-{chance.getrandbits(96):024x}",
            "object": "chat.completion",
            "created": 1_800_000_000 + number,
            "model": "gpt-4.1-2025-04-14",
            "choices": [{"index": 0, "message": reply, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": chance.randrange(2000), "completion_tokens": 40},
        }
        request = {"model": "gpt-4.1", "messages": messages, "tools": tools}
        yield {"request": request, "response": response}
        history += [reply, following]


def _tool(name: str) -> dict[str, Any]:
    parameters = {"type": "object", "properties": {"order": {"type": "string"}}}
    function = {"name": name, "description": f"Use {name}. " * 10, "parameters": parameters}
    return {"type": "function", "function": function}


def _words(chance: random.Random, length: int) -> str:
    return " ".join(chance.choices(_VOCABULARY, k=length))
