"""The formats of other tools, one module each.

A module has `NAMES`, and a `find(data)` that lists the conversations in parsed data without
reading them, or nothing if the data is not its own.
"""

from typing import Any

from ..log import Found
from . import call_log, langfuse, langsmith, message_list, otel, run_state, sdk_trace, tau_bench

# Message lists come last, because most other formats hold some.
_MODULES = (tau_bench, langsmith, langfuse, sdk_trace, otel, call_log, run_state, message_list)
NAMES: tuple[str, ...] = tuple(name for module in reversed(_MODULES) for name in module.NAMES)


def find(data: Any) -> list[Found]:
    return next(filter(None, (module.find(data) for module in _MODULES)), [])
