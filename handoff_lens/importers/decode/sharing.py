"""One object for each distinct message and text of a file."""

import marshal
from hashlib import blake2b
from typing import Any

from ...core import limits
from ...core.errors import too_deep
from .values import sendable, unpack

_HISTORIES = {"messages", "input"}
_REPEATED = {
    *("tools", "functions", "system", "instructions", "response_format", "text", "reasoning"),
    *("message", "usage", "metadata"),
}
_BODIES = {"request", "response", "body"}
# Data that has ids for keys has no end of shapes.
_SHAPES = 500


class Sharer:
    """Every request repeats the history, so without sharing a log takes many times its size.

    What it gives back must never be changed in place.
    """

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}
        self._values: dict[bytes, Any] = {}
        self._blanks: dict[tuple[str, ...], dict[str, Any]] = {}

    def share(self, record: Any) -> Any:
        """An equal record, made of the objects that earlier ones are made of."""
        return self._copy(_with_bodies_parsed(record), 0)

    def _copy(self, value: Any, depth: int, is_inside: bool = False) -> Any:
        """`is_inside` says that the value is part of one that is kept once as a whole."""
        if isinstance(value, str):
            return self._text(value)
        if not isinstance(value, dict | list):
            return value
        if depth > limits.NESTING:
            raise too_deep()
        if isinstance(value, list):
            # A comprehension leaves spare room in its list, and a copy has none.
            return [self._copy(item, depth + 1, is_inside) for item in value].copy()
        copy = self._blank(tuple(value))
        for spelling, item in value.items():
            key = spelling if spelling in copy else self._text(spelling)
            if is_inside or not isinstance(item, dict | list):
                copy[key] = self._copy(item, depth + 1, is_inside)
            else:
                copy[key] = self._field(key, item, depth + 1)
        return copy

    def _field(self, key: str, value: Any, depth: int) -> Any:
        if key in _HISTORIES and isinstance(value, list):
            return [self._once(item, depth + 1) for item in value].copy()
        if key in _REPEATED or not value:
            return self._once(value, depth)
        return self._copy(value, depth)

    def _once(self, value: Any, depth: int) -> Any:
        # From version 3 on, marshal's bytes depend on reference counts.
        key = blake2b(marshal.dumps(value, 2), digest_size=15).digest()
        if key not in self._values:
            self._values[key] = self._copy(value, depth, is_inside=True)
        return self._values[key]

    def _blank(self, keys: tuple[str, ...]) -> dict[str, Any]:
        if keys not in self._blanks:
            blank = dict.fromkeys(map(self._text, keys))
            if len(self._blanks) >= _SHAPES:
                return blank
            self._blanks[keys] = with_shared_keys(blank)
        return self._blanks[keys].copy()

    def _text(self, text: str) -> str:
        if (known := self._texts.get(text)) is None:
            whole: str = sendable(text)
            known = self._texts.setdefault(whole, whole)
        return known


def with_shared_keys(fields: dict[str, Any]) -> dict[str, Any]:
    """An equal dict whose copies share one table of keys, and so take half the memory.

    Small dicts are most of a parsed log. CPython shares keys only among the `__dict__`s of one
    class (PEP 412), and gives up their spare room once the class has had 30 instances.
    """
    holder = type("Fields", (), {})
    for _ in range(30):
        shared: dict[str, Any] = vars(holder())
        for key, value in fields.items():
            shared[key] = value
    return shared


def _with_bodies_parsed(record: Any) -> Any:
    """Proxies keep a body as text, in which nothing could be shared."""
    if not isinstance(record, dict) or "request" not in record:
        return record
    parsed = {key: unpack(value) if key in _BODIES else value for key, value in record.items()}
    for key in _BODIES.intersection(parsed):
        if isinstance(parsed[key], dict) and isinstance(parsed[key].get("body"), str):
            parsed[key] = {**parsed[key], "body": unpack(parsed[key]["body"])}
    return parsed
