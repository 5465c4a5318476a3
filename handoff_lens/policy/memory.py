"""The values that each conversation has hidden so far. They are bounded, and never on disk."""

import threading
from collections import OrderedDict
from dataclasses import dataclass, field

from ..core.callers import Labels
from .labels import Labelled

# In characters. Each entry is charged for the objects that hold it, too.
MOST_IN_ALL, MOST_IN_ONE, _ENTRY = 64_000_000, 4_000_000, 250

FieldValue = tuple[str, str]
"""A value, and the `field` of the rule that met it."""


@dataclass(repr=False)
class Values:
    """What `field` rules have met, and what each label stands for. The oldest come first."""

    met: dict[FieldValue, None] = field(default_factory=dict)
    labels: dict[str, Labelled] = field(default_factory=dict)

    def add(self, other: "Values") -> None:
        self.met |= other.met
        self.labels |= other.labels

    def size(self) -> int:
        texts = [*(value for value, _ in self.met), *(each.value for each in self.labels.values())]
        return sum(map(len, texts)) + _ENTRY * len(texts)

    def forget_older_half(self) -> None:
        self.met = dict.fromkeys(list(self.met)[(len(self.met) + 1) // 2 :])
        self.labels = dict(list(self.labels.items())[(len(self.labels) + 1) // 2 :])


class Memory:
    """Each conversation's values. When it is full, the one that has been idle longest goes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: OrderedDict[tuple[str, str], tuple[Values, int]] = OrderedDict()
        self._size = 0

    def recall(self, caller: Labels) -> Values:
        """A copy of what is known in the caller's conversation."""
        recalled, place = Values(), _place_of(caller)
        with self._lock:
            if place and place in self._kept:
                self._kept.move_to_end(place)
                recalled.add(self._kept[place][0])
        return recalled

    def keep(self, caller: Labels, values: Values) -> None:
        place = _place_of(caller)
        if place is None or not (values.met or values.labels):
            return
        with self._lock:
            kept, size = self._kept.pop(place, (Values(), 0))
            self._size -= size
            kept.add(values)
            while (size := kept.size()) > MOST_IN_ONE:
                kept.forget_older_half()
            self._kept[place] = kept, size
            self._size += size
            while self._size > MOST_IN_ALL:
                self._size -= self._kept.popitem(last=False)[1][1]


def _place_of(caller: Labels) -> tuple[str, str] | None:
    """Without a conversation, only the calls of one run are known to belong together."""
    return next(((key, caller[key]) for key in ("conversation", "run") if caller.get(key)), None)
