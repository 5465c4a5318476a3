"""The rule `turns`."""

from dataclasses import dataclass

from ..draft import Draft


@dataclass(frozen=True)
class KeepTurns:
    """Removes all before the user's last `count` turns, except instructions."""

    count: int | None

    def apply(self, draft: Draft) -> None:
        if self.count is None:
            return
        starts = [index for index, item in enumerate(draft.items) if item.original.starts_turn]
        if len(starts) <= self.count:
            return
        for item in draft.items[: starts[-self.count]]:
            if not item.original.is_instructions:
                item.current = None
                for use in (*item.calls, *item.results):
                    use.is_dropped = True
