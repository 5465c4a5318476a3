"""How to choose a mode and set it up. The Modes page and docs/modes.md are drawn from this."""

from ..replay.modes import Framework
from .entries import ENTRIES
from .entry import Entry, Form, Kind

__all__ = ["FORMS", "GUIDE", "HANDING_BACK", "KINDS", "RUNNING", "Entry", "Kind", "entries_of"]

GUIDE = {entry.mode.id: entry for entry in ENTRIES}

# A name, and what it means.
KINDS: dict[Kind, tuple[str, str]] = {
    "user": ("User", "the user's words"),
    "answers": ("Answers", "agents' words"),
    "parent-tools": ("Parent tools", "the parent's calls and results"),
    "sub-tools": ("Sub-agent tools", "sub-agents' calls and results"),
    "routing": ("Routing", "calls that pass control"),
    "query": ("Query", "the parent's brief"),
}
FORMS: dict[Form, str] = {
    "messages": "",
    "transcript": "as a transcript",
    "window": "only the newest",
}
HANDING_BACK = "only if it hands back"

_YOURS = "`your_app` stands for your own model and tools."
RUNNING: dict[Framework, str] = {
    "sdk": f"{_YOURS} Run a turn with `await Runner.run(triage, text, session=session)`.",
    "graph": f"{_YOURS} Run a turn with "
    '`app.invoke({"messages": [text]}, {"configurable": {"thread_id": "1"}})`.',
}


def entries_of(framework: Framework) -> list[Entry]:
    return [entry for entry in ENTRIES if entry.mode.framework == framework]
