"""The places in a request's tools and instructions where another conversation can give a hit."""

import hashlib
from itertools import accumulate, takewhile
from typing import NamedTuple

from ...core.messages import Part
from ...request import Request
from ..tokens import TokenCount
from .rules import cache_rules_for
from .views import Reader

# About half of the cache's smallest step.
_STRETCH_CHARACTERS = 256


class Prefix(NamedTuple):
    """A start of a request that the cache keeps, and the tokens that a hit on it reads."""

    digest: str
    tokens: int


def opening_parts(request: Request) -> list[Part]:
    opening = takewhile(lambda message: message.is_instructions, request.messages)
    return [part for message in opening for part in message.parts]


def opening_prefixes(request: Request, count: TokenCount, reader: Reader) -> list[Prefix]:
    """Shortest first. They are digests, so that conversations can be compared without text."""
    rules = cache_rules_for(request)
    if rules.absent:
        return []
    parts = opening_parts(request)
    sizes = [size for row in count.parts[: len(parts)] for size in row][: len(parts)]
    ends = list(accumulate(sizes, initial=count.tools))
    digest = hashlib.blake2b(digest_size=6)

    def extended(text: str, tokens: int) -> Prefix:
        digest.update(text.encode("utf-8", "replace"))
        return Prefix(digest.hexdigest(), tokens)

    prefixes = [extended(f"{request.model}\n{reader.definitions(request)}", count.tools)]
    if rules.breakpoints:
        prefixes += [extended(part.text, end) for part, end in zip(parts, ends[1:], strict=True)]
        saves = rules.breakpoints(request).saves
        return [
            p for place, p in enumerate(prefixes) if place in saves and p.tokens >= rules.minimum
        ]
    for part, start, size in zip(parts, ends, sizes, strict=False):
        for first in range(0, len(part.text), _STRETCH_CHARACTERS):
            last = min(first + _STRETCH_CHARACTERS, len(part.text))
            prefixes.append(extended(part.text[first:last], start + size * last // len(part.text)))
    shortest: dict[int, str] = {}
    for prefix in prefixes:
        shortest.setdefault(prefix.tokens - prefix.tokens % rules.step, prefix.digest)
    return [Prefix(name, tokens) for tokens, name in shortest.items() if tokens >= rules.minimum]
