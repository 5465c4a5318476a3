"""Judges a mode against the model's disagreement with itself, one conversation at a time."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...analysis.column import State
from ...text.words import counted, percent
from ..noise import LEVEL
from ..totals import Rate

FEWEST_CONVERSATIONS = 10
# A mode that is this unlikely to be harmless does not fail, but does not pass either.
_DOUBTFUL = 0.1
_LOWEST_FLOOR = 0.5
_LARGEST_MISSED = 0.5


class Agreement(NamedTuple):
    """Whether the first mode's second answer, and the other mode's, did what its first one did."""

    conversation: Hashable
    again: bool
    other: bool


@dataclass(frozen=True)
class TrialEvidence:
    """`missed` is the largest share of conversations whose harm the sample could have missed."""

    state: State
    why: str
    conversations: int = 0
    missed: float = 1


def weigh(agreements: Sequence[Agreement], modes: int = 1) -> TrialEvidence:
    """`modes` is how many are tried at once. Each is another chance of a false alarm."""
    if not agreements:
        return TrialEvidence("unchecked", "No request was answered in both modes.")
    # One cause may change every request of a conversation, so they count together.
    losses: Counter[Hashable] = Counter()
    for each in agreements:
        losses[each.conversation] += each.again - each.other
    count, chance = len(losses), _chance(losses.values())
    worse = Rate(sum(loss > 0 for loss in losses.values()), count)
    better = Rate(sum(loss < 0 for loss in losses.values()), count)
    floor = sum(each.again for each in agreements) / len(agreements)
    # Where the model disagrees with itself, a harm does not show.
    missed = min(1, _upper_bound(worse, better) / floor) if floor else 1
    tally = (
        f"It did worse than the first mode's second answer in {worse.count:,} of "
        f"{counted(count, 'conversation')}, and better in {better.count:,}"
    )
    state: State = "unchecked"
    if chance <= LEVEL / modes:
        state, why = "failed", f"{tally}, which chance does not explain."
    elif count < FEWEST_CONVERSATIONS:
        why = f"A pass takes {FEWEST_CONVERSATIONS} conversations, and the sample has {count}."
    elif floor < _LOWEST_FLOOR or missed > _LARGEST_MISSED:
        why = f"{tally}. The model repeats its step in {percent(floor)}: too few to tell."
    elif chance <= _DOUBTFUL or (worse.count > 1 and not better.count):
        why = f"{tally}. A larger sample could tell whether that is chance."
    else:
        state, why = "passed", f"{tally}."
    return TrialEvidence(state, why, count, missed)


def _chance(losses: Iterable[int]) -> float:
    """How often the sum is this large if each conversation's loss could as well be a gain.

    That holds for a harmless change, whose answer is just a third draw from the same model.
    """
    sums, seen = {0: 1.0}, 0
    for loss in filter(None, losses):
        spread: dict[int, float] = defaultdict(float)
        for total, chance in sums.items():
            spread[total + loss] += chance / 2
            spread[total - loss] += chance / 2
        sums, seen = spread, seen + loss
    return sum(chance for total, chance in sums.items() if total >= seen)


def _upper_bound(worse: Rate, better: Rate) -> float:
    """The top of Newcombe's 95% interval for the difference. A lucky gain does not lower it."""
    spread = math.hypot(worse.interval[1] - worse.share, better.share - better.interval[0])
    return max(0, worse.share - better.share) + spread
