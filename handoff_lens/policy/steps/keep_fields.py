"""The tool rule `fields`."""

from collections.abc import Mapping
from dataclasses import dataclass

from ...core.fields import is_structured, only, read_data, split_path, write_data
from ..draft import Draft, DraftCall
from ..secrets import CLIPPED, DROPPED


@dataclass(frozen=True)
class KeepFields:
    """Keeps only some fields of a result that is data. `clips` has the lengths that `Clip` gets."""

    fields: Mapping[str, list[str]]
    clips: Mapping[str, int]

    def apply(self, draft: Draft) -> None:
        if self.fields:
            draft.change_results(self._filtered)

    def _filtered(self, use: DraftCall, text: str) -> str:
        if use.key not in self.fields or not is_structured(text):
            return text
        data = read_data(text)
        if data is not None:
            return write_data(only(data, [split_path(each) for each in self.fields[use.key]]))
        # Broken data cannot be filtered, so it goes. Data that this same policy has filtered and
        # then clipped stays, or applying the policy twice would change more than applying it once.
        length = self.clips.get(use.key)
        was_clipped = length and text.endswith(CLIPPED) and len(text) <= length + len(CLIPPED)
        return text if was_clipped else DROPPED
