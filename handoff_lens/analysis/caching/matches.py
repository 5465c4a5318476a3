"""Where a request parts ways with the earlier request that is most like it."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, compress, count
from operator import ne
from typing import Any, NamedTuple

from ...request import Request
from ...text.tokenizer import count_text
from ..tokens import TokenCount
from .views import Reader, View

FIRST = "first request"
EXTENDS = "extends an earlier request"
REPEATS = "repeats an earlier request"


class Match(NamedTuple):
    """What a request shares with an earlier one: tokens, whole messages, and why no more."""

    tokens: int
    messages: int
    why: str


class SentRequests:
    """The requests sent to one model so far, grouped by their tools and sorted by their messages.

    In sorted order the longest shared prefix is with a neighbour, so two comparisons find it and
    no prefix has to be stored.
    """

    def __init__(self, reader: Reader, minimum: int) -> None:
        self._reader = reader
        self._minimum = minimum
        self._sent: dict[str, list[Request]] = defaultdict(list)

    def add(self, request: Request, tokens: TokenCount) -> Match:
        """Record a request, and give its best match among those before it."""
        cold = Match(0, 0, "other tools" if self._sent else FIRST)
        sent = self._sent[self._reader.definitions(request)]
        views = self._reader.views(request)
        place = bisect(sent, views, key=self._reader.views)
        neighbours = map(self._reader.views, sent[max(0, place - 1) : place + 1])
        best = max((_match(request, tokens, views, other) for other in neighbours), default=cold)
        sent.insert(place, request)
        if tokens.total < self._minimum and best.why != FIRST:
            return best._replace(why=f"under {self._minimum:,} tokens")
        if best.tokens < self._minimum and best.why == EXTENDS:
            return best._replace(why=f"extends a request under {self._minimum:,} tokens")
        return best


def _prefix_tokens(tokens: TokenCount, messages: int) -> int:
    return tokens.tools + sum(chain.from_iterable(tokens.parts[:messages]))


def _match(
    request: Request, tokens: TokenCount, views: Sequence[View], earlier: Sequence[View]
) -> Match:
    same = _common_length(views, earlier)
    shared = _prefix_tokens(tokens, same)
    if same == len(views):
        repeats = REPEATS if same == len(earlier) else "cuts an earlier request short"
        return Match(shared, same, repeats)
    if same == len(earlier):
        return Match(shared, same, EXTENDS)
    shared += _shared_inside(views[same], earlier[same], tokens.parts[same], request.model)
    if same == 0 and views[0].role in ("system", "developer"):
        return Match(shared, same, "other instructions")
    return Match(shared, same, f"differs from message {same + 1} on")


def _shared_inside(view: View, other: View, row: Sequence[int], model: str) -> int:
    """The tokens before two messages part ways, as two transcripts that start alike do."""
    if (view.role, view.name) != (other.role, other.name):
        return 0
    same = _common_length(view.parts, other.parts)
    shared = sum(row[:same])
    if same == min(len(view.parts), len(other.parts)):
        return shared
    ours, theirs = view.parts[same], other.parts[same]
    if ours.kind in ("image", "other") or (ours.kind, ours.label) != (theirs.kind, theirs.label):
        return shared
    rest = ours.text[_common_length(ours.text, theirs.text) :]
    return shared + max(0, row[same] - count_text(rest, model))


def _common_length(ours: Sequence[Any], theirs: Sequence[Any]) -> int:
    differences = compress(count(), map(ne, ours, theirs))
    return next(differences, min(len(ours), len(theirs)))
