"""One colour for each source, readable on light and on dark."""

from ..analysis.alignment import Source

SOURCE_COLORS: dict[Source, str] = {
    "instructions": "#7d8799",
    "schemas": "#b4bcc9",
    "user": "#2f72e4",
    "tools": "#d48512",
    "answers": "#179c77",
    "routing": "#ab9be0",
    "query": "#b53bc9",
}
