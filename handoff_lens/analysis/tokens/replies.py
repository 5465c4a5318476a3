"""The cost of a reply, as the model writes it. The constants are inferred from real bills."""

from ...core.messages import Message, Part
from .meter import Meter

_CALL = 7
_CALL_ON_GPT_5 = 12
_BATCH = 9


def reply_tokens(reply: Message, has_tools: bool, meter: Meter) -> int:
    words = "".join(part.text for part in reply.parts if part.kind == "text")
    calls = [part for part in reply.parts if part.kind == "call"]
    tokens = sum(_call(call, meter) for call in calls)
    if len(calls) > 1:
        tokens += _BATCH
    if words or not calls:
        tokens += meter.text(words) + 1 + meter.framing.assistant
        if has_tools:
            tokens += 1
    return tokens


def _call(call: Part, meter: Meter) -> int:
    # As input, o3 and o4-mini frame their calls like gpt-5.
    frame = _CALL_ON_GPT_5 if meter.model.family in ("gpt-5", "o3") else _CALL
    return frame + meter.text(f"functions.{call.name}") + meter.text(call.text)
