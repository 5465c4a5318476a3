"""Gives each request of a run its cache reads and writes, and the reason for them."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...request import Request
from ..tokens import TokenCount, TokenCounter
from ..tokens.makers import is_for_claude
from .breakpoints import assumes_automatic_caching
from .matches import EXTENDS, REPEATS, SentRequests
from .rules import cache_rules_for
from .store import Store
from .views import Reader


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
    reader = Reader()
    caches: dict[tuple[str, bool], _Cache] = {}
    uses = []
    for request in requests:
        key = request.model, is_for_claude(request)
        if key not in caches:
            caches[key] = _Cache(request, reader)
        uses.append(caches[key].use(request, counter.count(request)))
    return uses


class _Cache:
    """The cache of one model."""

    def __init__(self, first: Request, reader: Reader) -> None:
        self._rules = cache_rules_for(first)
        self._history = SentRequests(reader, self._rules.minimum)
        self._store = Store(reader, self._rules.minimum)

    def use(self, request: Request, tokens: TokenCount) -> CacheUse:
        rules = self._rules
        if rules.absent:
            return CacheUse(0, 0, rules.absent, None)
        best = self._history.add(request, tokens)
        why = best.why
        cached = written = 0
        if rules.breakpoints:
            cached, written = self._store.use(request, tokens, rules.breakpoints(request))
            if not cached and why in (EXTENDS, REPEATS):
                why += ", but reaches no saved prefix"
        elif best.tokens >= rules.minimum:
            cached = best.tokens - best.tokens % rules.step
        if assumes_automatic_caching(request):
            why += " (assuming automatic caching is on)"
        message = best.messages + 1 if best.messages < len(request.messages) else None
        return CacheUse(cached, written, why, message)
