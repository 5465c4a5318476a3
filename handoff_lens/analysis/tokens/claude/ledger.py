"""Adds up a request to Claude from its turns and its definitions."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain

from ....core.messages import Message
from ....request import Request
from ..count import TokenCount
from .blocks import is_thinking
from .caveats import message_caveats, request_caveats
from .definitions import prompt_tokens, render_definitions
from .meter import FITTED, ClaudeMeter, Constants

# Claude has two speakers. Results are the user's, and instructions are nobody's turn.
_SPEAKERS = {"assistant": "assistant", "system": None, "developer": None}


class ClaudeLedger:
    """What has been priced so far for one Claude model."""

    def __init__(self, model: str, constants: Constants = FITTED) -> None:
        self._meter = ClaudeMeter(model, constants)
        self._row = cache(self._message_tokens)
        self._definitions = cache(self._meter.text)
        self._caveats = cache(lambda message: tuple(message_caveats(message)))

    def count(self, request: Request) -> TokenCount:
        model = self._meter.model
        noted = chain.from_iterable(map(self._caveats, request.messages))
        return TokenCount(
            parts=tuple(self._rows(request.messages)),
            tools=self._definitions(render_definitions(request)) + prompt_tokens(request, model),
            overhead=self._meter.reply,
            caveats=tuple(dict.fromkeys(chain(request_caveats(request, model), noted))),
        )

    def output_tokens(self, reply: Message, request: Request) -> int:
        return sum(self._row(reply, 1, True))

    def _rows(self, messages: Sequence[Message]) -> Iterator[tuple[int, ...]]:
        """Price each message. Those of one speaker in a row are merged into one turn."""
        thinking_from = 0 if self._meter.model.keeps_thinking else _last_question(messages)
        previous = None
        for i, message in enumerate(messages):
            speaker = _SPEAKERS.get(message.role, "user")
            yield self._row(message, _turns_opened(speaker, previous), i >= thinking_from)
            previous = speaker or previous

    def _message_tokens(self, message: Message, turns: int, with_thinking: bool) -> tuple[int, ...]:
        tokens = [
            self._meter.part(part) if with_thinking or not is_thinking(part) else 0
            for part in message.parts
        ]
        tokens[0] += turns * self._meter.turn
        return tuple(tokens)


def _turns_opened(speaker: str | None, previous: str | None) -> int:
    if speaker in (None, previous):
        return 0
    # Turns alternate from the user's, so an assistant that speaks first follows an empty one.
    if previous is None and speaker == "assistant":
        return 2
    return 1


def _last_question(messages: Sequence[Message]) -> int:
    """Find the last user message. Older models drop the thinking that came before it."""
    return next((i for i in reversed(range(len(messages))) if messages[i].role == "user"), 0)
