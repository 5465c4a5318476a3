"""The tool rule `drop`."""

from collections.abc import Collection
from dataclasses import dataclass

from ..draft import Draft


@dataclass(frozen=True)
class DropTools:
    """Marks the calls and results of some tools to go."""

    keys: Collection[str]

    def apply(self, draft: Draft) -> None:
        for item in draft.items:
            for use in (*item.calls, *item.results):
                if use.key in self.keys:
                    use.is_dropped = True
