"""The cost of a reply, as the model writes it."""

from handoff_lens.analysis.tokens.meter import Meter
from handoff_lens.request import Message


def reply_tokens(reply: Message, meter: Meter) -> int:
    words = "".join(part.text for part in reply.parts if part.kind == "text")
    calls = [part for part in reply.parts if part.kind == "call"]
    return 1 + meter.text(words) + sum(8 + meter.text(c.name) + meter.text(c.text) for c in calls)
