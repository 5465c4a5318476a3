"""The cost of a message apart from its calls and results."""

from ...core.messages import Message
from .images import image_tokens
from .meter import Meter
from .models import MESSAGE_FRAME
from .shares import apportion


def message_tokens(message: Message, meter: Meter) -> tuple[int, ...]:
    """Tokens for each part. Items and attachments that cannot be read cost nothing."""
    tokens = _words(message, meter)
    kinds = [part.kind for part in message.parts]
    for i, part in enumerate(message.parts):
        if part.kind == "image":
            tokens[i] += image_tokens(part, meter.model)
    # The model reads words and calls as two messages, and each carries the speaker's name.
    name = 1 + meter.text(message.name) if message.name else 0
    if "role" in message.raw and kinds[0] not in ("call", "result"):
        tokens[0] += MESSAGE_FRAME + name
        if message.role == "assistant":
            tokens[0] += meter.framing.assistant
    if "call" in kinds:
        tokens[kinds.index("call")] += name
    return tuple(tokens)


def _words(message: Message, meter: Meter) -> list[int]:
    """Text parts are read as one text, so a token can span two of them."""
    texts = [part.text if part.kind == "text" else "" for part in message.parts]
    return apportion(meter.text("".join(texts)), [meter.text(text) for text in texts])
