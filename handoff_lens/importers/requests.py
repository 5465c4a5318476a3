"""Request bodies, one a line."""

import json
from typing import Any

from ..errors import InputError
from ..request import Request, RequestReader
from .decode.parsing import after_gap, unfence


def read_requests(text: str) -> list[Request]:
    """A line may also be a call log's, with the body under `request`."""
    reader, requests = RequestReader(), []
    for number, value in _values(unfence(text)):
        body = value.get("request", value) if isinstance(value, dict) else value
        try:
            requests.append(reader.read(body))
        except (ValueError, TypeError, AttributeError) as error:
            raise InputError(f"line {number}: not a request body: {error}.") from None
    return requests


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
        values += [(line, each) for each in (value if isinstance(value, list) else [value])]
        line += text.count("\n", start, position)
    return values
