"""The record that says all there is to say of a mode."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import InputError
from .advice import Advice
from .wiring import DEFAULT_WINDOW, FRAMEWORKS, Framework, Recorded, Window, Wiring


@dataclass(frozen=True, kw_only=True)
class Mode:
    """One way to pass history. `gets` says what the sub-agent receives, in a few words."""

    id: str
    title: str
    built_with: str
    gets: str
    wiring: Wiring
    color: str
    snippet_file: str = ""
    advice: Advice = field(default=Advice(), repr=False)

    @property
    def framework(self) -> Framework | None:
        return self.wiring.framework

    @property
    def framework_name(self) -> str:
        return FRAMEWORKS[self.framework] if self.framework else "Your app"

    @property
    def is_recorded(self) -> bool:
        return isinstance(self.wiring, Recorded)

    @property
    def budget(self) -> int | None:
        return self.wiring.keep.budget if isinstance(self.wiring.keep, Window) else None

    @property
    def snippet(self) -> str:
        """The code that sets it up. Read and never imported, so that no framework loads."""
        code = (Path(__file__).with_name("snippets") / self.snippet_file).read_text("utf-8")
        code = code.replace(f"budget={DEFAULT_WINDOW}", f"budget={self.budget}")
        # The dot lets mypy find the types. A user's own module is not beside ours.
        return code.replace("from .your_app", "from your_app").strip()

    def with_budget(self, budget: int) -> "Mode":
        """The same mode with another window. A mode without one stays as it is."""
        if budget < 1:
            raise InputError(f"the window must be at least 1 token, not {budget}.")
        if self.budget is None:
            return self
        return replace(self, wiring=replace(self.wiring, keep=Window(budget)))
