"""The cost of a message apart from its calls and results."""

from handoff_lens.analysis.tokens.images import image_tokens
from handoff_lens.analysis.tokens.meter import Meter
from handoff_lens.analysis.tokens.models import MESSAGE_FRAME
from handoff_lens.request import Message, Part


def message_tokens(message: Message, meter: Meter) -> tuple[int, ...]:
    """Tokens for each part, with the message's frame on the first."""
    first, *rest = (_content(part, meter) for part in message.parts)
    return (first + _frame(message, meter), *rest)


def _content(part: Part, meter: Meter) -> int:
    if part.kind == "text":
        return meter.text(part.text)
    return image_tokens(part, meter.model) if part.kind == "image" else 0


def _frame(message: Message, meter: Meter) -> int:
    if message.role == "tool" or "role" not in message.raw:
        return 0
    name = 1 + meter.text(message.name) if message.name else 0
    if message.parts[0].kind == "call":
        return name
    return MESSAGE_FRAME + name + meter.rules.assistant * (message.role == "assistant")
