"""Adds up a request from its messages, its tool traffic and its definitions."""

from collections.abc import Iterator, Sequence
from itertools import chain
from operator import itemgetter

from ...core.messages import Message
from ...request import Api, Request
from .calls import round_tokens
from .caveats import message_caveats, request_caveats
from .claude.ledger import ClaudeLedger
from .count import TokenCount
from .definitions import definition_tokens, output_schema
from .makers import is_for_claude
from .messages import message_tokens
from .meter import Meter
from .replies import reply_tokens

_Row = tuple[int, ...]


def count_tokens(request: Request) -> TokenCount:
    """Count a single request. For the requests of a run, share one `TokenCounter`."""
    return TokenCounter().count(request)


class TokenCounter:
    """Counts the requests of one run, and prices the history that they repeat only once."""

    def __init__(self) -> None:
        self._ledgers: dict[tuple[Api, str], _Ledger] = {}
        self._claude_ledgers: dict[str, ClaudeLedger] = {}

    def count(self, request: Request) -> TokenCount:
        return self._ledger(request).count(request)

    def output_tokens(self, reply: Message, request: Request) -> int:
        """The estimated output tokens of `reply` to `request`, without hidden reasoning."""
        return self._ledger(request).output_tokens(reply, request)

    def _ledger(self, request: Request) -> "_Ledger | ClaudeLedger":
        if is_for_claude(request):
            if request.model not in self._claude_ledgers:
                self._claude_ledgers[request.model] = ClaudeLedger(request.model)
            return self._claude_ledgers[request.model]
        key = request.api, request.model
        if key not in self._ledgers:
            self._ledgers[key] = _Ledger(Meter(*key))
        return self._ledgers[key]


class _Ledger:
    """What has been priced so far for one model on one API, by OpenAI's rules."""

    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._rows: dict[Message, _Row] = {}
        self._caveats: dict[Message, tuple[str, ...]] = {}
        self._traffic: dict[Message, str] = {}
        self._rounds: dict[tuple[Message, ...], list[_Row]] = {}
        self._definitions: dict[object, tuple[int, object]] = {}

    def count(self, request: Request) -> TokenCount:
        for message in set(request.messages).difference(self._rows):
            self._learn(message)
        noted = chain.from_iterable(filter(None, map(self._caveats.get, request.messages)))
        return TokenCount(
            parts=self._parts(request.messages),
            tools=self._definition_tokens(request),
            overhead=self._meter.framing.reply,
            caveats=tuple(dict.fromkeys(chain(request_caveats(request, self._meter.model), noted))),
        )

    def output_tokens(self, reply: Message, request: Request) -> int:
        return reply_tokens(reply, bool(request.body.get("tools")), self._meter)

    def _learn(self, message: Message) -> None:
        self._rows[message] = message_tokens(message, self._meter)
        self._caveats[message] = tuple(message_caveats(message))
        for part in message.parts:
            if part.kind in ("call", "result"):
                self._traffic[message] = part.kind

    def _parts(self, messages: Sequence[Message]) -> tuple[_Row, ...]:
        rows = [self._rows[message] for message in messages]
        for start, end in _rounds(list(map(self._traffic.get, messages))):
            rows[start:end] = self._round(tuple(messages[start:end]))
        return tuple(rows)

    def _round(self, messages: tuple[Message, ...]) -> list[_Row]:
        if messages not in self._rounds:
            traffic = round_tokens(messages, self._meter)
            self._rounds[messages] = [
                tuple(own + traffic.get((i, j), 0) for j, own in enumerate(self._rows[message]))
                for i, message in enumerate(messages)
            ]
        return self._rounds[messages]

    def _definition_tokens(self, request: Request) -> int:
        tools = request.body.get("tools")
        unshared = [request.body.get(name) for name in ("tool_choice", "functions")]
        key = id(tools), request.messages[:1], repr((output_schema(request), unshared))
        if key not in self._definitions:
            # The list is kept, so that no other list can be given its id.
            self._definitions[key] = definition_tokens(request, self._meter), tools
        return self._definitions[key][0]


def _rounds(kinds: Sequence[str | None]) -> Iterator[tuple[int, int]]:
    """The spans of tool traffic. A new round begins at the first call after a result."""
    start, last, previous = 0, 0, None
    for i, kind in filter(itemgetter(1), enumerate(kinds)):
        if previous is None:
            start = i
        elif kind == "call" and previous == "result":
            yield start, last + 1
            start = i
        last, previous = i, kind
    if previous:
        yield start, last + 1
