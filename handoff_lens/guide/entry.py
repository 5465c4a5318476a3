"""What the guide says of one mode. In its sentences, backticks mark code."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..replay.modes import Mode

Kind = Literal["user", "answers", "parent-tools", "sub-tools", "routing", "query"]
Form = Literal["messages", "transcript", "window"]

_SNIPPETS = Path(__file__).with_name("snippets")


@dataclass(frozen=True)
class Entry:
    """`goes_in` is what reaches the sub-agent, and `form` is how its history is written.

    `comes_back` is what the parent gains from the sub-agent's work. In a handoff mode it gains
    that only if the sub-agent hands back.
    """

    mode: Mode
    goes_in: tuple[Kind, ...]
    comes_back: tuple[Kind, ...]
    choose_when: str
    traps: tuple[str, ...]
    form: Form = "messages"

    @property
    def always_returns(self) -> bool:
        return self.mode.shape != "handoff"

    @property
    def snippet(self) -> str:
        """Read and never imported, so that showing it loads no framework."""
        folder, _, name = self.mode.id.partition("-")
        path = _SNIPPETS / folder / f"{name.replace('-', '_')}.py"
        # The dot lets mypy find the types. A user's own module is not beside ours.
        return path.read_text(encoding="utf-8").replace("from .your_app", "from your_app").strip()
