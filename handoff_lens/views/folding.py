"""Long text folds to the stretches that matter. All of it stays on the page, in order."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from ..analysis.expectations import Expectations
from ..core.search import Haystack, Needle, Span
from ..timeline import Moment
from .markup import Html, join, span, tag

# Hiding less than this saves no room, since the link that unfolds it takes as much.
_WORTH_HIDING = 30
_CONTEXT = 12
_MOST_MARKS = 50
_MEANINGS = {"hl-needed": "needed", "hl-forbidden": "must not be seen"}


@dataclass(frozen=True)
class Marks:
    """The texts to highlight."""

    needed: tuple[Needle, ...] = ()
    forbidden: tuple[Needle, ...] = ()

    def found(self, text: str) -> Iterator[tuple[str, list[Span]]]:
        haystack = Haystack(text)
        for style, needles in (("hl-forbidden", self.forbidden), ("hl-needed", self.needed)):
            for needle in islice((each for each in needles if each.is_in(haystack)), _MOST_MARKS):
                if spans := list(islice(needle.spans(text), _MOST_MARKS)):
                    yield style, spans


def marks_for(expectations: Expectations, moment: Moment) -> Marks:
    needed = tuple(need.needle for need in expectations.needs(moment))
    return Marks(needed, tuple(expectations.forbidden(moment.visit.agent)))


def excerpt(text: str, marks: Marks, characters: int) -> Html:
    """A text's start and its marked parts. Unlike `fold`, this leaves the rest out."""
    return _cut(text, [opening(text, 0, characters, 2)], marks, lambda rest: Html(" … "))[0]


def fold(text: str, shown: list[Span], marks: Marks) -> tuple[Html, bool]:
    """The text with all but `shown` hidden until it is unfolded, and whether any was hidden.

    The first match of each marked text always shows, since it is what the reader came for.
    """
    return _cut(text, shown, marks, lambda rest: span("hl-rest", span("", rest)))


def _cut(
    text: str, shown: list[Span], marks: Marks, hide: Callable[[Html], Html]
) -> tuple[Html, bool]:
    found = list(marks.found(text))
    firsts = [_with_context(text, spans[0], shown) for _, spans in found]
    hidden = list(_gaps(text, [*shown, *firsts]))
    marked = [(style, each) for style, spans in found for each in spans]
    edges = sorted({0, len(text), *(edge for gap in hidden for edge in gap)})
    drawn = {stretch: _highlight(text, stretch, marked) for stretch in pairwise(edges)}
    stretches = (hide(html) if stretch in hidden else html for stretch, html in drawn.items())
    return join(stretches), bool(hidden)


def opening(text: str, start: int, characters: int, lines: int) -> Span:
    """Some text from `start`, cut after a whole word where that is possible."""
    excerpt = "\n".join(text[start : start + characters].split("\n")[:lines])
    if len(excerpt) == characters and " " in excerpt[characters // 2 :]:
        excerpt = excerpt.rpartition(" ")[0]
    return start, start + len(excerpt)


def _with_context(text: str, match: Span, shown: list[Span]) -> Span:
    if any(start <= match[0] < end for start, end in shown):
        return match
    start = max(match[0] - _CONTEXT, 0)
    space = text.find(" ", start - 1, match[0]) if start else -1
    return space + 1 if space >= 0 else start, match[1]


def _gaps(text: str, shown: list[Span]) -> Iterator[Span]:
    position = 0
    for start, end in [*sorted(shown), (len(text), len(text))]:
        if start - position > _WORTH_HIDING or "\n" in text[position:start].strip():
            yield position, start
        position = max(position, end)


def _highlight(text: str, within: Span, marked: list[tuple[str, Span]]) -> Html:
    inner = {edge for _, each in marked for edge in each if within[0] < edge < within[1]}
    parts = []
    for start, end in pairwise(sorted({*within, *inner})):
        style = next((style for style, (a, b) in marked if a <= start and end <= b), None)
        words = text[start:end]
        parts.append(tag("mark", style, words, title=_MEANINGS[style]) if style else words)
    return join(parts)
