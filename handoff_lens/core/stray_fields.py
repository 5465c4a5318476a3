"""Finds a field in data that does not have it at its path.

It may stand under another parent, in another spelling, in a column of rows, or beside its name.
"""

from collections.abc import Callable
from typing import Any

from .keys import is_named_in, is_spelling_of, may_stand_under

Replace = Callable[[Any], Any]

_NAMES = ("name", "key", "field", "label")


def replaced_anywhere(data: Any, key: str, replace: Replace, parent: str | None = None) -> Any:
    """A copy in which `replace` has seen each value of the key."""
    if not isinstance(data, dict | list) or not is_named_in(key, str(data)):
        return data
    if isinstance(data, list):
        rows = [replaced_anywhere(item, key, replace, parent) for item in data]
        return _in_rows(rows, key, replace)
    is_here = parent is None or may_stand_under(key, parent)
    is_pair = any(_is_key(key, data.get(name)) for name in _NAMES)
    columns = {column for item in data.values() for column in _columns(key, item)}
    changed = {}
    for name, item in data.items():
        if (is_here and _is_key(key, name)) or (is_pair and name in ("value", "values")):
            changed[name] = replace(item)
        elif columns and isinstance(item, list) and all(isinstance(row, list) for row in item):
            changed[name] = [_in_row(row, columns, replace) for row in item]
        else:
            changed[name] = replaced_anywhere(item, key, replace, name)
    return changed


def _in_rows(rows: list[Any], key: str, replace: Replace) -> list[Any]:
    """The first row may name the columns, or each row may be a name and its value."""
    if not all(isinstance(row, list) for row in rows):
        return rows
    columns = _columns(key, rows[0])
    changed = [rows[0], *(_in_row(row, columns, replace) for row in rows[1:])]
    for place, row in enumerate(rows):
        # A first row of two plain words is more likely a header.
        is_header = place == 0 and len(rows) > 1 and all(str(cell).isidentifier() for cell in row)
        if len(row) == 2 and _is_key(key, row[0]) and not is_header:
            changed[place] = _in_row(row, {1}, replace)
    return changed


def _columns(key: str, header: Any) -> set[int]:
    """Where a list of names, or of objects with a name, has the key."""
    listed = header if isinstance(header, list) else []
    names = [each.get("name") if isinstance(each, dict) else each for each in listed]
    return {place for place, name in enumerate(names) if _is_key(key, name)}


def _in_row(row: list[Any], columns: set[int], replace: Replace) -> list[Any]:
    return [replace(cell) if place in columns else cell for place, cell in enumerate(row)]


def _is_key(key: str, name: Any) -> bool:
    return isinstance(name, str) and is_named_in(key, name) and is_spelling_of(key, name)
