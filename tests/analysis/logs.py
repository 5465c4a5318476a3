"""One small log written for any of the three APIs, and the column that checks it."""

import json

from handoff_lens import compare
from handoff_lens.importers import read
from handoff_lens.policy import Policy
from tests.importers.samples import lines

DIALECTS = ("chat", "responses", "anthropic")


def logged(dialect, instructions, messages, reply, **labels):
    """A line of a call log. `messages` and `reply` are given as Chat messages."""
    if dialect == "chat":
        request = {"messages": [{"role": "system", "content": instructions}, *messages]}
        response = {"choices": [{"message": reply}]}
    elif dialect == "responses":
        request = {"instructions": instructions, "input": [i for m in messages for i in _items(m)]}
        response = {"object": "response", "output": _items(reply)}
    else:
        request = {"system": instructions, "messages": [_blocks(each) for each in messages]}
        response = {"type": "message", "stop_reason": "end_turn", **_blocks(reply)}
    model = "claude-sonnet-4-5" if dialect == "anthropic" else "gpt-5.4"
    return {"request": {"model": model, **request}, "response": response, "run": "r", **labels}


def forbidding(**rules):
    return Policy.parse({"agents": {name: {"must_not_see": each} for name, each in rules.items()}})


def checked(records, mode="as-recorded", policy=None):
    return compare(read(lines(records)), mode, policy=policy).columns[0]


def blocking(column):
    return [(each.kind, each.agent, each.text) for each in column.blocking]


def _items(message):
    if message["role"] == "tool":
        answer = {"call_id": message["tool_call_id"], "output": message["content"]}
        return [{"type": "function_call_output", **answer}]
    words = [{"role": message["role"], "content": message["content"]}] if message["content"] else []
    calls = message.get("tool_calls", [])
    return words + [{"type": "function_call", "call_id": c["id"], **c["function"]} for c in calls]


def _blocks(message):
    if message["role"] == "tool":
        answer = {"tool_use_id": message["tool_call_id"], "content": message["content"]}
        return {"role": "user", "content": [{"type": "tool_result", **answer}]}
    blocks = [{"type": "text", "text": message["content"]}] if message["content"] else []
    for call in message.get("tool_calls", []):
        name, given = call["function"]["name"], json.loads(call["function"]["arguments"])
        blocks.append({"type": "tool_use", "id": call["id"], "name": name, "input": given})
    return {"role": message["role"], "content": blocks}
