"""Checks that a request is true to what the provider gave in its earlier replies."""

from collections.abc import Iterator
from itertools import dropwhile

from ...core.dialects import pick
from ...core.item_types import type_of
from ...core.messages import Message
from ...policy.reasoning import is_reasoning, is_reasoning_item
from ...request import Request
from .finding import Finding, Seen
from .form import UNASKED

_SEALS = ("signature", "encrypted_content", "data")


def edited_thinking(seen: Seen) -> Iterator[Finding]:
    """A signature holds only for the very text that it came with."""
    given: dict[str, set[str]] = {}
    for exchange in seen.run.with_output:
        for seal, text in _sealed(list(exchange.output)):
            given.setdefault(seal, set()).add(text)
    # The reply that gave some thinking may be older than the log.
    original = seen.exchange.original
    for message in original.messages if original and original is not seen.request else ():
        for seal, text in _sealed(message.raw) if message.role == "assistant" else ():
            given.setdefault(seal, {text})
    for number, message in enumerate(seen.request.messages if given else (), 1):
        if any(text not in given.get(seal, [text]) for seal, text in _sealed(message.raw)):
            what = "thinking that was edited under its signature"
            yield _refusal(seen, what, "Claude refuses this.", number)


def missing_thinking(seen: Seen) -> Iterator[Finding]:
    """Until the user speaks again, a call must come back with the signature that it was given."""
    request = seen.request
    if not (seen.run.with_output and (rule := _rule_for_signatures(request))):
        return
    turn = _open_turn(request)
    kept = {seal for message in turn.values() for seal, _ in _sealed(message.raw)}
    # Of replies that share a call's id, the latest is the one that a request goes on from.
    seals = {
        part.call_id: {seal for seal, _ in _sealed(list(earlier.output))}
        for earlier in seen.earlier()
        for part in earlier.reply.tool_parts
    }
    replies = [(number, each) for number, each in turn.items() if each.role == "assistant"]
    calling = [(number, each) for number, each in replies if each.tool_parts]
    # Claude asks for the thinking that opens the turn, and Gemini for that of every step.
    for number, message in calling if "gemini" in request.model.lower() else calling[:1]:
        for part in message.parts:
            if part.kind == "call" and not seals.get(part.call_id, kept) <= kept:
                what = f"a call to {part.name} without the thinking that came with it"
                yield _refusal(seen, what, rule, number)


def missing_reasoning(seen: Seen) -> Iterator[Finding]:
    """On Responses, an item that keeps its server id needs the reasoning item that led to it."""
    if seen.request.api != "responses" or not seen.run.with_output:
        return
    reasoned = {
        str(item["id"])
        for earlier in seen.earlier()
        for item in dropwhile(lambda each: not is_reasoning_item(each), earlier.output)
        if item.get("id") and not is_reasoning_item(item)
    }
    has_reasoning = False
    for number, message in enumerate(seen.request.messages, 1):
        has_reasoning = is_reasoning_item(message.raw) or (
            has_reasoning and not message.starts_turn
        )
        has_reasoning = has_reasoning and message.role != "tool"
        if str(message.raw.get("id")) in reasoned and not has_reasoning:
            what = "an item that keeps its id, without the reasoning item that led to it"
            yield _refusal(seen, what, "OpenAI's API refuses this.", number)


def unanswered_on_server(seen: Seen) -> Iterator[Finding]:
    """The server adds the response that a request follows, with any call that is still open."""
    if not seen.request.is_partial:
        return
    body = seen.request.body
    follows = pick(body, "previous_response_id") or pick(body.get("conversation"), "id")
    follows = follows or body.get("conversation")
    before = [each for each in seen.earlier() if each.stored_as == follows]
    answered = {part.call_id for message in seen.request.messages for part in message.tool_parts}
    items = before[-1].output if before else ()
    # The provider answers the calls of the tools that it runs itself.
    answered |= {str(each.get("call_id")) for each in items if type_of(each).meaning == "result"}
    for item in items:
        if type_of(item).meaning == "call" and str(item.get("call_id") or "") not in {
            "",
            *answered,
        }:
            name = item.get("name") or item["type"]
            what = f"a call to {name} from the server's history, and no result for it"
            yield _refusal(seen, what, "OpenAI's API refuses this.", None)


def _refusal(seen: Seen, what: str, rule: str, message: int | None) -> Finding:
    return seen.finding("invalid", what, f"{seen.agent} gets {what}. {rule} {UNASKED}", message)


def _rule_for_signatures(request: Request) -> str:
    """Empty where the model does without them, as Claude does with thinking off or adaptive."""
    model, body = request.model.lower(), request.body
    if "gemini" in model:
        return "Gemini 3 refuses this." if "gemini-2" not in model else ""
    setting = pick(body, "thinking", "reasoning", "reasoning_effort")
    is_off = (pick(setting, "type", "effort") or setting) in (None, "disabled", "none", "adaptive")
    return "Claude may refuse this." if request.api == "chat" and not is_off else ""


def _open_turn(request: Request) -> dict[int, Message]:
    """The messages since the user last spoke, by their numbers."""
    numbered = list(enumerate(request.messages, 1))
    start = max((number for number, message in numbered if message.starts_turn), default=0)
    return dict(numbered[start:])


def _sealed(value: object) -> Iterator[tuple[str, str]]:
    """Each signature at any depth, with the text that it signs. Gateways each have their place."""
    if isinstance(value, list):
        for item in value:
            yield from _sealed(item)
    elif isinstance(value, dict):
        is_thinking = is_reasoning(value)
        if seal := pick(value, "thought_signature", *(_SEALS if is_thinking else ())):
            yield str(seal), str(pick(value, "thinking", "text") or "") if is_thinking else ""
        else:
            yield from _sealed(list(value.values()))
