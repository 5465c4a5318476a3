"""The tool rule `clip`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from ..draft import Draft, DraftCall
from ..secrets import CLIPPED, DROPPED, Secrets


@dataclass(frozen=True)
class Clip:
    """Keeps the first characters of a result."""

    lengths: Mapping[str, int]

    def apply(self, draft: Draft) -> None:
        draft.change_results(partial(self._clipped, draft.secrets), self.lengths)

    def _clipped(self, secrets: Secrets, use: DraftCall, text: str) -> str:
        if use.key not in self.lengths or text == DROPPED:
            return text
        length = self.lengths[use.key]
        if len(text.removesuffix(CLIPPED)) <= length:
            return text
        while length > 0:
            clipped = text[:length] + CLIPPED
            # The new end can make a match, as when 1423 becomes 142, or data can no longer be read.
            hits = secrets.find(clipped) or secrets.after_keys(use.tool, clipped)
            starts = [hit.start for hit in hits] or secrets.untied(use.tool, clipped)
            if not starts:
                return clipped
            length = min(starts[0], length - 1)
        return DROPPED
