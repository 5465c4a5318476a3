"""Functions to use in your own agents. Each loads only its own framework, on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._query_supervisor import create_query_supervisor
    from .history import history_tool
    from .query import create_query_handoff_tool
    from .recorder import record, recording_as

__all__ = [
    "create_query_handoff_tool",
    "create_query_supervisor",
    "history_tool",
    "record",
    "recording_as",
]

_MODULES = {
    "create_query_handoff_tool": "query",
    "create_query_supervisor": "_query_supervisor",
    "history_tool": "history",
    "record": "recorder",
    "recording_as": "recorder",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
