"""What OpenAI's prompt cache does with the requests of one run, by its documented rules."""

import json
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, compress, count
from operator import ne
from typing import Any, NamedTuple

from ..request import Message, Part, Request
from ..text.tokenizer import count_text
from .prices import provider_of
from .tokens import TokenCount, TokenCounter
from .tokens.definitions import is_function, output_schema
from .tokens.models import identify
from .tokens.schemas import render_format, render_tools

MINIMUM = 1024
STEP = 128

_BREAKPOINTS_FROM = (5, 6)
_NO_CACHE = re.compile(r"gpt-(3\.?5|4($|[-:])|4o-2024-05-13|oss)|chatgpt-4o|-pro\b")


@dataclass(frozen=True)
class CacheUse:
    """The input tokens of one request that are read from the cache, or billed as writes to it.

    `why` says where the prefix breaks or why nothing is cached. `message` is the first message
    that is not shared, counted from 1, or None if all are shared or the model has no cache.
    """

    cached: int
    written: int
    why: str
    message: int | None


def cache_use(requests: Sequence[Request], counter: TokenCounter) -> list[CacheUse]:
    """The cache's part in each request of a run that starts cold and in which nothing expires."""
    reader = _Reader()
    caches = {model: _Cache(model, reader) for model in {request.model for request in requests}}
    return [caches[request.model].use(request, counter.count(request)) for request in requests]


class _Piece(NamedTuple):
    """A part as the model sees it, and so without its id."""

    kind: str
    label: str
    text: str


class _View(NamedTuple):
    """A message as the model sees it."""

    role: str
    name: str
    pieces: tuple[_Piece, ...]


class _Reader:
    """Reads each distinct message and each distinct set of tools once."""

    def __init__(self) -> None:
        self._view = cache(_view)
        self._definitions: dict[object, str] = {}

    def views(self, request: Request) -> tuple[_View, ...]:
        return tuple(map(self._view, request.messages))

    def definitions(self, request: Request) -> str:
        body = request.body
        key = id(body.get("tools")), id(body.get("functions")), repr(output_schema(request))
        if key not in self._definitions:
            self._definitions[key] = _definitions(request)
        return self._definitions[key]


class _Cache:
    """The requests sent to one model so far, grouped by their tools and sorted by their messages.

    In sorted order the longest shared prefix is with a neighbour, so two comparisons find it and
    no prefix has to be stored.
    """

    def __init__(self, model: str, reader: _Reader) -> None:
        self._reader = reader
        self._absent = _why_no_cache(model)
        self._has_breakpoints = identify(model).version >= _BREAKPOINTS_FROM
        self._sent: dict[str, list[Request]] = defaultdict(list)

    def use(self, request: Request, tokens: TokenCount) -> CacheUse:
        if self._absent:
            return CacheUse(0, 0, self._absent, None)
        cold = _Match(0, 0, "other tools" if self._sent else "first request")
        sent = self._sent[self._reader.definitions(request)]
        views = self._reader.views(request)
        place = bisect(sent, views, key=self._reader.views)
        neighbours = map(self._reader.views, sent[max(0, place - 1) : place + 1])
        best = max((_match(request, tokens, views, other) for other in neighbours), default=cold)
        if self._has_breakpoints:
            cached, written = _at_breakpoint(tokens, self._longest_repeated(views, sent))
        else:
            cached, written = _in_steps(best.tokens), 0
        sent.insert(place, request)
        message = best.messages + 1 if best.messages < len(views) else None
        return CacheUse(cached, written, _why(best, tokens.total), message)

    def _longest_repeated(self, views: tuple[_View, ...], sent: list[Request]) -> int:
        """The length of the longest earlier request that `views` starts with, whole."""
        while place := bisect(sent, views, key=self._reader.views):
            earlier = self._reader.views(sent[place - 1])
            views = views[: _common_length(views, earlier)]
            if len(views) == len(earlier):
                return len(views)
        return 0


class _Match(NamedTuple):
    """What a request shares with an earlier one: tokens, whole messages, and why no more."""

    tokens: int
    messages: int
    why: str


def _why_no_cache(model: str) -> str | None:
    if provider_of(model) not in (None, "openai", "azure"):
        return "only OpenAI's cache is modelled"
    return "this model has no cache" if _NO_CACHE.search(model.lower()) else None


def _in_steps(shared: int) -> int:
    return shared - shared % STEP if shared >= MINIMUM else 0


def _at_breakpoint(tokens: TokenCount, repeated: int) -> tuple[int, int]:
    """Reads and writes where the cache keeps a request whole, and no shorter prefix of it."""
    shared = _prefix_tokens(tokens, repeated) if repeated else 0
    cached = shared if shared >= MINIMUM else 0
    whole = tokens.total - tokens.overhead
    return cached, whole - cached if whole >= MINIMUM else 0


def _prefix_tokens(tokens: TokenCount, messages: int) -> int:
    return tokens.tools + sum(chain.from_iterable(tokens.parts[:messages]))


def _why(match: _Match, total: int) -> str:
    if total < MINIMUM and match.why != "first request":
        return f"under {MINIMUM:,} tokens"
    return match.why


def _match(
    request: Request, tokens: TokenCount, views: Sequence[_View], earlier: Sequence[_View]
) -> _Match:
    same = _common_length(views, earlier)
    shared = _prefix_tokens(tokens, same)
    if same == len(views):
        repeats = (
            "repeats an earlier request"
            if same == len(earlier)
            else "cuts an earlier request short"
        )
        return _Match(shared, same, repeats)
    if same == len(earlier):
        short = f"extends a request under {MINIMUM:,} tokens"
        return _Match(shared, same, short if shared < MINIMUM else "extends an earlier request")
    shared += _shared_inside(views[same], earlier[same], tokens.parts[same], request.model)
    if same == 0 and views[0].role in ("system", "developer"):
        return _Match(shared, same, "other instructions")
    return _Match(shared, same, f"differs from message {same + 1} on")


def _shared_inside(view: _View, other: _View, row: Sequence[int], model: str) -> int:
    """The tokens before two messages part ways, as two transcripts that start alike do."""
    if (view.role, view.name) != (other.role, other.name):
        return 0
    same = _common_length(view.pieces, other.pieces)
    shared = sum(row[:same])
    if same == min(len(view.pieces), len(other.pieces)):
        return shared
    ours, theirs = view.pieces[same], other.pieces[same]
    if ours.kind in ("image", "other") or (ours.kind, ours.label) != (theirs.kind, theirs.label):
        return shared
    rest = ours.text[_common_length(ours.text, theirs.text) :]
    return shared + max(0, row[same] - count_text(rest, model))


def _common_length(ours: Sequence[Any], theirs: Sequence[Any]) -> int:
    differences = compress(count(), map(ne, ours, theirs))
    return next(differences, min(len(ours), len(theirs)))


def _view(message: Message) -> _View:
    # A result is introduced by its call's name, whatever the message says.
    name = "" if message.role == "tool" else message.name
    return _View(message.role, name, tuple(map(_piece, message.parts)))


def _piece(part: Part) -> _Piece:
    text = json.dumps(json.loads(part.text), sort_keys=True) if part.kind == "other" else part.text
    return _Piece(part.kind, part.name or part.detail, text)


def _definitions(request: Request) -> str:
    tools = [*request.tools, *(request.body.get("functions") or [])]
    hosted = [tool for tool in tools if not is_function(tool)]
    functions = render_tools(list(filter(is_function, tools)), identify(request.model))
    return functions + json.dumps(hosted, sort_keys=True) + render_format(output_schema(request))
