"""The one rule that picks the best mode, for a conversation and for a set of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from ..modes import Mode
from .left_out import LeftOut

WORTH_REWIRING = 0.05
"""The share of a recorded app's cost that another wiring must save."""

Key = TypeVar("Key")


@dataclass(frozen=True)
class Candidate:
    """A mode that works. `expense` is its estimated bill or, without a price, its tokens."""

    mode: Mode
    expense: float
    facts_checked: bool
    left_out: LeftOut


@dataclass(frozen=True)
class Trials:
    """The ids of the modes that were tried on a real model, by how that went."""

    passed: frozenset[str] = frozenset()
    failed: frozenset[str] = frozenset()


NO_TRIALS = Trials()


@dataclass(frozen=True)
class Pick(Generic[Key]):
    """`to_try` has the modes that cost less than `best` and have not earned it, cheapest first."""

    best: Key | None
    to_try: tuple[Key, ...]


def choose(candidates: Mapping[Key, Candidate], trials: Trials = NO_TRIALS) -> Pick[Key]:
    """Recommend only a mode that has earned it, and never one that has failed a trial.

    A mode earns it if it leaves nothing out but secrets, or every agent that loses more has its
    needs stated, or it has passed a trial.
    """
    allowed = {key: each for key, each in candidates.items() if each.mode.id not in trials.failed}
    earned = {
        key: each
        for key, each in allowed.items()
        if not each.left_out.unstated or each.mode.id in trials.passed
    }
    best = _best_of(earned)
    others = [key for key in allowed if key not in earned]
    if best is not None:
        others = [key for key in others if _is_worth_it(allowed[key], earned[best])]
    return Pick(best, tuple(sorted(others, key=lambda key: allowed[key].expense)))


def try_first(title: str, left_out: LeftOut, *, is_cheaper: bool) -> str:
    """What to say of a mode that has not earned a recommendation."""
    claim = "is cheaper" if is_cheaper else "may work"
    return f"{title} {claim}, but try it first: it leaves out {left_out.words}."


def _is_worth_it(other: Candidate, best: Candidate) -> bool:
    if best.mode.is_recorded and not other.mode.is_recorded:
        return _saving(other, best) >= WORTH_REWIRING
    return other.expense < best.expense


def _saving(other: Candidate, today: Candidate) -> float:
    return 1 - other.expense / today.expense if today.expense else 0


def _best_of(candidates: Mapping[Key, Candidate]) -> Key | None:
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
        if each.facts_checked and _saving(each, today) >= WORTH_REWIRING:
            return key
    return kept
