"""Sets some conversations aside to test a fit on, and keeps near copies on one side."""

import random
import re
from collections import Counter
from collections.abc import Mapping

from ...scenario import Scenario

_UNSEEN_SHARE = 1 / 3
_ID = re.compile(r"\b(?=\w*\d)(?=\w*[^\W\d])\w{6,}|\d{7,}|\b\w+-\d{4,}|[\w.]{1,64}@[\w.]+")
# An id in a larger share of the conversations names a product or a place, and not a customer.
_RARE_SHARE = 0.1


def marks_of(scenario: Scenario) -> set[str]:
    """What near copies share: all that the user says, an id that the user gives, or their task."""
    words = " ".join(turn.words for turn in scenario.turns).lower()
    # The trials of a benchmark's task are titled alike, however differently they go.
    task = re.findall(r"^Task [^,:]+", scenario.title)
    return {
        *(f"={name}" for name in task),
        "=" + " ".join(re.findall(r"\w+", words))[:2000],
        *_ID.findall(words),
    }


def groups_of(marks: Mapping[int, set[str]]) -> list[list[int]]:
    counts = Counter(mark for each in marks.values() for mark in each)
    most = max(4, _RARE_SHARE * len(marks))
    leaders = {place: place for place in marks}
    first: dict[str, int] = {}

    def leader(place: int) -> int:
        while leaders[place] != place:
            leaders[place] = leaders[leaders[place]]
            place = leaders[place]
        return place

    for place in sorted(marks):
        for mark in marks[place]:
            if mark.startswith("=") or counts[mark] <= most:
                leaders[leader(place)] = leader(first.setdefault(mark, place))
    groups: dict[int, list[int]] = {}
    for place in sorted(marks):
        groups.setdefault(leader(place), []).append(place)
    return sorted(groups.values())


def set_aside(marks: Mapping[int, set[str]], seed: int) -> list[int]:
    """About a third of the places. None if there are too few groups to spare any."""
    groups, unseen = groups_of(marks), list[int]()
    random.Random(seed).shuffle(groups)
    for group in groups:
        if len(unseen) + len(group) <= _UNSEEN_SHARE * len(marks):
            unseen += group
    return unseen
