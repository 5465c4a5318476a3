"""Finds dates in their usual spellings, such as 1960-12-15, 15.12.60 and December 15th, 1960."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from .search import Span

# English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTH_NAMES = (
    "january jan januar janvier janv enero ene gennaio janeiro januari",
    "february feb februar février févr febrero febbraio fevereiro februari",
    "march mar märz mars marzo março maart",
    "april apr avril abril abr aprile",
    "may mai mayo maggio maio mei",
    "june jun juni juin junio giugno junho",
    "july jul juli juillet julio luglio julho",
    "august aug août agosto ago augustus",
    "september sep sept septembre septiembre settembre setembro",
    "october oct oktober okt octobre octubre ottobre outubro",
    "november nov novembre noviembre novembro",
    "december dec dezember dez décembre déc diciembre dic dicembre dezembro",
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_NAME, _DAY = r"([^\W\d_]{3,10})\.?", r"(\d\d?)(?:st|nd|rd|th|er|º|\.)?"
_GAP = r"(?:,?\s{1,3}(?:of |de |del |the )?|[,/-])?"
_YEAR = re.compile(r"\d(?<!\d\d)\d(?:\d\d(?:\d{4})?)?(?!\d)", re.ASCII)
_AFTER_YEAR = re.compile(
    r"(?:([/.-]|[,.]? )(\d\d?)\1(\d\d?)(?!\d)|\s?[年년]\s?(\d\d?)\s?[月월]\s?(\d\d?)[日일号]?"
    rf"|[ /-]{_NAME}[ /-](\d\d?)(?!\d))"
)
_BEFORE_YEAR = re.compile(
    rf"(?:(?<![\d.])(\d\d?)( ?[/.-] ?| )(\d\d?)\2|(?<!\d){_DAY}{_GAP}{_NAME}{_GAP}['’]?"
    rf"|(?<![A-Za-z]){_NAME}{_GAP}{_DAY}(?<!\d(?=\d)){_GAP}['’]?)$",
    re.IGNORECASE,
)
_ISO = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?:[T ]00:00[:.0]*(?:Z|\+00:?00)?)?", re.ASCII)
_REACH = 28


class Day(NamedTuple):
    """A year of two digits is kept as it is written."""

    year: str
    month: int
    day: int


def days_of(value: str) -> list[Day]:
    """The days that a value may mean, if it is a date and nothing else. 03/04/1984 has two."""
    if iso := _ISO.fullmatch(value):
        return [Day(iso[1], int(iso[2]), int(iso[3]))]
    if len(value) > _REACH or value.isdigit() or "@" in value:
        return []
    return [day for span, day in days_in(value) if span == (0, len(value)) and len(day.year) == 4]


def days_in(text: str, years: Container[str] | None = None) -> Iterator[tuple[Span, Day]]:
    """Each way to read each date. With `years`, only those whose year is written as one of them."""
    for found in _YEAR.finditer(text):
        year = found[0][:4]
        if years is not None and year not in years:
            continue
        for span, month, day in _readings(text, found):
            if 1 <= month <= 12 and 1 <= day <= 31:
                yield span, Day(year, month, day)


def _readings(text: str, year: re.Match[str]) -> Iterator[tuple[Span, int, int]]:
    start, end = year.span()
    if len(year[0]) == 8:
        yield (start, end), int(year[0][4:6]), int(year[0][6:])
    elif len(year[0]) == 4 and (after := _AFTER_YEAR.match(text, end)):
        month, day = [each for each in after.groups()[1:] if each]
        yield (start, after.end()), _month(month), int(day)
    if len(year[0]) == 8 or text[start - 1 : start] in '"(:=':
        return
    if before := _BEFORE_YEAR.search(text, max(start - _REACH, 0), start):
        first, gap, second, day, name, leading_name, trailing_day = before.groups()
        span = before.start(), end
        if not first:
            yield span, _month(name or leading_name), int(day or trailing_day)
        elif len(year[0]) == 4 or gap != " ":
            yield span, int(first), int(second)
            yield span, int(second), int(first)


def _month(written: str) -> int:
    return int(written) if written.isdecimal() else _MONTHS.get(written.lower(), 0)
