"""The formats of other tools, one module each.

A module has `NAMES`, and a `find(data)` that lists the conversations in parsed data without
reading them, or nothing if the data is not its own. Chats and printed messages take text in
place of data, and `sqlite_session` takes a database.
"""

from typing import Any

from ..log import Found
from . import (
    call_log,
    langfuse,
    langsmith,
    message_list,
    otel,
    plain_chat,
    pretty_print,
    run_state,
    sdk_trace,
    sqlite_session,
    tau_bench,
)

# Message lists come last, because most other formats hold some.
_MODULES = (tau_bench, langsmith, langfuse, sdk_trace, otel, call_log, run_state, message_list)
_TEXT_MODULES = (pretty_print, plain_chat)
NAMES: tuple[str, ...] = tuple(
    name
    for module in (*reversed(_MODULES), sqlite_session, *_TEXT_MODULES)
    for name in module.NAMES
)


def find(data: Any) -> list[Found]:
    return next(filter(None, (module.find(data) for module in _MODULES)), [])


def find_in_text(text: str) -> list[Found]:
    return next(filter(None, (module.find(text) for module in _TEXT_MODULES)), [])
