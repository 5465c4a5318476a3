"""Runs users' regular expressions, none of which may hang a page or an app."""

import re
from collections.abc import Iterator
from functools import lru_cache
from time import thread_time

from .errors import PolicyError
from .search import Span

try:
    import regex  # type: ignore[import-untyped, unused-ignore]
except ImportError:
    # An exported policy may run without it, and then has only the trial below.
    regex = None  # type: ignore[assignment, unused-ignore]

SECONDS = 2
_TRIAL_SECONDS = 0.2
# They grow slowly, so that a pattern that doubles its time with each character is caught early.
_TRIAL_LENGTHS = (*range(4, 40), *(int(40 * 1.3**step) for step in range(14)))
_ADVICE = (
    "Avoid a repeat inside a repeat, as in (a+)+, and give long repeats a bound, as in {1,40}."
)


@lru_cache(maxsize=256)
def check_pattern(pattern: str) -> None:
    """Refuse a pattern that is not valid, matches nothing at all, or is slow on awkward text."""
    try:
        compiled = re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise PolicyError(f"the pattern is not valid: {error}.") from None
    if compiled.fullmatch(""):
        raise PolicyError("the pattern matches an empty text, and so would match everywhere.")
    plain = re.sub(r"\\[A-Za-z]|\{[\d,]*\}|[][()|*+?^$\\]", "", pattern)
    lead = re.split(r"[][()|*+?\\.{]", pattern.lstrip("^"))[0]
    for unit in dict.fromkeys([*"a1A ", "a ", *plain[:12], plain[len(lead) :][:8]]):
        for length in _TRIAL_LENGTHS:
            start = thread_time()
            compiled.search(lead + (unit * length)[:length] + "\0")
            if thread_time() - start > _TRIAL_SECONDS:
                raise PolicyError(f"the pattern runs too long. {_ADVICE}")


def pattern_spans(pattern: str, text: str) -> Iterator[Span]:
    try:
        if regex is None:
            found = [each.span() for each in re.finditer(pattern, text)]
        else:
            found = [each.span() for each in regex.finditer(pattern, text, timeout=SECONDS)]
    except TimeoutError:
        raise PolicyError(f"the pattern {pattern[:80]!r} runs too long. {_ADVICE}") from None
    return (span for span in found if span[0] < span[1])
