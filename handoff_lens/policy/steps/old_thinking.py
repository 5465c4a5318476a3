"""Removes the thinking of earlier turns once `turns` or `answers` has cut the history."""

from ..draft import Draft
from ..reasoning import without_thinking


class DropOldThinking:
    """Newer Claude models refuse thinking if anything before it has changed since it was written.

    These two rules cut at another place in each turn. No model needs an earlier turn's thinking.
    """

    def apply(self, draft: Draft) -> None:
        earlier = draft.items[: max(draft.turn_starts, default=0)]
        if draft.is_shortened:
            for item in earlier:
                if item.current and item.original.role == "assistant" and "role" in item.current:
                    item.current = without_thinking(item.current)
