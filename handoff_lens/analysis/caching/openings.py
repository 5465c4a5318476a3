"""The places in a request's tools and instructions where another conversation can give a hit."""

import hashlib
from itertools import chain, takewhile
from typing import NamedTuple

from ...core.messages import Part
from ...request import Request
from ..tokens import TokenCount
from .rules import cache_rules_for

# About half of the cache's smallest step.
_STRETCH_CHARACTERS = 256


class Prefix(NamedTuple):
    """A start of a request that the cache keeps, and the tokens that a hit on it reads."""

    digest: str
    tokens: int


def opening_parts(request: Request, count: TokenCount) -> list[tuple[Part, int]]:
    """The instructions that a request begins with, each part with its tokens."""
    opening = takewhile(lambda message: message.is_instructions, request.messages)
    parts = (part for message in opening for part in message.parts)
    return list(zip(parts, chain.from_iterable(count.parts), strict=False))


def digest_of(text: str) -> str:
    """Lets conversations be compared without keeping their text."""
    return hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=6).hexdigest()


def opening_prefixes(request: Request, count: TokenCount, tools_digest: str) -> list[Prefix]:
    """Shortest first."""
    rules = cache_rules_for(request)
    if rules.absent:
        return []
    prefixes = [Prefix(tools_digest, count.tools)]
    for part, size in opening_parts(request, count):
        start, length = prefixes[-1].tokens, len(part.text) or 1
        # A cache with breakpoints keeps only whole parts.
        stretch = length if rules.breakpoints else _STRETCH_CHARACTERS
        for first in range(0, length, stretch):
            last = min(first + stretch, length)
            digest = digest_of(prefixes[-1].digest + part.text[first:last])
            prefixes.append(Prefix(digest, start + size * last // length))
    if rules.breakpoints:
        saves = rules.breakpoints(request).saves
        prefixes = [prefix for place, prefix in enumerate(prefixes) if place in saves]
    else:
        prefixes = [Prefix(digest, tokens - tokens % rules.step) for digest, tokens in prefixes]
    return [prefix for prefix in prefixes if prefix.tokens >= rules.minimum]
