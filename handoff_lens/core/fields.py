"""Paths into a tool's result, such as `items.sku`. A list is looked through, and `*` is any key."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from json.encoder import encode_basestring
from typing import Any

from .keyed_values import spans_of
from .keys import ANY_KEY, is_named_in
from .python_text import BARE_FIELDS, read_printed_result
from .stray_fields import replaced_anywhere

Path = tuple[str, ...]

_STRUCTURED = re.compile(r"""\s*(?:\{|\[\s*(?:[\[\]{"'\d-]|$)|\[?[\w.]+\((?:\w+=|\{))""")
_SPACES = re.compile(r"\s*")
# What a protocol or an API wraps around a tool's own data. A path may begin inside one.
_ENVELOPE_KEYS = """
structuredContent structured_content content text json result results data output response body
records rows
"""
_ENVELOPES = frozenset(_ENVELOPE_KEYS.split())
_NOTHING = object()
_EMPTY: tuple[Any, ...] = (None, "", {})
_MOST_LEVELS = 100
_MOST_STRINGS = 8
NO_VALUES = ("null", "None")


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


def key_of(path: Path) -> str:
    """The last key that a path names."""
    return next((step for step in reversed(path) if step != ANY_KEY), ANY_KEY)


def looks_like_data(text: str) -> bool:
    """Whether a text begins as JSON or a printed object does. Nothing is parsed."""
    return bool(_STRUCTURED.match(text))


def values_at(data: Any, path: Path) -> list[Any]:
    """What stands at a path, unless it is empty."""
    values: list[Any] = []

    def note(value: Any) -> Any:
        values.append(value)
        return value

    replaced_at(data, path, note)
    return values


def replaced_at(data: Any, path: Path, label: Callable[[Any], str]) -> Any:
    """A copy with its `label` in place of what stands at a path. Keys below it may tell too.

    The path is also followed inside an envelope such as MCP's, and inside every string that holds
    data, a table or the key. Data that has nothing at the path is searched for its last key.
    """
    return _Replacement(path, label).in_document(data, [path], 0)


class _Replacement:
    """`rests` are what is left of the path at a place, and `depth` counts the strings around it."""

    def __init__(self, path: Path, label: Callable[[Any], str]) -> None:
        self.path, self.key, self.label = path, key_of(path), label
        self.met_on_path = 0

    def in_document(self, data: Any, rests: list[Path], depth: int) -> Any:
        before = self.met_on_path
        changed = self.inside(data, rests, depth)
        if self.met_on_path > before or self.key == ANY_KEY:
            return changed
        return replaced_anywhere(changed, self.key, self._replaced)

    def _replaced(self, value: Any) -> Any:
        if isinstance(value, list):
            return list(map(self._replaced, value))
        return value if value in _EMPTY else self.label(value)

    def inside(self, data: Any, rests: list[Path], depth: int) -> Any:
        # Off the path only a string can hold the field, and most data has none that names it.
        if not rests and (self.key == ANY_KEY or not is_named_in(self.key, str(data))):
            return data
        if isinstance(data, list):
            return [self.inside(item, rests, depth) for item in data]
        if () in rests:
            self.met_on_path += data not in _EMPTY
            return self._replaced(data)
        if isinstance(data, dict):
            return {
                name: self.inside(item, rests and self._below(name, rests), depth)
                for name, item in data.items()
            }
        if type(data) is str and depth < _MOST_STRINGS and is_named_in(self.key, data):
            return self._in_string(data, rests, depth)
        return data

    def _below(self, name: str, rests: list[Path]) -> list[Path]:
        deeper = [rest[1:] for rest in rests if rest[0] in (ANY_KEY, name)]
        return [self.path] if not deeper and name in _ENVELOPES and self.path in rests else deeper

    def _in_string(self, text: str, rests: list[Path], depth: int) -> str:
        if (inner := read_data(text)) is not None:
            changed = self.in_document(inner, list({*rests, self.path}), depth + 1)
            return text if changed == inner else write_data(changed)
        pieces, done = [], 0
        for start, end in spans_of(self.key, text):
            if start >= done and text[start:end] not in NO_VALUES:
                pieces += [text[done:start], self.label(text[start:end])]
                done = end
        return "".join([*pieces, text[done:]])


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
