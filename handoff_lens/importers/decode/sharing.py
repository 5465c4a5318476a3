"""One object for each distinct message and text of a file."""

import marshal
from hashlib import blake2b
from typing import Any

from ... import limits
from .values import sendable, too_deep, unpack

_HISTORIES = {"messages", "input"}
_REPEATED = {
    *("tools", "functions", "system", "instructions", "response_format", "text", "reasoning"),
    *("message", "usage", "metadata"),
}
_BODIES = {"request", "response", "body"}


class Sharer:
    """Every request repeats the history, so without sharing a log takes many times its size.

    What it gives back must never be changed in place.
    """

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}
        self._values: dict[bytes, Any] = {}

    def share(self, record: Any) -> Any:
        """An equal record, made of the objects that earlier ones are made of."""
        return self._walk(_with_bodies_parsed(record), 0)

    def _walk(self, value: Any, depth: int) -> Any:
        if depth > limits.NESTING:
            raise too_deep()
        if isinstance(value, dict):
            return {self._text(k): self._field(k, item, depth + 1) for k, item in value.items()}
        if isinstance(value, list):
            return [self._walk(item, depth + 1) for item in value]
        return self._text(value) if isinstance(value, str) else value

    def _field(self, key: str, value: Any, depth: int) -> Any:
        if not isinstance(value, dict | list):
            return self._text(value) if isinstance(value, str) else value
        if key in _HISTORIES and isinstance(value, list):
            return [self._once(item, depth + 1) for item in value]
        if key in _REPEATED or not value:
            return self._once(value, depth)
        return self._walk(value, depth)

    def _once(self, value: Any, depth: int) -> Any:
        # From version 3 on, marshal's bytes depend on reference counts.
        key = blake2b(marshal.dumps(value, 2), digest_size=15).digest()
        if key not in self._values:
            self._values[key] = self._copy(value, depth)
        return self._values[key]

    def _copy(self, value: Any, depth: int) -> Any:
        if depth > limits.NESTING:
            raise too_deep()
        if isinstance(value, dict):
            return {self._text(k): self._copy(item, depth + 1) for k, item in value.items()}
        if isinstance(value, list):
            return [self._copy(item, depth + 1) for item in value]
        return self._text(value) if isinstance(value, str) else value

    def _text(self, text: str) -> str:
        if (known := self._texts.get(text)) is None:
            whole: str = sendable(text)
            known = self._texts.setdefault(whole, whole)
        return known


def _with_bodies_parsed(record: Any) -> Any:
    """Proxies keep a body as text, in which nothing could be shared."""
    if not isinstance(record, dict) or "request" not in record:
        return record
    parsed = {key: unpack(value) if key in _BODIES else value for key, value in record.items()}
    for key in _BODIES.intersection(parsed):
        if isinstance(parsed[key], dict) and isinstance(parsed[key].get("body"), str):
            parsed[key] = {**parsed[key], "body": unpack(parsed[key]["body"])}
    return parsed
