"""Paths into a tool's result, such as `items.sku`. A list is looked through, and `*` is any key."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from json.encoder import encode_basestring
from typing import Any

from .python_text import BARE_FIELDS, read_printed_result

Path = tuple[str, ...]

_STRUCTURED = re.compile(r"""\s*(?:\{|\[\s*(?:[\[\]{"'\d-]|$)|\[?[\w.]+\((?:\w+=|\{))""")
_SPACES = re.compile(r"\s*")
_AFTER_KEY = r"""
    [\\"'*]*+ [ \t]*+ [:=] [ \t*]*+
    (?: "((?:[^"\\]|\\.)*+) | '((?:[^'\\]|\\.)*+)  # in quotes
      | (\[[\w -]*+\])                             # a label
      | \s*+ ((?:[\[{]|\w+\()[\s\S]*)              # in brackets, whose end is not sure
      | ((?:\r?\n[ \t*-].*)+)                      # on the lines below
      | (\S.*?)                                    # up to the next key, or the end of the line
        (?= [ ]?[,;|][ ]?["']?[\w ]{1,30}["']?[:=] | [ ]\w+= | [\r\n}] | $)
    )
"""
_NOTHING = object()
_EMPTY: tuple[Any, ...] = (None, "", {})
_MOST_LEVELS = 100


class Number(str):
    """A number as it was written, since 129.00 must not come out as 129.0."""


_DECODER = json.JSONDecoder(parse_float=Number, parse_int=Number, strict=False)


def is_structured(text: str) -> bool:
    """Whether a result is meant as data, be it well formed or not."""
    return bool(_STRUCTURED.match(text)) or read_data(text) is not None


def read_data(text: str) -> Any:
    """The object or list in a result, or None. It may be JSON, or as Python prints it."""
    if not (_STRUCTURED.match(text) or BARE_FIELDS.match(text)):
        return None
    try:
        try:
            return _read_json(text)
        except json.JSONDecodeError:
            return _DECODER.decode(json.dumps(read_printed_result(text)))
    except (ValueError, RecursionError):
        return None


def _read_json(text: str) -> Any:
    """Several documents in a row, as an MCP tool gives a list, are read as that list."""
    documents, end = [], 0
    while (space := _SPACES.match(text, end)) and space.end() < len(text):
        document, end = _DECODER.raw_decode(text, space.end())
        documents.append(document)
    return documents[0] if len(documents) == 1 else documents


def write_data(data: Any) -> str:
    """JSON without spaces, which takes fewer tokens."""
    if isinstance(data, str):
        return data if isinstance(data, Number) else encode_basestring(data)
    if isinstance(data, dict):
        pairs = [f"{encode_basestring(key)}:{write_data(item)}" for key, item in data.items()]
        return "{" + ",".join(pairs) + "}"
    if isinstance(data, list):
        return "[" + ",".join(map(write_data, data)) + "]"
    return json.dumps(data)


@lru_cache(maxsize=1024)
def split_path(path: str) -> Path:
    """A backslash makes a dot part of a key."""
    return tuple(step.replace("\\.", ".") for step in re.split(r"(?<!\\)\.", path))


def join_path(path: Path) -> str:
    return ".".join(step.replace(".", "\\.") for step in path)


def covers(rule: Path, path: Path) -> bool:
    """Whether a rule names this field, or something that holds it."""
    return len(rule) <= len(path) and all(a in ("*", b) for a, b in zip(rule, path, strict=False))


def leaves(data: Any, path: Path = (), depth: int = 0) -> Iterator[tuple[Path, Any]]:
    """Every plain value, with its path."""
    if isinstance(data, dict) and data and depth < _MOST_LEVELS:
        for key, item in data.items():
            yield from leaves(item, (*path, key), depth + 1)
    elif isinstance(data, list) and data and depth < _MOST_LEVELS:
        for item in data:
            yield from leaves(item, path, depth + 1)
    else:
        yield path, data


def values_at(data: Any, path: Path) -> list[Any]:
    """What stands at a path, unless it is empty."""
    if isinstance(data, list):
        return [value for item in data for value in values_at(item, path)]
    if not path:
        return [] if data in _EMPTY else [data]
    fields = data if isinstance(data, dict) else {}
    items = fields.values() if path[0] == "*" else [fields.get(path[0])]
    return [value for item in items for value in values_at(item, path[1:])]


def replaced_at(data: Any, path: Path, label: Callable[[Any], str]) -> Any:
    """A copy with its `label` in place of what stands at a path. Keys below it may tell too."""
    if isinstance(data, list):
        return [replaced_at(item, path, label) for item in data]
    if isinstance(data, dict) and path:
        return {
            key: replaced_at(item, path[1:], label) if covers(path[:1], (key,)) else item
            for key, item in data.items()
        }
    return data if path or data in _EMPTY else label(data)


def spans_after(path: Path, text: str) -> Iterator[tuple[int, int]]:
    """Where a text that cannot be read as data gives a field its value, as in `Born: 1984`."""
    key = next((step for step in reversed(path) if step != "*"), "*")
    name = r"\w+" if key == "*" else "[ _-]?".join(map(re.escape, key.split("_")))
    for found in re.finditer(rf"(?<!\w){name}{_AFTER_KEY}", text, re.IGNORECASE | re.VERBOSE):
        yield found.span(found.lastindex or 0)


def only(data: Any, paths: Sequence[Path]) -> Any:
    """A copy with nothing but the fields that the paths name."""
    kept = _pruned(data, paths)
    return type(data)() if kept is _NOTHING else kept


def _pruned(data: Any, paths: Sequence[Path]) -> Any:
    if () in paths:
        return data
    if isinstance(data, list):
        items = [_pruned(item, paths) for item in data]
        return [item for item in items if item is not _NOTHING] or _NOTHING
    if not isinstance(data, dict):
        return _NOTHING
    kept = {}
    named = {path[0] for path in paths}
    for key, item in data.items():
        if key not in named and "*" not in named:
            continue
        below = [path[1:] for path in paths if path[0] in ("*", key)]
        if (value := _pruned(item, below)) is not _NOTHING:
            kept[key] = value
    return kept or _NOTHING
