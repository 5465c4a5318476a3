"""Runs users' regular expressions, none of which may hang a page or an app."""

import re
from collections.abc import Iterator
from functools import lru_cache
from time import thread_time
from typing import Any

from ..core.search import Span
from .errors import PolicyError

try:
    import regex  # type: ignore[import-untyped, unused-ignore]
except ImportError:
    # An exported policy may run without it, and then has only the trial below.
    regex = None  # type: ignore[assignment, unused-ignore]

SECONDS = 2
_ENGINE: Any = regex or re
_TRIAL_SECONDS = 0.2
_MOST_REPEATS = 100_000
# They grow slowly, so that a pattern that doubles its time with each character is caught early.
_TRIAL_LENGTHS = (*range(4, 40), *(int(40 * 1.3**step) for step in range(14)))
_ADVICE = (
    "Avoid a repeat inside a repeat, as in (a+)+, and give long repeats a bound, as in {1,40}."
)


@lru_cache(maxsize=256)
def check_pattern(pattern: str) -> None:
    """Refuse a pattern that is not valid, matches nothing at all, or is slow on awkward text."""
    try:
        re.compile(pattern)
        _check_repeats(pattern)
        _try_out(pattern)
    except (re.error, _ENGINE.error, OverflowError, RecursionError) as error:
        raise PolicyError(f"the pattern is not valid: {error}.") from None
    except TimeoutError:
        hint = "" if regex else " Or install regex, which Handoff Lens checked it with."
        raise PolicyError(f"the pattern runs too long. {_ADVICE}{hint}") from None


def _check_repeats(pattern: str) -> None:
    """`regex` writes a counted repeat out in full, and cannot be stopped while it compiles."""
    size = 1
    for of_group, count in re.findall(r"(\)?)\{(\d+)", pattern):
        size = size * max(int(count), 1) if of_group else size + int(count)
    if size > _MOST_REPEATS:
        raise PolicyError(f"the pattern asks for more than {_MOST_REPEATS:,} repeats.")


def _try_out(pattern: str) -> None:
    if _spans(pattern, "", _TRIAL_SECONDS):
        raise PolicyError("the pattern matches an empty text, and so would match everywhere.")
    plain = re.sub(r"\\[A-Za-z]|\{[\d,]*\}|[][()|*+?^$\\]", "", pattern)
    lead = re.split(r"[][()|*+?\\.{]", pattern.lstrip("^"))[0]
    for unit in dict.fromkeys([*"a1A ", "a ", *plain[:12], plain[len(lead) :][:8]]):
        for length in _TRIAL_LENGTHS:
            start = thread_time()
            _spans(pattern, lead + (unit * length)[:length] + "\0", _TRIAL_SECONDS)
            if thread_time() - start > _TRIAL_SECONDS:
                raise TimeoutError


def _spans(pattern: str, text: str, seconds: float) -> list[Span]:
    """Only `regex` can be stopped, so it is used wherever it is installed."""
    if regex is None:
        return [each.span() for each in _compiled(pattern).finditer(text)]
    return [each.span() for each in _compiled(pattern).finditer(text, timeout=seconds)]


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> Any:
    return _ENGINE.compile(pattern)


def pattern_spans(pattern: str, text: str) -> Iterator[Span]:
    try:
        found = _spans(pattern, text, SECONDS)
    except TimeoutError:
        raise PolicyError(f"the pattern {pattern[:80]!r} runs too long. {_ADVICE}") from None
    return (span for span in found if span[0] < span[1])
