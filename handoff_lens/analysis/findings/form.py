"""Checks on the shape of a request."""

from collections import Counter
from collections.abc import Iterator

from ...text.words import quote
from ...timeline import Event
from ..contents import words_of
from .finding import Finding, Seen

_RULE = "OpenAI's API refuses this. That is a rule check: no provider was asked."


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
