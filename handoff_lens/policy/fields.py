"""Paths into a tool's result, such as `items.sku`. A list is looked through, and `*` is any key."""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from json.encoder import encode_basestring
from typing import Any

Path = tuple[str, ...]

_STRUCTURED = re.compile(r"""\s*(?:\{|\[\s*(?:[\[\]{"'\d-]|$))""")
_NOTHING = object()
_MOST_LEVELS = 100


class Number(str):
    """A number as it was written, since 129.00 must not come out as 129.0."""


_DECODER = json.JSONDecoder(parse_float=Number, parse_int=Number, strict=False)


def is_structured(text: str) -> bool:
    """Whether a result is meant as data, be it well formed or not."""
    return bool(_STRUCTURED.match(text))


def read_data(text: str) -> Any:
    """The object or list in a result, or None. A tool's dict reaches some models as its repr."""
    if not is_structured(text):
        return None
    try:
        try:
            return _DECODER.decode(text)
        except json.JSONDecodeError:
            return _DECODER.decode(json.dumps(ast.literal_eval(text.strip()), default=list))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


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


def values_at(data: Any, path: Path) -> list[str]:
    """The texts and numbers at or below a path."""
    if not path:
        return [value for _, value in leaves(data) if isinstance(value, str) and value.strip()]
    if isinstance(data, list):
        return [value for item in data for value in values_at(item, path)]
    fields = data if isinstance(data, dict) else {}
    items = fields.values() if path[0] == "*" else [fields.get(path[0])]
    return [value for item in items for value in values_at(item, path[1:])]


def replaced_at(data: Any, path: Path, label: str) -> Any:
    """A copy with `label` in place of each value at or below a path."""
    if isinstance(data, list):
        return [replaced_at(item, path, label) for item in data]
    if isinstance(data, dict):
        return {
            key: replaced_at(item, path[1:], label) if covers(path[:1], (key,)) else item
            for key, item in data.items()
        }
    return data if path or data in (None, "") else label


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
