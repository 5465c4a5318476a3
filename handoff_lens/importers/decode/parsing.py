"""Text to data: JSON, JSON Lines, a Python repr or YAML, bare or in a code fence."""

import gc
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ... import limits
from ...errors import InputError
from .python_text import read_python
from .values import as_list, check_count, check_nesting, too_deep, unpack
from .yaml_text import read_yaml

_FENCE = re.compile(r"^(`{3,}+|~{3,}+)[^`\n]*$", re.MULTILINE)
_HEADING = re.compile(r"(?:\s++|(?:#|//)[^\n]*+)*+")
_JSON_START = re.compile(r'[\[{][\s\[{\]},]*+("|\Z)')
_PYTHON_START = re.compile(r"""(\w++ *= *)?([\[{(][\s\[{(]*+['"]|[\s\[(]*+[\w.]++\()""")
_PYTHON_WORD = re.compile(r"True|False|None|['(<\]}]|,\s*[\]}]|[\w.]++\(")
_GAP = re.compile(r"(?:[\s\ufeff,]++|(?:#|//)[^\n]*+)*+")


def unfence(text: str) -> str:
    """What a Markdown code fence holds. Lines keep their numbers."""
    start = _FENCE.search(text)
    if start is None:
        return text
    end = _FENCE.search(text, start.end())
    if end and _FENCE.search(text, end.end()):
        raise InputError("the text has several code fences. Paste one at a time.")
    return "\n" * text.count("\n", 0, start.end()) + text[start.end() : end and end.start()]


def after_gap(text: str, position: int) -> int:
    """Skip what people leave between JSON values: space, commas, comments and byte-order marks."""
    return gap.end() if (gap := _GAP.match(text, position)) else position


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Parsing makes no garbage, yet looking for some takes most of the time on a large file."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_collector_paused()
def parse(text: str) -> Any:
    """The data. Several values in a row, as in JSON Lines, give a list."""
    if not text.strip():
        raise InputError("the file is empty.")
    skipped = heading.end() if (heading := _HEADING.match(text)) else 0
    # Python refuses an indented first line, and errors should keep their line numbers.
    bare = "\n" * text.count("\n", 0, skipped) + text[skipped:]
    if _JSON_START.match(text, skipped):
        return _read_json_or_repr(bare)
    if _PYTHON_START.match(text, skipped):
        return read_python(bare)
    if text.startswith('"', skipped) and not isinstance(inner := unpack(bare), str):
        return inner
    return read_yaml(text)


def _read_json_or_repr(text: str) -> Any:
    try:
        return _read_json(text)
    except json.JSONDecodeError as error:
        fault = error
    # Python reads `\/` differently, so it gets only what JSON cannot have meant.
    if _PYTHON_WORD.match(text, fault.pos) and "\\/" not in text:
        try:
            return read_python(text)
        except InputError as error:
            if "over the limit" in str(error):
                raise
    cut = fault.pos >= len(text.rstrip()) or fault.msg.startswith("Unterminated")
    cause = fault.msg.removesuffix(" at").removesuffix(" starting")
    hint = " The file seems to be cut off." if cut else ""
    raise InputError(f"line {fault.lineno}, column {fault.colno}: not valid JSON: {cause}.{hint}")


def _read_json(text: str) -> Any:
    if text.count("[") + text.count("{") > limits.JSON_CONTAINERS:
        raise InputError(
            f"the JSON is over the limit of {limits.JSON_CONTAINERS:,} lists and objects, or of "
            f"{limits.NESTING} levels of nesting."
        )
    decoder, values = json.JSONDecoder(parse_constant=str, strict=False), []
    position = len(text) - len(text.lstrip())
    while position < len(text):
        value, position = _decode(decoder, text, position)
        values.append(value)
        check_count(len(values), "lines of JSON")
        position = after_gap(text, position)
    data = values[0] if len(values) == 1 else values
    # The caller counts too, but only after the walk for nesting, which is slow on a huge list.
    check_count(len(as_list(data)), "messages, calls or conversations")
    check_nesting(data)
    return data


def _decode(decoder: json.JSONDecoder, text: str, position: int) -> tuple[Any, int]:
    if text[position] not in "[{":
        raise json.JSONDecodeError("Expecting an object or a list", text, position)
    try:
        return decoder.raw_decode(text, position)
    except RecursionError:
        raise too_deep() from None
    except json.JSONDecodeError:
        raise
    except ValueError:
        raise json.JSONDecodeError("A number has too many digits", text, position) from None
