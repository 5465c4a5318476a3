"""JSON Lines, read one at a time. A damaged line costs only itself."""

import io
import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ...core import limits
from ...core.errors import InputError
from .parsing import after_gap, fault_of, json_values
from .sharing import Sharer
from .stream import Stream
from .text import decode, encoding_of, is_wide
from .values import check_lines, size_of

SAMPLE_BYTES = 2_000_000
_SAMPLE_LINES = 20


def is_json_lines(stream: Stream) -> bool:
    """Whether a file has a JSON value a line, by its first lines, of which some may be damaged."""
    start = stream.start(SAMPLE_BYTES)
    if start.count(b"\n") < 3:
        start = stream.start(2 * limits.LINE_BYTES)
    written = (line for line in _lines(io.BytesIO(start), start) if not _is_blank(line))
    sample = list(islice(written, _SAMPLE_LINES))
    if len(sample) < 2:
        return False
    if _is_whole(sample[0]):
        return True
    # Inside one large value, lines are indented, or end in commas, or are brackets alone.
    whole = [line for line in sample if line[0] in "{[" and _is_whole(line)]
    is_inside = any(line.rstrip().endswith(",") for line in whole)
    has_brackets = any(line.strip() in ("[", "{", "[{", "]", "}", "]}") for line in sample)
    return 2 * len(whole) >= len(sample) and not is_inside and not has_brackets


def read_lines(stream: Stream, damaged: list[str]) -> Iterator[tuple[int, Any]]:
    """Each value with the number of its line. `damaged` gets a sentence for each bad line."""
    sharer, number = Sharer(), 0
    for number, line in enumerate(_lines(io.BufferedReader(stream), stream.start(SAMPLE_BYTES)), 1):
        check_lines(number)
        try:
            values = [sharer.share(value) for value in _values(line)]
        except json.JSONDecodeError as error:
            cause, cut = fault_of(error)
            fault = "is cut off" if cut else f"is not valid JSON at column {error.colno}: {cause}"
            damaged.append(f"Line {number} {fault}.")
        except InputError as error:
            damaged.append(f"Line {number} cannot be read: {error}")
        else:
            yield from ((number, value) for value in values)
    if stream.broken:
        damaged.append(f"The gzip file is cut off or damaged, and was read to line {number}.")


def _lines(file: Any, start: bytes) -> Iterator[str]:
    """A line over the limit is given only up to just past the limit."""
    encoding = encoding_of(start)
    if is_wide(encoding):
        text = io.TextIOWrapper(file, encoding, "replace")
    else:
        # Each line's bytes are kept and decoded alone, so that damage in one spoils no other.
        text = io.TextIOWrapper(file, "utf-8", "surrogateescape")
    while line := text.readline(limits.LINE_BYTES + 1):
        yield line
        while line and not line.endswith("\n"):
            line = text.readline(SAMPLE_BYTES)


def _values(line: str) -> list[Any]:
    if len(line) > limits.LINE_BYTES and not line.endswith("\n"):
        raise InputError(
            f"it is over the limit of {size_of(limits.LINE_BYTES)} for a line. "
            "Take the pictures and files out of it."
        )
    if _is_blank(line):
        return []
    if not line.isascii():
        line = decode(line.encode(errors="surrogateescape"))
    return json_values(line)


def _is_blank(line: str) -> bool:
    """Comments count as blank, and so does a code fence around the lines."""
    return after_gap(line, 0) == len(line) or line.startswith(("```", "~~~"))


def _is_whole(line: str) -> bool:
    try:
        return bool(_values(line))
    except (json.JSONDecodeError, InputError):
        return False
