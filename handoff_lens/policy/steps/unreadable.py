"""Refuses a request in which a rule would have to cut what only the provider can read."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

from ...core.dialects import Json
from ...core.outputs import is_unreadable
from ..draft import Draft, DraftCall
from ..edits import with_results
from ..errors import PolicyError


@dataclass(frozen=True)
class RefuseUnreadable:
    """`keys` are those under `tools` that have `fields`, `without` or `clip`."""

    keys: Collection[str]

    def apply(self, draft: Draft) -> None:
        for item in draft.items if self.keys else ():
            if item.current and item.original.built_in:
                uses = {use.id: use for use in (*item.calls, *item.results)}
                with_results(item.current, partial(self._checked, uses))

    def _checked(self, uses: dict[str, DraftCall], call_id: str, result: Json) -> Json:
        if call_id in uses and uses[call_id].key in self.keys and is_unreadable(result):
            tool = uses[call_id].tool
            raise PolicyError(
                f"The result of {tool} is encrypted or of an unknown form, so it cannot be cut. "
                f"Give {tool} the rule keep or drop."
            )
        return result
