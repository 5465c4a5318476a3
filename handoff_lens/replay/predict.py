"""Applies a policy to requests that were really sent, which needs no framework."""

from dataclasses import replace

from ..dialects import is_held_on_server
from ..modes import Framework
from ..policy import Policy, PolicyError
from ..policy.applying import apply_rules
from ..policy.history import HELD_ON_SERVER
from ..policy.rules import Rules
from ..request import Json, RequestReader
from ..run import Exchange, Run


def predict(recorded: Run, mode: str, policy: Policy, framework: Framework | None) -> Run:
    """What the same app would have sent with the policy in place."""
    reader = RequestReader()
    exchanges: list[Exchange] = []
    for exchange in recorded.exchanges:
        rules, sent = policy.rules_for(exchange.agent), exchange.request
        try:
            body = sent.body if rules == Rules() else _body(rules, exchange, framework)
        except PolicyError as error:
            words = f"The policy raises in a request to {exchange.agent}. {error}"
            return replace(recorded, mode=mode, exchanges=tuple(exchanges), error=words)
        request = sent if body == sent.body else replace(reader.read(body), served_by=sent.model)
        exchanges.append(replace(exchange, request=request, original=sent))
    return replace(recorded, mode=mode, exchanges=tuple(exchanges))


def _body(rules: Rules, exchange: Exchange, framework: Framework | None) -> Json:
    request = exchange.request
    if is_held_on_server(request.body):
        raise PolicyError(HELD_ON_SERVER)
    own = {str(tool.get("name") or tool.get("type")) for tool in request.tools}
    given = [message.raw for message in request.messages]
    kept = apply_rules(rules, exchange.agent, given, own).kept
    if kept == given:
        return request.body
    body = dict(request.body)
    key, system = ("messages", "system") if request.api == "chat" else ("input", "instructions")
    if body.get(system):
        body[system] = kept.pop(0)["content"]
    body[key] = _rejoined(kept) if (framework, request.api) == ("sdk", "chat") else kept
    return body


def _rejoined(messages: list[Json]) -> list[Json]:
    """The SDK filters items, and then writes words and the calls after them as one message."""
    joined: list[Json] = []
    for message in messages:
        last = joined[-1] if joined else {}
        is_open = last.get("role") == "assistant" and not last.get("tool_calls")
        if is_open and message.get("tool_calls") and not message.get("content"):
            joined[-1] = {**last, "tool_calls": message["tool_calls"]}
        else:
            joined.append(message)
    return joined
