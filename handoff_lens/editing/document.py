"""A scenario whose parts have ids, so that an edit finds its part wherever that has moved.

A part is an agent, a turn or a step. The ids are no part of the scenario's file.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from ..core.dialects import Json
from ..core.errors import InputError, Place
from ..importers.native import validate
from ..scenario import Scenario

WHOLE = "whole"
"""The id of the scenario itself, which holds the title."""
_LISTS_OF_PARTS = ("agents", "turns", "steps", "together")
_TELLING_KEYS = ("name", "user", "say", "call", "args", "delegate")


class GoneError(InputError):
    """What an edit was meant for has been deleted since it was shown."""


@dataclass(frozen=True)
class Document:
    scenario: Scenario
    ids: Mapping[Place, str]

    @classmethod
    def of(cls, scenario: Scenario, ids: Sequence[str] | None = None) -> "Document":
        """`ids` are in the order of `Document.ids`. Without them, the same ones come each time."""
        places = [place for place, _ in _parts(scenario.model_dump())]
        ids = ids or ["-".join(map(str, place)) or WHOLE for place in places]
        return cls(scenario, dict(zip(places, ids, strict=True)))

    @classmethod
    def from_data(cls, data: Json) -> "Document":
        """Validate what `to_data` gave, once it is changed. A part without an id gets a new one."""
        ids = {place: part.pop("id", None) or uuid4().hex[:12] for place, part in _parts(data)}
        return cls(validate(data), ids)

    def to_data(self) -> Json:
        """The scenario as plain data that may be changed, with an `id` in each part."""
        data = self.scenario.model_dump()
        for place, part in _parts(data):
            part["id"] = self.ids[place]
        return data

    def has(self, part: str) -> bool:
        return part in self.ids.values()

    def place_of(self, part: str) -> Place:
        for place, each in self.ids.items():
            if each == part:
                return place
        raise GoneError("That part of the conversation is no longer there.")

    def replaced_by(self, scenario: Scenario) -> "Document":
        """Take a scenario that was written anew. A part keeps its id only if it is recognised."""
        data = scenario.model_dump()
        self._pass_ids(self.scenario.model_dump(), data, ())
        return Document.from_data(data)

    def _pass_ids(self, old: Json, new: Json, place: Place) -> None:
        for key in _LISTS_OF_PARTS:
            for before, after in _pairs(old.get(key, []), new.get(key, [])).items():
                self._pass_ids(old[key][before], new[key][after], (*place, key, before))
        new["id"] = self.ids[place]


def at(data: Json, place: Place) -> Any:
    found: Any = data
    for key in place:
        found = found[key]
    return found


def _parts(part: Json, place: Place = ()) -> Iterator[tuple[Place, Json]]:
    yield place, part
    for key in _LISTS_OF_PARTS:
        for index, inner in enumerate(part.get(key, [])):
            yield from _parts(inner, (*place, key, index))


def _pairs(old: list[Json], new: list[Json]) -> dict[int, int]:
    """For each old part that can be told among the new ones, its index there."""
    if old == new:
        return {index: index for index in range(len(old))}
    pairs: dict[int, int] = {}
    for describe in (repr, _outline):
        before, after = _unique(old, describe), _unique(new, describe)
        taken = set(pairs.values())
        for words, index in before.items():
            if words in after and after[words] not in taken:
                pairs.setdefault(index, after[words])
    return pairs


def _outline(part: Json) -> str:
    return repr([part.get(key) for key in _TELLING_KEYS])


def _unique(parts: list[Json], describe: Callable[[Json], str]) -> dict[str, int]:
    """The index of each part that no other one reads like."""
    described = [describe(part) for part in parts]
    counts = Counter(described)
    return {words: index for index, words in enumerate(described) if counts[words] == 1}
