"""Request bodies, one a line."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from ..core.errors import InputError
from ..request import Request, RequestReader
from .contents import whole_file
from .decode.lines import SAMPLE_BYTES, is_json_lines, read_lines
from .decode.parsing import after_gap, unfence
from .decode.stream import Source, Stream, opened
from .decode.text import decode


def read_requests(source: Source, damaged: list[str]) -> Iterator[Request]:
    """A line may also be a call log's, with the body under `request`.

    `damaged` gets a sentence for each line that is left out because it is not JSON.
    """
    reader = RequestReader()
    with opened(source) as stream:
        for number, value in _numbered(stream, damaged):
            for each in value if isinstance(value, list) else [value]:
                body = each.get("request", each) if isinstance(each, dict) else each
                try:
                    yield reader.read(body)
                except (ValueError, TypeError, AttributeError) as error:
                    raise InputError(f"line {number}: not a request body: {error}.") from None


def _numbered(stream: Stream, damaged: list[str]) -> Iterable[tuple[int, Any]]:
    has_lines = is_json_lines(stream)
    if not has_lines or len(stream.start(SAMPLE_BYTES)) < SAMPLE_BYTES:
        try:
            return _values(unfence(decode(whole_file(stream))))
        except InputError:
            if not has_lines:
                raise
    return read_lines(stream, damaged)


def _values(text: str) -> list[tuple[int, Any]]:
    """Each JSON value with its line. One may span lines, as a pretty-printed body does."""
    decoder, values = json.JSONDecoder(), []
    position, line = 0, 1
    while (start := after_gap(text, position)) < len(text):
        line += text.count("\n", position, start)
        try:
            value, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"line {line}: not valid JSON: {getattr(error, 'msg', error)}."
            ) from None
        values.append((line, value))
        line += text.count("\n", start, position)
    return values
