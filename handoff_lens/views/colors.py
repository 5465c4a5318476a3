"""One colour for each source and each mode, readable on light and on dark."""

from zlib import crc32

from ..analysis.alignment import Source
from ..replay.modes import Mode

SOURCE_COLORS: dict[Source, str] = {
    "instructions": "#7d8799",
    "schemas": "#b4bcc9",
    "user": "#2f72e4",
    "tools": "#d48512",
    "answers": "#179c77",
    "routing": "#ab9be0",
    "query": "#b53bc9",
}

_MODE_COLORS = {
    "sdk-handoff": "#3b6fb6",
    "sdk-handoff-nested": "#8fb4e3",
    "sdk-handoff-no-tools": "#2a9d8f",
    "sdk-handoff-query": "#86cfc0",
    "sdk-handoff-window": "#20b8d8",
    "sdk-tool": "#e0a030",
    "sdk-tool-history": "#d1605e",
    "graph-supervisor": "#5a9e3f",
    "graph-supervisor-full": "#a3c95a",
    "graph-supervisor-quiet": "#9c7a52",
    "graph-supervisor-query": "#8e63b8",
    "graph-supervisor-window": "#8a8a1f",
    "graph-swarm": "#e58fb5",
    "graph-tool": "#ef7f3c",
    "graph-tool-history": "#b0437f",
}
_OWN_COLORS = ["#64748b", "#b08968", "#5f7f7a", "#8b7f9e", "#a8a29e"]


def mode_color(mode: Mode) -> str:
    """A user's own mode gets a muted colour, chosen by its id so that it never changes."""
    return _MODE_COLORS.get(mode.id) or _OWN_COLORS[crc32(mode.id.encode()) % len(_OWN_COLORS)]
