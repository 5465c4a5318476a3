"""The one rule that picks the best mode, for a conversation and for a set of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from ..modes import Mode

WORTH_REWIRING = 0.05
"""The share of a recorded app's cost that another wiring must save."""

Key = TypeVar("Key")


@dataclass(frozen=True)
class Candidate:
    """A mode that works. `expense` is its estimated cost or, without a price, its tokens."""

    mode: Mode
    expense: float
    facts_checked: bool


def best_of(candidates: Mapping[Key, Candidate]) -> Key | None:
    """The key of the cheapest, unless the app's own wiring works and costs little more.

    In a tie the one without a policy wins, since it takes less to set up, and then the first.
    """
    by_cost = sorted(
        candidates.items(), key=lambda item: (item[1].expense, bool(item[1].mode.policy))
    )
    own = [(key, each) for key, each in by_cost if each.mode.is_recorded]
    if not own:
        return by_cost[0][0] if by_cost else None
    kept, today = own[0]
    for key, each in by_cost:
        saving = 1 - each.expense / today.expense if today.expense else 0
        if each.facts_checked and saving >= WORTH_REWIRING:
            return key
    return kept
