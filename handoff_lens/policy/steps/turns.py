"""The rule `turns`."""

from dataclasses import dataclass

from ..draft import Draft


@dataclass(frozen=True)
class KeepTurns:
    """Removes all before the user's last `count` turns, except instructions."""

    count: int | None

    def apply(self, draft: Draft) -> None:
        for item in draft.items[: self.start(draft)]:
            if not item.original.is_instructions:
                item.current = None
                for use in (*item.calls, *item.results):
                    use.is_dropped = True

    def start(self, draft: Draft) -> int:
        """Where the first turn that stays begins."""
        starts = draft.turn_starts() if self.count else []
        return starts[-self.count] if self.count and len(starts) > self.count else 0
