"""The rule `answers`."""

from dataclasses import dataclass
from typing import Literal

from ...core.dialects import pick
from ..draft import Draft

Answers = Literal["all", "last", "none"]


@dataclass(frozen=True)
class KeepAnswers:
    """Marks the assistants' words before the latest user message to go, or all but the last."""

    which: Answers

    def apply(self, draft: Draft) -> None:
        if self.which == "all":
            return
        starts = draft.turn_starts
        earlier = draft.items[: starts[-1]] if starts else []
        answers = [item for item in earlier if item.original.has_answer and not item.loses_words]
        for item in answers[:-1] if self.which == "last" else answers:
            item.loses_words = draft.is_shortened = True


class DropBlanks:
    """Marks an assistant's empty message to go, which Claude refuses unless it is the last."""

    def apply(self, draft: Draft) -> None:
        for item in draft.items[:-1]:
            message = item.original
            if message.role != "assistant" or item.calls or item.line is not None:
                continue
            is_blank = all(p.kind == "text" and not p.text.strip() for p in message.parts)
            item.loses_words |= is_blank and not pick(message.raw, "refusal", "audio")
