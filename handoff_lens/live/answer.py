"""A real model's answer, read from its server's reply."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ..core.dialects import bill_in, hit_length_limit
from ..core.messages import Part, read_message
from .call import Format, LiveCall
from .endpoint import MASK, TELLING_PIECE, Endpoint


@dataclass(frozen=True)
class Answer:
    """What one call gave: text and tool calls, or else a `fault` and its `detail`."""

    parts: tuple[Part, ...] = ()
    fault: str = ""
    detail: str = ""
    seconds: float = 0
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int = 0
    written_tokens: int = 0
    cut_short: bool = False


def read_answer(reply: str, call: LiveCall) -> Answer:
    """Read the body of a reply whose status says that all went well."""
    try:
        answer = _answer(json.loads(reply), call.format)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return failure("Malformed reply" if reply else "Empty reply", reply, call.endpoint)
    parts = (
        replace(part, text=_shown(part.text, call.endpoint), name=_shown(part.name, call.endpoint))
        for part in answer.parts
    )
    return replace(answer, parts=tuple(parts))


def failure(fault: str, detail: str, endpoint: Endpoint) -> Answer:
    """A failed call, without the credentials that a server may quote."""
    fault, detail = (
        _shown(endpoint.masked(text[:2000]), endpoint) for text in (fault, _complaint(detail))
    )
    return Answer(fault=fault.strip(), detail=detail)


def _shown(text: str, endpoint: Endpoint) -> str:
    # Whole and long secrets only: a local server's key is often a plain word, such as "none".
    for secret in endpoint.secrets:
        text = text.replace(secret, MASK) if len(secret) >= 2 * TELLING_PIECE else text
    return text.encode(errors="replace").decode()


def _answer(reply: Any, format: Format) -> Answer:
    if reply.get("error"):
        raise ValueError("an error under status 200")
    if format == "chat":
        items = [choice["message"] for choice in reply["choices"][:1]]
        items = [
            {**item, "role": "assistant", "content": item.get("content") or item.get("refusal")}
            for item in items
        ]
    elif format == "responses":
        items = reply["output"]
    else:
        items = [{"role": "assistant", "content": reply["content"]}]
    said = (part for item in items for part in read_message(item).parts)
    parts = tuple(p for p in said if p.kind == "call" or (p.kind == "text" and p.text.strip()))
    bill, cut = bill_in(reply), hit_length_limit(reply)
    answer = Answer(
        parts,
        input_tokens=bill.input,
        output_tokens=bill.output,
        cached_tokens=bill.cached or 0,
        written_tokens=bill.written,
        cut_short=cut,
    )
    if parts:
        return answer
    why = "hit its length limit before any text" if cut else "holds no text and no tool call"
    return replace(answer, fault="Empty reply", detail=f"It {why}.")


def _complaint(body: str) -> str:
    """The message in an error's body, in any of the shapes that servers give it."""
    with suppress(ValueError, RecursionError):
        match json.loads(body):
            case {"error": {"message": str(words)} | str(words)} | {"detail": str(words)}:
                return words
    return body
