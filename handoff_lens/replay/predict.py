"""Applies a policy to requests that were really sent, as a protected client would have."""

from dataclasses import replace
from functools import partial

from ..core.callers import Labels
from ..known_values import hiding_known_values
from ..policy import Policy, PolicyError
from ..policy.guard import Guard
from ..request import RequestReader
from ..run import Exchange, Run
from .unsaid import Unsaid, masked_by


def predict(recorded: Run, mode: str, policy: Policy) -> Run:
    """What the same app would have sent with `policy.protect` on its clients."""
    guard, reader, unsaid = Guard(policy, is_replay=True), RequestReader(), Unsaid(recorded)
    predicted: dict[Exchange, Exchange] = {}
    error = recorded.error
    for exchange in _as_sent(recorded):
        sent, caller = exchange.request, _caller(exchange)
        try:
            with hiding_known_values(policy):
                body, _ = guard.request(unsaid.body(exchange), caller)
        except PolicyError as raised:
            agent = caller.get("agent") or exchange.agent
            error = f"The policy raises in a request to {agent}. {raised}"
            break
        request = sent if body == sent.body else replace(reader.read(body), served_by=sent.model)
        reply = unsaid.reply(exchange, partial(masked_by, guard, caller))
        predicted[exchange] = replace(exchange, request=request, reply=reply, original=sent)
    return replace(
        recorded,
        mode=mode,
        exchanges=tuple(predicted[each] for each in recorded.exchanges if each in predicted),
        asides=tuple(predicted[each] for each in recorded.asides if each in predicted),
        error=error,
    )


def _as_sent(run: Run) -> list[Exchange]:
    """The order matters, since a client remembers. Without times, an aside precedes its moment."""
    places = {exchange.moment: place for place, exchange in enumerate(run.exchanges)}
    calls = sorted([*run.asides, *run.exchanges], key=lambda e: places.get(e.moment, len(places)))
    if all(call.caller.get("time") for call in calls):
        calls.sort(key=lambda call: call.caller["time"])
    return calls


def _caller(exchange: Exchange) -> Labels:
    """What the client would be told of who calls. A recorder's labels are exactly that."""
    logged = dict(exchange.caller)
    if logged.get("run") or logged.get("agent"):
        return logged
    # No framework named the caller, so the app is taken to name it by hand.
    named = {"agent": exchange.receiver}
    return named | (logged or {"conversation": "recorded"})
