"""One conversation as each kind of message list, and the pieces to write others with.

In it, triage looks up an order and hands off to billing, which answers.
"""

import json

from handoff_lens.importers import read
from handoff_lens.scenario import Call, Say, Together

QUESTION, FOUND, ANSWER = "Refund order 7, please.", "Order 7: a blender", "Refunded."
RECEIPT = '{"assistant": "billing"}'


def system(text):
    return {"role": "system", "content": text}


def user(text, **fields):
    return {"role": "user", "content": text, **fields}


def says(text, *calls, **fields):
    listed = {"tool_calls": list(calls)} if calls else {}
    return {"role": "assistant", "content": text, **listed, **fields}


def call(name, id, /, **args):
    return {"id": id, "type": "function", "function": {"name": name, "arguments": json.dumps(args)}}


def result(id, text):
    return {"role": "tool", "tool_call_id": id, "content": text}


def handoff(to, id, text=None, **fields):
    return [
        says(text, call(f"transfer_to_{to}", id), **fields),
        result(id, json.dumps({"assistant": to})),
    ]


def tool(name, description=""):
    return {"type": "function", "function": {"name": name, "description": description}}


def exchange(instructions, messages, reply, tools=()):
    request = {"model": "gpt-4o", "messages": [system(instructions), *messages], "tools": [*tools]}
    response = {"choices": [{"message": reply}], "usage": {"prompt_tokens": 10 * len(messages)}}
    return {"request": request, "response": response}


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def imported(data, index=None):
    return read(json.dumps(data), index)


def outline(scenario):
    """The turns on one line, such as `lookup >billing[say] | @billing say`."""
    return " | ".join(
        f"@{turn.to} {_outline(turn.steps)}" if turn.to else _outline(turn.steps)
        for turn in scenario.turns
    )


def _outline(steps):
    return " ".join(map(_step, steps))


def _step(step):
    if isinstance(step, Together):
        return f"({_outline(step.together)})"
    if isinstance(step, Say | Call):
        return "say" if isinstance(step, Say) else step.call
    return f">{step.delegate}[{_outline(step.steps)}]"


def notes(result):
    return "\n".join(result.notes)


CHAT = [
    user(QUESTION),
    says(None, call("lookup", "c1", id=7)),
    result("c1", FOUND),
    *handoff("billing", "c2"),
    says(ANSWER),
]
RESPONSES = [
    user(QUESTION),
    {"type": "reasoning", "id": "rs_1", "summary": []},
    {"type": "function_call", "call_id": "c1", "name": "lookup", "arguments": '{"id": 7}'},
    {"type": "function_call_output", "call_id": "c1", "output": FOUND},
    {"type": "function_call", "call_id": "c2", "name": "transfer_to_billing", "arguments": "{}"},
    {"type": "function_call_output", "call_id": "c2", "output": RECEIPT},
    says([{"type": "output_text", "text": ANSWER}], type="message"),
]
ANTHROPIC = [
    user(QUESTION),
    says([{"type": "tool_use", "id": "c1", "name": "lookup", "input": {"id": 7}}]),
    user(
        [{"type": "tool_result", "tool_use_id": "c1", "content": [{"type": "text", "text": FOUND}]}]
    ),
    says([{"type": "tool_use", "id": "c2", "name": "transfer_to_billing", "input": {}}]),
    user([{"type": "tool_result", "tool_use_id": "c2", "content": "Transferred to billing"}]),
    says(ANSWER),
]
LANGCHAIN = [
    {"type": "human", "content": QUESTION},
    {
        "type": "ai",
        "content": "",
        "tool_calls": [{"name": "lookup", "args": {"id": 7}, "id": "c1"}],
    },
    {"type": "tool", "content": FOUND, "tool_call_id": "c1"},
    {"type": "ai", "content": "", "tool_calls": [{"name": "escalate", "args": {}, "id": "c2"}]},
    {
        "type": "tool",
        "content": "Done",
        "tool_call_id": "c2",
        "response_metadata": {"__handoff_destination": "billing"},
    },
    {"type": "ai", "content": ANSWER, "name": "billing"},
]
_CLASSES = {"human": "HumanMessage", "ai": "AIMessage", "tool": "ToolMessage"}
DUMPD = [
    {"lc": 1, "type": "constructor", "id": ["langchain", _CLASSES[each["type"]]], "kwargs": each}
    for each in LANGCHAIN
]
# Each model call: who made it, and the place of its reply in the history.
STEPS = [("triage", 1), ("triage", 3), ("billing", 5)]
CALLS = [exchange(f"You are {agent}.", CHAT[:at], CHAT[at]) for agent, at in STEPS]
