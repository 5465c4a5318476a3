"""Checks on the shape of a request."""

import re
from collections import Counter
from collections.abc import Iterator

from ...request import Request
from ...text.words import quote
from ...timeline import Event
from ..request_search import words_of
from .finding import Finding, Seen

UNASKED = "That is a rule check: no provider was asked."
_RULE = f"OpenAI's API refuses this. {UNASKED}"


def unpaired(seen: Seen) -> Iterator[Finding]:
    waiting: dict[str, tuple[int, str]] = {}
    for number, message in enumerate(seen.request.messages, 1):
        for part in message.parts:
            if part.kind == "call":
                waiting[part.call_id] = number, part.name
            elif part.kind == "result" and not waiting.pop(part.call_id, None):
                detail = f"{seen.agent} gets a tool result without its call. {_RULE}"
                yield seen.finding("invalid", part.call_id, detail, number)
    for number, name in waiting.values():
        detail = f"{seen.agent} gets a call to {name} without its result. {_RULE}"
        yield seen.finding("invalid", name, detail, number)


def interrupted(seen: Seen) -> Iterator[Finding]:
    """On Chat Completions, nothing may stand between a call and its result."""
    if seen.request.api != "chat":
        return
    latest: set[str] = set()
    earlier: dict[str, str] = {}
    for number, message in enumerate(seen.request.messages, 1):
        results = [part.call_id for part in message.parts if part.kind == "result"]
        for name in (earlier[each] for each in results if each in earlier and each not in latest):
            detail = f"{seen.agent} gets a message between a call to {name} and its result. {_RULE}"
            yield seen.finding("invalid", name, detail, number)
        if not results:
            calls = {part.call_id: part.name for part in message.parts if part.kind == "call"}
            earlier |= calls
            latest = set(calls)


def lone_reasoning(seen: Seen) -> Iterator[Finding]:
    messages = seen.request.messages if seen.request.api == "responses" else ()
    for number, message in enumerate(messages, 1):
        following = messages[number].role if number < len(messages) else None
        if message.raw.get("type") == "reasoning" and following != "assistant":
            detail = f"{seen.agent} gets a reasoning item without the item that it led to. {_RULE}"
            yield seen.finding("invalid", "reasoning", detail, number)


def unfit_for_claude(seen: Seen) -> Iterator[Finding]:
    """Blocking on a model that refuses the request, and worth knowing on any other."""
    request, last = seen.request, len(seen.request.messages)
    is_claude = "claude" in request.model.lower()
    if last and request.messages[-1].role == "assistant" and "role" in request.messages[-1].raw:
        who = "Claude from Sonnet 4.6 on, and Claude on Bedrock with tools, refuse"
        refused = is_claude and _refuses_to_continue(request)
        yield _refusal(seen, "ends on an assistant message", who, refused, last)
    for number, message in enumerate(request.messages[:-1], 1):
        is_blank = all(part.kind == "text" and not part.text.strip() for part in message.parts)
        if is_blank and message.role in ("user", "assistant"):
            yield _refusal(seen, "holds an empty message", "Claude refuses", is_claude, number)


def _refuses_to_continue(request: Request) -> bool:
    """Earlier Claude models take a last assistant message as the start of their reply."""
    name = request.model.lower()
    numbers = re.search(r"claude\D*(\d)(?:[.-](\d)(?!\d))?", name)
    is_recent = numbers is None or (int(numbers[1]), int(numbers[2] or 0)) >= (4, 6)
    return is_recent or bool(request.tools and re.search(r"bedrock|anthropic\.claude", name))


def _refusal(seen: Seen, what: str, who: str, refused: bool, message: int) -> Finding:
    detail = f"The request to {seen.agent} {what}. {who} this. {UNASKED}"
    return seen.finding("invalid" if refused else "unportable", what, detail, message, about=what)


def duplicates(seen: Seen) -> Iterator[Finding]:
    """Content that is sent more often than the conversation itself has it."""
    left = Counter(map(_content, seen.timeline.events[: seen.moment.start]))
    for number, message in seen.opened():
        text = words_of(message).strip()
        if text and text in left:
            left[text] -= 1
            if left[text] < 0:
                detail = f"{seen.agent} receives {quote(text)} more than once."
                yield seen.finding("duplicate", text, detail, number)


def foreign_tools(seen: Seen) -> Iterator[Finding]:
    """Transfers are left out: every handoff has one, and no mode can be chosen to avoid that."""
    known = {tool.get("name") for tool in seen.request.tools} | seen.run.transfers
    for number, message in enumerate(seen.request.messages, 1):
        for part in message.parts:
            if part.kind == "call" and part.name not in known:
                detail = f"The history calls {part.name}, which {seen.agent} lacks and may imitate."
                yield seen.finding("foreign-tool", part.name, detail, number)


def images(seen: Seen) -> Iterator[Finding]:
    turns = seen.timeline.scenario.turns[: seen.moment.visit.turn]
    shown = [(n, part.image) for n, t in enumerate(turns, 1) for part in t.parts if part.image]
    if not shown:
        return
    kept = {part.text for part in seen.request.parts() if part.kind == "image"}
    quoted = {part.text: number for number, each in seen.opened() for part in each.parts}
    for turn, url in shown:
        image = f"the image from turn {turn}"
        if url not in kept and url in quoted:
            form = "base64 text" if url.startswith("data:") else "a URL in text"
            detail = f"{seen.agent} gets {image} as {form}, which is billed but is no picture."
            yield seen.finding("image", f"{image}, as {form}", detail, quoted[url])
        elif url not in kept:
            yield seen.finding("image", f"{image}, dropped", f"{seen.agent} does not get {image}.")


def _content(event: Event) -> str:
    if event.call:
        return event.call.output.strip()
    return event.text.strip() if event.kind in ("user", "text", "answer") else ""
