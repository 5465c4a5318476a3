"""Applies a policy to requests that were really sent, which needs no framework."""

from dataclasses import replace

from ..core.bodies import messages_in, tool_name, with_messages
from ..core.dialects import Json
from ..core.messages import text_of
from ..core.transcript import split_transcript
from ..modes import FRAMEWORKS, FrameworkId
from ..policy import Policy, PolicyError
from ..policy.applying import apply_to_body
from ..policy.names import is_transfer, plain_name
from ..policy.rules import Rules
from ..request import Request, RequestReader
from ..run import Exchange, Run


def predict(recorded: Run, mode: str, policy: Policy, framework: FrameworkId | None) -> Run:
    """What the same app would have sent with the policy in place."""
    reader = RequestReader()
    exchanges: list[Exchange] = []
    known = FRAMEWORKS[framework] if framework else None
    supervisor = _supervisor(recorded) if known and known.adds_supervisor_prompt_last else None
    joins = bool(known and known.joins_words_and_calls)
    for exchange in recorded.exchanges:
        rules, sent = policy.rules_for(exchange.agent), exchange.request
        try:
            body = (
                sent.body if rules == Rules() else _body(rules, exchange, supervisor, joins=joins)
            )
        except PolicyError as error:
            words = f"The policy raises in a request to {exchange.agent}. {error}"
            return replace(recorded, mode=mode, exchanges=tuple(exchanges), error=words)
        request = sent if body == sent.body else replace(reader.read(body), served_by=sent.model)
        exchanges.append(replace(exchange, request=request, original=sent))
    return replace(recorded, mode=mode, exchanges=tuple(exchanges))


def _supervisor(run: Run) -> str | None:
    """The first agent, if it hands off and, unlike in a swarm, nobody has a tool to hand back."""
    if not run.exchanges:
        return None
    first = run.exchanges[0]
    offered = {name for exchange in run.exchanges for name in _tool_names(exchange.request)}
    way_back = plain_name(f"transfer_to_{first.agent}")
    if any(plain_name(name) == way_back for name in offered):
        return None
    hands_off = any(is_transfer(name) for name in _tool_names(first.request))
    return first.agent if hands_off else None


def _tool_names(request: Request) -> set[str]:
    return set(map(tool_name, request.tools))


def _body(rules: Rules, exchange: Exchange, supervisor: str | None, *, joins: bool) -> Json:
    request = exchange.request
    kept = messages_in(apply_to_body(rules, exchange.agent, request.body))
    given = messages_in(request.body)
    if exchange.agent == supervisor and given and request.messages[0].is_instructions:
        # `create_supervisor` adds its prompt after the hook has run, so that is never masked.
        kept[0] = given[0]
    if kept != given and joins and request.api == "chat":
        kept = _rejoined(kept)
    return with_messages(request.body, kept)


def _rejoined(messages: list[Json]) -> list[Json]:
    """The SDK filters items, and then writes words and the calls after them as one message."""
    joined: list[Json] = []
    for message in messages:
        last = joined[-1] if joined else {}
        is_open = last.get("role") == "assistant" and not last.get("tool_calls")
        # A transcript is not a model's reply, so the SDK never adds calls to it.
        is_open = is_open and not split_transcript(text_of(last.get("content")))
        if is_open and message.get("tool_calls") and not message.get("content"):
            joined[-1] = {**last, "tool_calls": message["tool_calls"]}
        else:
            joined.append(message)
    return joined
