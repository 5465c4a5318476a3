"""Names the field that a value came from, in a way that holds for every customer."""

import re
from collections.abc import Iterator
from typing import Any

from ..core.fields import Path, join_path, read_data
from ..core.search import Haystack, Needle
from ..timeline import Event

_MOST_LEVELS = 30


class Fields:
    """The fields of one tool result. A key that is an id, as in `cards.card_77.id`, reads `*`."""

    def __init__(self, text: str) -> None:
        data = read_data(text)
        self.is_data = data is not None
        self.values: dict[Path, list[str]] = {}
        self._keys: dict[Path, list[str]] = {}
        for path, value, keys in _walk(data, (), ()) if data else ():
            self.values.setdefault(path, []).append(value)
            self._keys.setdefault(path, []).extend(keys)
        self._texts = {path: Haystack("\n|".join(each)) for path, each in self.values.items()}
        self._ids = {path: Haystack("\n|".join(each)) for path, each in self._keys.items() if each}

    def holding(self, needle: Needle) -> list[Path]:
        """The fields that hold a text or, if only a key does, the first field below that key."""
        paths = [path for path, text in self._texts.items() if needle.is_in(text)]
        return paths or [path for path, ids in self._ids.items() if needle.is_in(ids)][:1]


def source_of(needle: Needle, origin: Event | None, fields: Fields | None) -> str:
    """Where a text stood, as in `lookup_order.items.sku`."""
    if origin is None:
        return "a stated need"
    if origin.call is None:
        return "the user's words" if origin.kind == "user" else f"an answer of {origin.visit.agent}"
    paths = fields.holding(needle) if fields else []
    return join_path((origin.call.call, *(paths[0] if paths else ())))


def _walk(data: Any, path: Path, keys: Path) -> Iterator[tuple[Path, str, Path]]:
    if isinstance(data, dict) and data and len(path) < _MOST_LEVELS:
        has_ids = any(_is_id(key, item) for key, item in data.items())
        is_table = has_ids and len({type(item) for item in data.values()}) == 1
        for key, item in data.items():
            if (is_table and isinstance(item, dict)) or _is_id(key, item):
                yield from _walk(item, (*path, "*"), (*keys, key))
            else:
                yield from _walk(item, (*path, key), keys)
    elif isinstance(data, list) and data:
        for item in data:
            yield from _walk(item, path, keys)
    else:
        yield path, "" if data in (None, [], {}) else str(data), keys


def _is_id(key: str, item: Any) -> bool:
    """It has digits that are no mere suffix, as in address2 or sha256, or its record repeats it."""
    if isinstance(item, dict) and key in item.values():
        return True
    if " " in key and "@" not in key:
        # A label, such as "Address Line 1".
        return False
    is_suffix = re.fullmatch(r"[a-z]+(?:_[a-z]+)*(?:\d{1,3}|_\d)", key) or re.search(
        r"_\d+[a-z]+$", key
    )
    return "@" in key[1:] or (any(map(str.isdigit, key)) and not is_suffix)
