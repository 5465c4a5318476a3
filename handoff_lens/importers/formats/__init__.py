"""The formats of other tools, one module each.

A module has `NAMES`, and a `find(data)` that lists the conversations in parsed data without
reading them, or nothing if the data is not its own. Chats and printed messages take text in
place of data, and `sqlite_session` takes a database.
"""

import re
from typing import Any

from ..decode.stream import Progress
from ..decode.values import as_dict, as_list, dig
from ..log import Found
from ..messages import messages_of
from . import (
    call_log,
    claude_code,
    gemini,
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
_MODULES = (
    *(claude_code, tau_bench, langsmith, langfuse, sdk_trace, otel),
    *(call_log, run_state, gemini, message_list),
)
# Text that is copied from a terminal may keep its colour codes.
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_FIRST_RECORDS = 100
_TEXT_MODULES = (pretty_print, plain_chat)
NAMES: tuple[str, ...] = tuple(
    name
    for module in (*reversed(_MODULES), sqlite_session, *_TEXT_MODULES)
    for name in module.NAMES
)


def find(data: Any, progress: Progress | None = None) -> list[Found]:
    """The conversations in parsed data. Only a long call log takes long, and reports `progress`."""
    if _is_long_call_log(data):
        return call_log.find(data, progress)
    return next(filter(None, (module.find(data) for module in _MODULES)), [])


def find_in_text(text: str) -> list[Found]:
    plain = _COLOUR.sub("", text)
    return next(filter(None, (module.find(plain) for module in _TEXT_MODULES)), [])


def _is_long_call_log(data: Any) -> bool:
    """Whether the call log's reader is sure to take it, so that no other need look through it."""
    if len(as_list(data)) <= _FIRST_RECORDS:
        return False
    requests = (dig(record, "request") for record in as_list(data)[:_FIRST_RECORDS])
    return any(messages_of(as_dict(dig(request, "body") or request)) for request in requests)
