"""Finds a field in a text that is no data: after its key, as in `Born: 1984`, or in its column."""

import re
from collections.abc import Iterator
from functools import lru_cache

from .dates import days_in
from .search import Span
from .tables import cells_in

ANY_KEY = "*"
_AFTER_KEY = r"""
    (?: > (?P<element>[^<>]++) </
      | [\\"'*`]*+ [ \t]*+ [:=：] [ \t*`]*+
        (?: "(?P<double>(?:[^"\\]|\\.)*+) | '(?P<single>(?:[^'\\]|\\.)*+)
          | \\++" (?P<escaped>(?:[^"\\]|\\++[^"\\])*+)
          | (?P<label>\[[\w -]*+\])
          | \s*+ (?P<opening>[\[{]|\w++\()
          | (?P<lines>(?:\r?\n[ \t*-].*)+)
          | (?=(?P<words>\S))
        )
      | [ ](?:(?:is|was|of)[ ])? (?=(?P<date>\w))
    )
"""
# Words run to the next key, or to the end of the sentence or the line. "St." ends no sentence.
_END_OF_WORDS = re.compile(
    r"""[ ]?[,;|][ ]?["']?[\w ]{1,30}["']?[:=] | [ &]\w{1,40}= | [\r\n}`。] | \\+n | \Z
    | (?:(?<=\w{3})|(?<=\d)|(?<=[a-z]{2})) (?<!Mrs|Ave|Apt|Ste|Inc|Ltd|Hwy) (?<!Blvd|Prof|Dept)
      \.(?=\s|\Z) (?!\s(?:Apt|Suite|Unit|Floor|Flat)\b)""",
    re.VERBOSE,
)
_BRACKET = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|[][(){}]""")
_WORD_START = re.compile(r"[ _-]|(?<=[a-z])(?=[A-Z])")
_LONGEST_DATE = 30


def is_named_in(key: str, text: str) -> bool:
    """A quick test, which is true of every text that has the key in one of its spellings."""
    return key == ANY_KEY or _words(key)[0] in text.lower()


def spans_of(key: str, text: str) -> list[Span]:
    """Where a text gives the key a value. The key may be written date_of_birth or Date of birth."""
    if not is_named_in(key, text):
        return []
    name, keyed = _patterns(key)
    spans = set(_after_key(keyed, text))
    if "\n" in text or "|" in text:
        spans.update((c.start, c.end) for c in cells_in(text) if name.fullmatch(c.name))
        head = text.partition("\n")[0]
        if key != ANY_KEY and name.fullmatch(head.strip('"\r')):
            # A table of one column has no separator.
            spans.update(line.span() for line in re.compile(r"[^\r\n]+").finditer(text, len(head)))
    return sorted(span for span in spans if span[0] < span[1])


def _after_key(keyed: re.Pattern[str], text: str) -> Iterator[Span]:
    position = 0
    while found := keyed.search(text, position):
        start, end = found.span(found.lastgroup or 0)
        if found["date"]:
            # Without a colon, only a date is sure to be the value.
            end = _end_of_date(text, start) or start
        elif found["opening"]:
            end = _closing(text, start)
        elif found["words"]:
            end = _end_of_date(text, start) or _end_of_words(text, start)
        yield start, end
        position = max(end, found.end())


def _closing(text: str, start: int) -> int:
    """Where the bracket closes. If it never does, all that follows may belong to the value."""
    depth = 0
    for found in _BRACKET.finditer(text, start):
        depth += (found[0] in "[({") - (found[0] in "])}")
        if depth == 0:
            return found.end()
    return len(text)


def _end_of_date(text: str, start: int) -> int | None:
    for (first, last), _ in days_in(text[start : start + _LONGEST_DATE]):
        if first == 0 and not re.match(r"[T ]\d\d:|\w", text[start + last : start + last + 4]):
            return start + last
    return None


def _end_of_words(text: str, start: int) -> int:
    end = _END_OF_WORDS.search(text, start + 1)
    return end.start() if end else len(text)


@lru_cache(maxsize=1024)
def _words(key: str) -> list[str]:
    return [word.lower() for word in _WORD_START.split(key) if word] or [key]


@lru_cache(maxsize=1024)
def _patterns(key: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    name = r"\w++" if key == ANY_KEY else r"[\ _-]?".join(map(re.escape, _words(key)))
    edge = r"(?<!\w)" if key == ANY_KEY else r"(?:(?<![A-Za-z0-9_])|(?<=\\n))(?<!</)"
    flags = re.IGNORECASE | re.VERBOSE
    return re.compile(rf"\ufeff?(?:[\w.]+\.)?{name}", flags), re.compile(
        edge + name + _AFTER_KEY, flags
    )
