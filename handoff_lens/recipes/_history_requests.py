"""Holds a model call's input until its reply, since the hook that sees one is not given the other.

No hook says that a call failed, so a new request simply replaces the last. The SDK's current span,
which it keeps even with tracing off, then shows whether a reply belongs to the request in hand.
"""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from agents import RunContextWrapper, Span, TResponseInputItem, get_current_span


@dataclass(frozen=True)
class _Request:
    """`items` is None once the reply has come. `span` is None once runs were seen to overlap."""

    span: Span[Any] | None
    items: list[TResponseInputItem] | None


_latest: WeakKeyDictionary[RunContextWrapper[Any], _Request] = WeakKeyDictionary()


def remember_request(context: RunContextWrapper[Any], items: list[TResponseInputItem]) -> None:
    _latest[context] = _Request(get_current_span(), items)


def has_request(context: RunContextWrapper[Any]) -> bool:
    """False if this reply was dealt with, as when the user's hooks wrap an earlier recorder."""
    latest = _latest.get(context)
    return latest is not None and not (_is_ours(latest) and latest.items is None)


def take_request(context: RunContextWrapper[Any]) -> list[TResponseInputItem] | None:
    """The input that the current reply answers, or None if another run's has replaced it."""
    latest = _latest[context]
    if not _is_ours(latest):
        _latest[context] = _Request(None, None)
        return None
    _latest[context] = _Request(latest.span, None)
    return latest.items


def _is_ours(request: _Request) -> bool:
    return request.span is not None and request.span is get_current_span()
