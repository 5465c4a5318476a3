"""Finds many texts at once, in a time that does not grow with their number."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import accumulate

from .dates import Day, days_in, days_of
from .escapes import unescaped, with_plain_signs
from .search import Haystack, Needle, Span

# Up to this many texts, it is quicker to look for each in turn than to read every word.
_FEW = 12
_HEAD, _LONGEST_KEY = 3, 64
_PIECE = re.compile(r"[A-Za-z]+|[0-9]+|[^\W_]")


class Lexicon:
    """Finds each text wherever its `Needle` would, and a date in its other spellings too.

    A text is indexed by its letters and digits, which its spellings share. The index says where it
    may stand, and its needle decides.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        needles = list(map(Needle, texts))
        self._in_turn: list[Needle] = []
        self._by_key: dict[str, list[Needle]] = {}
        self._lengths: dict[str, set[int]] = {}
        self._by_day: dict[Day, str] = {}
        for needle in needles:
            keys = _keys(needle.text) if len(needles) > _FEW else set()
            if not keys:
                self._in_turn.append(needle)
            for key in keys:
                self._by_key.setdefault(key, []).append(needle)
                self._lengths.setdefault(key[:_HEAD], set()).add(len(key))
            for day in days_of(needle.text.strip()):
                self._by_day.setdefault(day, needle.text)
                self._by_day.setdefault(Day(day.year[2:], day.month, day.day), needle.text)
        self._years = {day.year for day in self._by_day}
        self._has_short_keys = any(len(head) < _HEAD for head in self._lengths)

    def find(self, text: str) -> list[tuple[Span, str]]:
        """Each stretch that spells one of the texts, with that text."""
        found: list[tuple[Span, str]] = []
        if self._in_turn:
            haystack = Haystack(text)
            for needle in self._in_turn:
                if needle.is_in(haystack):
                    found += [(span, needle.text) for span in needle.spans(text)]
        if self._by_key:
            found += self._indexed(text)
        if self._years and (not text.isascii() or any(year in text for year in self._years)):
            spelt = {span for span, _ in found}
            found += [each for each in self._dates(text) if each[0] not in spelt]
        return list(dict.fromkeys(found))

    def _indexed(self, text: str) -> Iterator[tuple[Span, str]]:
        plain, back = unescaped(text)
        words = list(map(str.casefold, _PIECE.findall(plain)))
        letters = "".join(words)
        places = accumulate(map(len, words), initial=0)
        for piece, at in zip(_PIECE.finditer(plain), places, strict=False):
            lengths = self._lengths.get(letters[at : at + _HEAD], ())
            for length in (*range(1, _HEAD), *lengths) if self._has_short_keys else lengths:
                for needle in self._by_key.get(letters[at : at + length], ()):
                    start = back(piece.span())[0] if back else piece.start()
                    if span := needle.span_at(text, start):
                        yield span, needle.text

    def _dates(self, text: str) -> Iterator[tuple[Span, str]]:
        plain, back = unescaped(text)
        for span, day in days_in(with_plain_signs(plain), self._years):
            if day in self._by_day:
                yield back(span) if back else span, self._by_day[day]


def _keys(text: str) -> set[str]:
    forms = {text} if text.isascii() else {unicodedata.normalize(f, text) for f in ("NFC", "NFD")}
    keys = {"".join(_PIECE.findall(unescaped(form)[0])).casefold()[:_LONGEST_KEY] for form in forms}
    return keys - {""}
