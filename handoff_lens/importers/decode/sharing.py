"""One object for each distinct message and text of a file."""

from hashlib import sha256
from typing import Any

from .values import check_nesting, sendable, unpack

_HISTORIES = {"messages", "input"}
_REPEATED = {
    *("tools", "functions", "system", "instructions", "response_format", "text", "reasoning"),
    *("message", "usage", "metadata"),
}
_BODIES = {"request", "response", "body"}


class Sharer:
    """Keeps what records repeat only once, since every request of a log repeats the history.

    What it gives back must never be changed in place.
    """

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}
        self._values: dict[bytes, Any] = {}

    def share(self, record: Any) -> Any:
        """An equal record, made of the objects that earlier ones are made of."""
        record = _with_bodies_parsed(record)
        check_nesting(record)
        return self._copy(record)

    def _copy(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, list):
            return [self._copy(item) for item in value]
        if isinstance(value, dict):
            return {self._text(key): self._field(key, item) for key, item in value.items()}
        return value

    def _field(self, key: str, value: Any) -> Any:
        if key in _HISTORIES and isinstance(value, list):
            return [self._once(item) for item in value]
        if key in _REPEATED and isinstance(value, dict | list):
            return self._once(value)
        return self._copy(value)

    def _text(self, text: str) -> str:
        if text not in self._texts:
            self._texts[text] = sendable(text)
        return self._texts[text]

    def _once(self, value: Any) -> Any:
        # A digest, since the text itself would take as much memory again as the value.
        key = sha256(repr(value).encode()).digest()
        if key not in self._values:
            self._values[key] = self._copy(value)
        return self._values[key]


def _with_bodies_parsed(record: Any) -> Any:
    """Proxies keep a body as text, in which nothing could be shared."""
    if not isinstance(record, dict) or "request" not in record:
        return record
    parsed = {key: unpack(value) if key in _BODIES else value for key, value in record.items()}
    for key in _BODIES.intersection(parsed):
        if isinstance(parsed[key], dict) and isinstance(parsed[key].get("body"), str):
            parsed[key] = {**parsed[key], "body": unpack(parsed[key]["body"])}
    return parsed
