"""What a policy adds to each model call, beside the frameworks' own filters."""

import json
import time
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from typing import Any, cast

import httpx2
from agents import Agent
from agents.extensions import ToolOutputTrimmer
from agents.run_config import CallModelData, ModelInputData
from langchain.agents.middleware import ModelRequest, PIIMiddleware
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import convert_to_messages
from openai import OpenAI

from handoff_lens.policy import Policy
from handoff_lens.recipes import recording_as

from .measurement import Measurement

_MOST_MICROSECONDS = 5_000
_POLICY = r"""
agents:
  shipping:
    must_not_see:
      - {kind: card}
      - {kind: email}
      - {field: lookup_order.dob}
      - {pattern: 'EMP-\d{6}'}
      - Project Heron
    tools:
      lookup_order: {fields: [order, status, items.sku]}
      read_log: {clip: 400}
      search: drop
"""
_TOOLS = ("lookup_order", "read_log", "search")


def policy_calls() -> Iterator[Measurement]:
    """Each figure is the least CPU time of many calls, none of which reuses another's result."""
    policy = Policy.parse(_POLICY)
    sdk, longer, trimmer, graph, pii = _microseconds(
        _sdk_call(policy.model_input_filter, 100),
        _sdk_call(policy.model_input_filter, 1_000),
        _sdk_call(ToolOutputTrimmer(), 100),
        _middleware_call(policy, 100),
        _pii_call(100),
    )
    yield Measurement("policy on 100 messages, Agents SDK", sdk, _MOST_MICROSECONDS, "µs", 1)
    yield Measurement("policy on 100 messages, LangChain", graph, _MOST_MICROSECONDS, "µs", 1)
    yield Measurement("policy on 1,000 messages, against 100", longer, sdk, "µs", 11)
    yield Measurement(
        "policy against ToolOutputTrimmer, which only clips", sdk, trimmer, "µs", None
    )
    yield _protect_against_apply(policy)
    what = "policy against two PIIMiddleware, which read only the latest turn"
    yield Measurement(what, graph, pii, "µs", None)


def field_values() -> Iterator[Measurement]:
    """One result lists customers, and two fields of each are forbidden."""
    few, many = _microseconds(_customers_call(500), _customers_call(5_000), times=5)
    yield Measurement("field rules on 500 customers", few / 1000, 50, "ms", 1)
    yield Measurement(
        "field rules on 5,000 customers, against 500", many / 1000, few / 1000, "ms", 12
    )


def _customers_call(size: int) -> Callable[[], object]:
    rules = [{"field": "customers.dob"}, {"field": "customers.email"}]
    policy = Policy.parse({"agents": {"desk": {"must_not_see": rules}}})
    rows = [
        {"id": n, "dob": str(date(1950, 1, 1) + timedelta(3 * n)), "email": f"c{n}@example.com"}
        for n in range(size)
    ]
    items: list[Any] = [
        {"role": "user", "content": "Who is due for a renewal?"},
        {"type": "function_call", "call_id": "a", "name": "customers", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "a", "output": json.dumps(rows)},
    ]
    return lambda: policy.apply("desk", items)


def _microseconds(*calls: Callable[[], object], times: int = 100) -> list[float]:
    """The calls take turns, so that a busy spell of the machine slows them all alike."""
    least = [float("inf")] * len(calls)
    for _ in range(times):
        for place, call in enumerate(calls):
            start = time.thread_time()
            call()
            least[place] = min(least[place], (time.thread_time() - start) * 1e6)
    return least


def _protect_against_apply(policy: Policy) -> Measurement:
    """What `protect` adds to a client's call: the request, the memory and the reply's check."""
    messages = _messages(100)
    body = {"model": "gpt-5.4", "messages": messages}
    reply = {"choices": [{"message": messages[-2]}]}
    transport = httpx2.MockTransport(lambda request: httpx2.Response(200, json=reply))
    client = OpenAI(api_key="none", http_client=httpx2.Client(transport=transport, trust_env=False))
    protected = policy.protect(client.copy())
    with recording_as(agent="shipping", conversation="1"):
        with_policy, without, applied = _microseconds(
            lambda: protected.post("/chat/completions", cast_to=object, body=body),
            lambda: client.post("/chat/completions", cast_to=object, body=body),
            lambda: policy.apply("shipping", messages),
        )
    return Measurement("`protect` against `apply`", with_policy - without, applied, "µs", 1.5)


def _sdk_call(input_filter: Callable[[CallModelData[Any]], object], size: int) -> Callable[[], Any]:
    items: list[Any] = []
    for message in _messages(size):
        if calls := message.get("tool_calls"):
            call = {"type": "function_call", "call_id": calls[0]["id"]}
            items.append(call | calls[0]["function"])
        elif message["role"] == "tool":
            result = {"type": "function_call_output", "call_id": message["tool_call_id"]}
            items.append(result | {"output": message["content"]})
        else:
            items.append(message)
    data = CallModelData(ModelInputData(items, "You arrange deliveries."), Agent("shipping"), None)
    return lambda: input_filter(data)


def _middleware_call(policy: Policy, size: int) -> Callable[[], object]:
    messages = cast(Any, convert_to_messages(_messages(size)))
    request = ModelRequest[Any](model=FakeListChatModel(responses=[]), messages=messages)
    middleware = policy.middleware("shipping")
    return lambda: middleware.wrap_model_call(request, lambda given: cast(Any, given))


def _pii_call(size: int) -> Callable[[], object]:
    state: Any = {"messages": convert_to_messages(_messages(size))}
    both: list[Any] = [
        PIIMiddleware(kind, apply_to_tool_results=True) for kind in ("credit_card", "email")
    ]
    return lambda: [each.before_model(state, None) for each in both]


def _messages(size: int) -> list[dict[str, Any]]:
    """One customer's turns of four messages, which hold about 300 characters on average."""
    messages: list[dict[str, Any]] = []
    for turn in range(size // 4):
        tool, order = _TOOLS[turn % len(_TOOLS)], 7000 + turn
        function = {"name": tool, "arguments": json.dumps({"order": order})}
        call = {"id": f"call_{turn}", "type": "function", "function": function}
        answer = f"Order {order} left the depot on Monday and should reach you by Friday. "
        question = f"Thanks. Could you also check on order {order}? It was due last week. "
        messages += [
            {"role": "assistant", "content": answer * 3},
            {"role": "user", "content": question * 2},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": call["id"], "content": _result(tool, order)},
        ]
    return messages


def _result(tool: str, order: int) -> str:
    if tool != "lookup_order":
        return f"2026-03-02 09:14 parcel {order} scanned at the depot by EMP-20{order}\n" * 12
    customer = {"email": "ada@example.com", "card": "4111 1111 1111 1111", "dob": "1984-02-17"}
    items = [
        {"sku": f"BL-{order}-{n}", "name": "Glass blender jug", "price": 129.5, "quantity": 1}
        for n in range(8)
    ]
    return json.dumps({"order": order, "status": "shipped", **customer, "items": items})


if __name__ == "__main__":
    print(*policy_calls(), *field_values(), sep="\n")
