"""The table of modes. It loads no framework, so that listing modes is instant."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

from ..errors import InputError, unknown

Framework = Literal["sdk", "graph"]
DEFAULT_WINDOW = 500
FRAMEWORKS: dict[Framework, str] = {"sdk": "Agents SDK", "graph": "LangGraph"}


@dataclass(frozen=True)
class Mode:
    """One way to pass history.

    `builder` names a function in the framework's module. `shape` says how control moves: a
    `handoff` stays with the sub-agent, while a `supervisor` and a `tool` always get it back.
    `query_argument` is the argument that carries the query, where the mode passes one. A window
    has a `budget` of tokens, and a user's own mode has their `function`.
    """

    id: str
    title: str
    built_with: str
    gets: str
    builder: str
    shape: Literal["handoff", "supervisor", "tool"]
    query_argument: str | None = None
    budget: int | None = None
    function: Callable[[Any], Any] | None = None

    @property
    def framework(self) -> Framework:
        return "sdk" if self.id.startswith("sdk-") else "graph"

    @property
    def framework_name(self) -> str:
        return "Your app" if self is RECORDED else FRAMEWORKS[self.framework]


_TABLE = [
    Mode("sdk-handoff", "Full handoff", "handoff()", "everything", "full_handoff", "handoff"),
    Mode(
        "sdk-handoff-nested",
        "Nested handoff",
        "nest_handoff_history=True",
        "a transcript of everything",
        "nested_handoff",
        "handoff",
    ),
    Mode(
        "sdk-handoff-no-tools",
        "Handoff without tools",
        "remove_all_tools",
        "user and assistant text",
        "handoff_without_tools",
        "handoff",
    ),
    Mode(
        "sdk-handoff-query",
        "Query-only handoff",
        "input_type + input_filter",
        "only the query",
        "query_handoff",
        "handoff",
        "query",
    ),
    Mode(
        "sdk-handoff-window",
        "Windowed handoff",
        "input_filter",
        "the newest messages that fit a budget",
        "window",
        "handoff",
        budget=DEFAULT_WINDOW,
    ),
    Mode("sdk-tool", "Agent as tool", "as_tool()", "only the query", "plain_tool", "tool", "input"),
    Mode(
        "sdk-tool-history",
        "Tool with history",
        "history_tool()",
        "a transcript, then the query",
        "tool_with_history",
        "tool",
        "input",
    ),
    Mode(
        "graph-supervisor",
        "Supervisor",
        "create_supervisor()",
        "all but workers' tool traffic",
        "supervisor",
        "supervisor",
    ),
    Mode(
        "graph-supervisor-full",
        "Full-history supervisor",
        'output_mode="full_history"',
        "everything",
        "full_supervisor",
        "supervisor",
    ),
    Mode(
        "graph-supervisor-quiet",
        "Quiet supervisor",
        "add_handoff_messages=False",
        "all but routing and workers' tool traffic",
        "quiet_supervisor",
        "supervisor",
    ),
    Mode(
        "graph-supervisor-query",
        "Query-only supervisor",
        "create_query_handoff_tool()",
        "only the query",
        "query_supervisor",
        "supervisor",
        "query",
    ),
    Mode(
        "graph-supervisor-window",
        "Windowed supervisor",
        "a filter before each worker",
        "the newest messages that fit a budget",
        "window",
        "supervisor",
        budget=DEFAULT_WINDOW,
    ),
    Mode("graph-swarm", "Swarm", "create_swarm()", "everything", "swarm", "handoff"),
    Mode(
        "graph-tool",
        "Isolated sub-agent",
        "create_agent() as a tool",
        "only the query",
        "isolated_tool",
        "tool",
        "query",
    ),
    Mode(
        "graph-tool-history",
        "Forked sub-agent",
        "create_agent() as a tool, forked",
        "the parent's messages, then the query",
        "forked_tool",
        "tool",
        "query",
    ),
]

MODES = {mode.id: mode for mode in _TABLE}
# Not replayed: its run is read from a log.
RECORDED = Mode("as-recorded", "As recorded", "from the log", "what was really sent", "", "handoff")
DEFAULT_MODES = ("sdk-handoff", "sdk-tool", "sdk-tool-history", "graph-supervisor-query")


def pick_modes(names: str | Iterable[str | Mode], window: int = DEFAULT_WINDOW) -> list[Mode]:
    """Modes from ids, a comma-separated list of them, or "all". Repeats count once."""
    if isinstance(names, str):
        names = [name.strip() for name in names.split(",") if name.strip()]
    picked = list(dict.fromkeys(mode for name in names for mode in _named(name)))
    if not picked:
        raise InputError("name at least one mode.")
    if window < 1:
        raise InputError(f"the window must be at least 1 token, not {window}.")
    return [replace(mode, budget=window) if mode.budget else mode for mode in picked]


def _named(name: str | Mode) -> list[Mode]:
    if isinstance(name, Mode):
        return [name]
    if name == "all":
        return list(MODES.values())
    if name == RECORDED.id:
        return [RECORDED]
    if name not in MODES:
        raise InputError(unknown("mode", name, MODES))
    return [MODES[name]]
