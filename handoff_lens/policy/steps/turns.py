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
                item.current, draft.is_shortened = None, True
                for use in (*item.calls, *item.results):
                    use.is_dropped = True

    def start(self, draft: Draft) -> int:
        """Where the first turn that stays begins.

        A turn also stays while a later one holds its approval's answer or the call that it allowed.
        """
        if self.count is None or len(draft.turn_starts) <= self.count:
            return 0
        for start in reversed(draft.turn_starts[1 : len(draft.turn_starts) - self.count + 1]):
            later = [item for item in draft.items[start:] if item.original.built_in]
            needed = {use.rests_on or use for item in later for use in (*item.calls, *item.results)}
            if all(needed.isdisjoint(item.calls) for item in draft.items[:start]):
                return start
        return 0
