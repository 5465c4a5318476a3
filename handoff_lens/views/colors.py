"""One colour for each source and each mode, readable on light and on dark."""

from ..analysis.alignment import Source
from ..replay.modes import MODES, Mode

SOURCE_COLORS: dict[Source, str] = {
    "instructions": "#7d8799",
    "schemas": "#b4bcc9",
    "user": "#2f72e4",
    "tools": "#d48512",
    "answers": "#179c77",
    "routing": "#ab9be0",
    "query": "#b53bc9",
}

_MODE_COLORS = dict(
    zip(
        MODES,
        [
            *("#3b6fb6", "#8fb4e3", "#2a9d8f", "#86cfc0", "#e0a030", "#d1605e"),
            *("#5a9e3f", "#a3c95a", "#9c7a52", "#8e63b8", "#e58fb5", "#ef7f3c", "#b0437f"),
        ],
        strict=True,
    )
)


def mode_color(mode: Mode) -> str:
    return _MODE_COLORS[mode.id]
