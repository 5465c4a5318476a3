"""Text to data: JSON, JSON Lines, a Python repr or YAML, bare or in a code fence."""

import json
import re
from typing import Any

from ...core import limits
from ...core.errors import InputError, too_deep
from ...core.python_text import read_python
from ...core.yaml_text import read_yaml
from .values import as_list, check_lines, check_nesting, sendable, size_of, unpack

AS_LINES = "Save it as JSON Lines, with one call, span or conversation a line."

_DECODER = json.JSONDecoder(parse_constant=str, strict=False)
_HALF_EMOJI = re.compile(r"\\u[dD](?:[89abAB]..(?!\\u[dD][c-fC-F])|(?<!\\u[dD]...\\u[dD])[c-fC-F])")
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


def is_json(text: str) -> bool:
    """Whether a text begins as JSON does, however it goes on."""
    return bool(_JSON_START.match(text, _after_heading(text)))


def parse(text: str, warnings: list[str]) -> Any:
    """The data. Several values in a row, as in JSON Lines, give a list."""
    if not text.strip():
        raise InputError("the file is empty.")
    data = _parse(text, warnings)
    return sendable(data) if _HALF_EMOJI.search(text) else data


def json_values(text: str) -> list[Any]:
    """The objects and lists in a text. Raises JSONDecodeError, or InputError past a limit."""
    most = limits.JSON_CONTAINERS
    if len(text) > most and text.count("[") + text.count("{") > most:
        raise InputError(
            f"the JSON is over the limit of {most:,} lists and objects, or of {limits.NESTING} "
            f"levels of nesting. {AS_LINES}"
        )
    values, position = [], after_gap(text, 0)
    while position < len(text):
        value, position = _decode(text, position)
        values.append(value)
        check_lines(len(values))
        position = after_gap(text, position)
    return values


def fault_of(error: json.JSONDecodeError) -> tuple[str, bool]:
    """What is wrong with some JSON, and whether it seems to be cut off."""
    cut = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
    return error.msg.removesuffix(" at").removesuffix(" starting"), cut


def _after_heading(text: str) -> int:
    return heading.end() if (heading := _HEADING.match(text)) else 0


def _parse(text: str, warnings: list[str]) -> Any:
    skipped = _after_heading(text)
    # Python refuses an indented first line, and errors should keep their line numbers.
    bare = "\n" * text.count("\n", 0, skipped) + text[skipped:]
    if is_json(text):
        return _read_json_or_repr(bare)
    if _PYTHON_START.match(text, skipped):
        return read_python(bare)
    if text.startswith('"', skipped) and not isinstance(inner := unpack(bare), str):
        return inner
    return read_yaml(text, warnings)


def check_text_size(text: str) -> None:
    if len(text) > limits.TEXT_BYTES:
        raise InputError(
            f"the file is over the limit of {size_of(limits.TEXT_BYTES)} for text that is not "
            f"JSON. {AS_LINES}"
        )


def _read_json_or_repr(text: str) -> Any:
    try:
        return _read_json(text)
    except json.JSONDecodeError as error:
        fault = error
    # Python reads `\/` differently, so it gets only what JSON cannot have meant.
    if _PYTHON_WORD.match(text, fault.pos) and "\\/" not in text and len(text) <= limits.TEXT_BYTES:
        try:
            return read_python(text)
        except InputError as error:
            if "over the limit" in str(error):
                raise
    cause, cut = fault_of(fault)
    hint = " The file seems to be cut off." if cut else ""
    raise InputError(f"line {fault.lineno}, column {fault.colno}: not valid JSON: {cause}.{hint}")


def _read_json(text: str) -> Any:
    values = json_values(text)
    data = values[0] if len(values) == 1 else values
    # Before the walk for nesting, which is slow on a huge list.
    check_lines(len(as_list(data)))
    check_nesting(data)
    return data


def _decode(text: str, position: int) -> tuple[Any, int]:
    if text[position] not in "[{":
        raise json.JSONDecodeError("Expecting an object or a list", text, position)
    try:
        return _DECODER.raw_decode(text, position)
    except RecursionError:
        raise too_deep() from None
    except json.JSONDecodeError:
        raise
    except ValueError:
        raise json.JSONDecodeError("A number has too many digits", text, position) from None
