"""Finds a field in a text that is no data: after its key, as in `Born: 1984`, or in its column."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache, partial

from .dates import days_in
from .keys import ANY_KEY, is_named_in, is_spelling_of, key_pattern
from .search import Span
from .tables import cells_in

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
      | [ \t](?:(?:number|no\.)[ ])? (?:(?P<verb>is|was)[ ]|(?:of|-)[ ])?
        ["'\#(]? (?=(?P<spoken>[\w+]))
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
_NEXT_LINE = re.compile(r"(?<=\n)[^\r\n]+")
_NEXT_WORD = re.compile(r" ?(\w+(?:['’-]\w+)*)")
_CODE = re.compile(r"(?=[\w.+/-]{0,64}[\d@])\+?\w++(?:[.+/@-]\w++|(?<=\d)[ ]\d++){0,12}+")
_SHORTEST_CODE, _SHORTEST_BARE_CODE = 3, 6
_LONGEST_DATE, _LONGEST_NAME = 30, 80
_WHOSE = re.compile(r"(?:\b(?:my|her|his|their)|['’]s) $", re.IGNORECASE)
_AS_A_WORD = r"s?(?![A-Za-z0-9])"
# "Her illness is", or a line without a sentence's signs that may head the lines below it.
_AS_A_STATEMENT = r"s?(?:[ ](?:is|was|are|were)[ ] | (?![A-Za-z0-9])[\w \t]{0,200}+\r?\n.*\d)"
_NOTICE = re.compile(
    r"^\W*(?:an )?error\b|\bnot found\b|\bno (?:such|match|\w+ (?:found|with|for|on file))\b"
    r"|\b(?:missing|required|invalid)\b",
    re.IGNORECASE,
)
_LONGEST_NOTICE = 200


def spans_of(key: str, text: str) -> list[Span]:
    """Where a text gives the key a value. The key may be written date_of_birth or Date of birth."""
    if not is_named_in(key, text):
        return []
    return sorted(span for span in _places(key, text) if span[0] < span[1])


def untied_mention(key: str, text: str, *, any_mention: bool) -> int | None:
    """Where a text speaks of the key, if no value can be tied to it and so one may stand anywhere.

    Without `any_mention`, only a statement or a heading counts. A short error never does.
    """
    if key == ANY_KEY or not is_named_in(key, text):
        return None
    if len(text) <= _LONGEST_NOTICE and "\n" not in text.strip() and _NOTICE.search(text):
        return None
    found = _pattern(key, _AS_A_WORD if any_mention else _AS_A_STATEMENT).search(text)
    # A label shows that the value has been found.
    if not found or f"[{key}]" in text or f"[{key}_" in text or _places(key, text):
        return None
    return found.start()


def _places(key: str, text: str) -> set[Span]:
    """Where the key's values stand, also the empty ones."""
    spans = set(_after_key(key, text))
    if "\n" in text or "|" in text:
        is_key = cache(partial(is_spelling_of, key))
        spans.update((c.start, c.end) for c in cells_in(text, is_key) if is_key(c.name))
        head = text.partition("\n")[0].strip('"\r')
        if key != ANY_KEY and _pattern(key, "").fullmatch(head.removeprefix("\ufeff")):
            # A table of one column has no separator.
            spans.update(line.span() for line in _NEXT_LINE.finditer(text))
    return spans


def _after_key(key: str, text: str) -> Iterator[Span]:
    position = 0
    while found := _pattern(key, _AFTER_KEY).search(text, position):
        start, end = found.span(found.lastgroup or 0)
        if found["spoken"]:
            end = _end_of_spoken(key, text, found)
        elif found["opening"]:
            end = _closing(text, start)
        elif found["words"]:
            end = _end_of_date(text, start) or _end_of_words(text, start)
        if start < end or not found["spoken"]:
            yield start, end
        position = max(end, found.end())


def _end_of_spoken(key: str, text: str, found: re.Match[str]) -> int:
    """Without a colon only a date, a code or somebody's name is sure to be the value.

    "If their passport is missing" has none, and gives the start.
    """
    start = found.start("spoken")
    if end := _end_of_date(text, start):
        return end
    if key == ANY_KEY:
        return start
    code = _CODE.match(text, start)
    if code and len(code[0]) >= (_SHORTEST_CODE if found["verb"] else _SHORTEST_BARE_CODE):
        return code.end()
    is_theirs = found["verb"] and _WHOSE.search(text[max(found.start() - 8, 0) : found.start()])
    end = start
    while is_theirs and end - start < _LONGEST_NAME and (word := _NEXT_WORD.match(text, end)):
        if not word[1][0].isupper():
            break
        end = word.end()
    return end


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
def _pattern(key: str, after: str) -> re.Pattern[str]:
    return re.compile(key_pattern(key) + after, re.IGNORECASE | re.VERBOSE)
