"""The tool rules `fields` and `without`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...core.fields import Path, is_structured, only, read_data, split_path, write_data
from ..draft import Draft, DraftCall
from ..secrets import CLIPPED, DROPPED

_FENCED = re.compile(r"\s*```\w*\s(.*)```\s*", re.DOTALL)
_HOLDS_DATA = re.compile(r"""\{\s*\\*["'][^"'\n]{1,100}["']\s*:|\|\s*:?-{3}""")


@dataclass(frozen=True)
class KeepFields:
    """Keeps only some fields of a result that is data. `clips` has the lengths that `Clip` gets."""

    fields: Mapping[str, list[str]]
    without: Mapping[str, list[str]]
    clips: Mapping[str, int]

    def apply(self, draft: Draft) -> None:
        draft.change_results(self.cut, {*self.fields, *self.without})

    def cut(self, use: DraftCall, text: str) -> str:
        if not (use.key in self.fields or use.key in self.without) or text == DROPPED:
            return text
        fenced = _FENCED.fullmatch(text)
        data = read_data(fenced[1] if fenced else text)
        if data is not None:
            data = _all_but(data, list(map(split_path, self.without.get(use.key, ()))))
            if use.key in self.fields:
                data = only(data, list(map(split_path, self.fields[use.key])))
            return write_data(data)
        if not (is_structured(text) or self._may_hold_fields(use.key, text)):
            return text
        # What cannot be filtered goes. Data that this same policy has filtered and then clipped
        # stays, or applying the policy twice would change more than applying it once.
        length = self.clips.get(use.key)
        was_clipped = length and text.endswith(CLIPPED) and len(text) <= length + len(CLIPPED)
        return text if was_clipped else DROPPED

    def _may_hold_fields(self, key: str, text: str) -> bool:
        """Whether words have data or a table among them, or name a field that has to go."""
        names = (re.escape(split_path(path)[-1]) for path in self.without.get(key, ()))
        is_named = any(re.search(rf"""(?i)\b{name}["'* ]*[:=|,;>\t\r\n]""", text) for name in names)
        return is_named or bool(key in self.fields and _HOLDS_DATA.search(text))


def _all_but(data: Any, paths: Sequence[Path]) -> Any:
    if paths and isinstance(data, str) and (inner := read_data(data)) is not None:
        # A path looks through JSON that is held as a text.
        left = _all_but(inner, paths)
        return data if left == inner else write_data(left)
    if paths and isinstance(data, list):
        return [_all_but(item, paths) for item in data]
    if not (paths and isinstance(data, dict)):
        return data
    kept = {}
    for key, item in data.items():
        below = [path[1:] for path in paths if path[0] in ("*", key)]
        if () not in below:
            kept[key] = _all_but(item, below)
    return kept
