"""Numbers and names as they read in a sentence."""

import math
import re
from collections.abc import Iterable


def quote(text: str, length: int = 60) -> str:
    words = " ".join(text[: length * 4].split())
    return f"“{words}”" if len(words) <= length else f"“{words[:length].rstrip()}…”"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[str]) -> str:
    *others, last = dict.fromkeys(names)
    return f"{', '.join(others)} and {last}" if others else last


def change(value: float, baseline: float) -> str:
    if value == baseline or not baseline:
        return "same" if value == baseline else ""
    percent = abs(value / baseline - 1) * 100
    # A whole number would round a small change to 0%, and a large saving to 100%.
    close = percent < 1 or 99 < percent < 100
    size = f"{min(max(percent, 0.1), 99.9):.1f}" if close else f"{percent:,.0f}"
    return f"{'+' if value > baseline else '−'}{size}%"


def fewer(value: float, baseline: float, things: str) -> str:
    """A change as the start of a comparison, as in "78% fewer tokens than"."""
    if value == baseline or not baseline:
        return f"as many {things} as" if value == baseline else f"more {things} than"
    return f"{change(value, baseline)[1:]} {'fewer' if value < baseline else 'more'} {things} than"


def percent(share: float) -> str:
    """With a decimal where a whole number would hide a rare event."""
    return f"{share:.1%}" if 0 < share < 0.0995 or 0.995 <= share < 1 else f"{share:.0%}"


def dollars(amount: float) -> str:
    """Whole dollars, dollars and cents or, for what one run costs, cents alone."""
    if amount >= 99.995:
        return f"${amount:,.0f}"
    if amount <= 0 or amount >= 0.09995:
        return f"${amount:.2f}"
    cents = amount * 100
    places = min(max(1 - math.floor(math.log10(cents)), 2), 5)
    return f"{cents:.{places}f}".rstrip("0").rstrip(".") + "¢"


def printable(text: str) -> str:
    """Control characters in users' text would be commands to the terminal."""
    return "".join(
        repr(c)[1:-1] if c != "\n" and (c < " " or "\x7f" <= c <= "\x9f") else c for c in text
    )


def one_line(text: str) -> str:
    """A line break in users' text could start a line that a CI system takes for a command."""
    return re.sub("[\n\u2028\u2029]", lambda found: repr(found[0])[1:-1], printable(text))


def shortlist(names: Iterable[str], most: int = 3) -> str:
    """The first few, and how many more there are."""
    every = list(dict.fromkeys(names))
    rest = [f"{len(every) - most:,} more"] if len(every) > most else []
    return listed([*every[:most], *rest])
