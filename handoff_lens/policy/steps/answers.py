"""The rule `answers`."""

from dataclasses import dataclass
from typing import Literal

from ..draft import Draft

Answers = Literal["all", "last", "none"]


@dataclass(frozen=True)
class KeepAnswers:
    """Marks the assistants' words before the latest user message to go, or all but the last."""

    which: Answers

    def apply(self, draft: Draft) -> None:
        if self.which == "all":
            return
        starts = [index for index, item in enumerate(draft.items) if item.original.starts_turn]
        earlier = draft.items[: starts[-1]] if starts else []
        answers = [item for item in earlier if item.original.has_answer]
        for item in answers[:-1] if self.which == "last" else answers:
            item.loses_words = True
