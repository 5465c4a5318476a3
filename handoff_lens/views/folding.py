"""Long text folds to the stretches that matter. All of it stays on the page, in order."""

from collections.abc import Iterator
from itertools import pairwise

from .markup import Html, span

Span = tuple[int, int]

# Hiding less than this saves no room, since the link that unfolds it takes as much.
_WORTH_HIDING = 30


def fold(text: str, shown: list[Span]) -> tuple[Html, bool]:
    """The text with all but `shown` hidden until it is unfolded, and whether any was hidden."""
    hidden = list(_gaps(text, shown))
    edges = sorted({0, len(text), *(edge for gap in hidden for edge in gap)})
    stretches = (
        span("hl-rest", span("", text[start:end])) if (start, end) in hidden else text[start:end]
        for start, end in pairwise(edges)
    )
    return span("", stretches), bool(hidden)


def opening(text: str, start: int, characters: int, lines: int) -> Span:
    """Some text from `start`, cut after a whole word where that is possible."""
    excerpt = "\n".join(text[start : start + characters].split("\n")[:lines])
    if len(excerpt) == characters and " " in excerpt[characters // 2 :]:
        excerpt = excerpt.rpartition(" ")[0]
    return start, start + len(excerpt)


def _gaps(text: str, shown: list[Span]) -> Iterator[Span]:
    position = 0
    for start, end in [*sorted(shown), (len(text), len(text))]:
        skipped = start - position
        if skipped > _WORTH_HIDING or "\n" in text[position:start].strip():
            yield position, start
        position = max(position, end)
