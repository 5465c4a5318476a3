"""YAML's values as a flat stream, which is measured before anything is built of it."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from . import limits
from .errors import InputError, too_deep

_FAST_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_HALF_EMOJI = re.compile(r"\\u[dD][89a-fA-F]")


def loader_for(text: str) -> Any:
    """The fast loader refuses the pair of escapes by which JSON writes an emoji."""
    return yaml.SafeLoader if _HALF_EMOJI.search(text) else _FAST_LOADER


def expanded_events(text: str) -> Iterator[Any]:
    """The scalars, and the starts and ends of collections. An alias gives its anchor's again."""
    size = depth = 0
    anchors = _Anchors()
    for parsed in yaml.parse(text, Loader=loader_for(text)):
        is_alias = isinstance(parsed, yaml.AliasEvent)
        for event in anchors.events_of(parsed) if is_alias else [parsed]:
            if isinstance(event, yaml.ScalarEvent):
                # Long texts weigh more, or an alias could repeat a megabyte for a word's price.
                size += 1 + len(event.value) // 100
            elif isinstance(event, yaml.CollectionStartEvent):
                size, depth = size + 1, depth + 1
            elif isinstance(event, yaml.CollectionEndEvent):
                depth -= 1
            else:
                continue
            if depth > limits.NESTING:
                raise too_deep()
            if size > limits.YAML_VALUES:
                raise _too_many()
            name = None if is_alias else getattr(event, "anchor", None)
            if name or anchors.opened:
                anchors.keep(event, name, depth)
            yield event


class _Anchors:
    """The events of each value that has an anchor."""

    def __init__(self) -> None:
        self.opened: list[tuple[str, int, int]] = []
        """The name, the first event's place and the depth of each that has not ended yet."""
        self._kept: list[Any] = []
        self._places: dict[str, slice] = {}

    def keep(self, event: Any, name: str | None, depth: int) -> None:
        """`depth` is that after the event."""
        if name:
            outside = depth - isinstance(event, yaml.CollectionStartEvent)
            self.opened.append((name, len(self._kept), outside))
        self._kept.append(event)
        if depth == self.opened[-1][2]:
            name, start, _ = self.opened.pop()
            self._places[name] = slice(start, len(self._kept))

    def events_of(self, alias: Any) -> list[Any]:
        if any(name == alias.anchor for name, _, _ in self.opened):
            # A value that holds itself has no end.
            raise _too_many()
        if alias.anchor not in self._places:
            problem = "found undefined alias"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=alias.start_mark)
        return self._kept[self._places[alias.anchor]]


def _too_many() -> InputError:
    return InputError(
        f"with its aliases expanded, the YAML is over the limit of {limits.YAML_VALUES:,} "
        "values. Save it as JSON, or split it."
    )
