"""The tool rule `compact`."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from ...core.transcript import parsed
from ..draft import Draft, DraftCall

_ALL_BUT_SPACES = re.compile(r'"(?:[^"\\]++|\\.)*+"|[^" \t\r\n]++')


@dataclass(frozen=True)
class Compact:
    """Takes the spaces out of the results that are JSON."""

    keys: Collection[str]

    def apply(self, draft: Draft) -> None:
        draft.change_results(self.cut, self.keys)

    def cut(self, use: DraftCall, text: str) -> str:
        return compacted(text) if use.key in self.keys else text


def compacted(text: str) -> str:
    """JSON without spaces. It is not written anew, which would respell numbers and escapes."""
    return text if parsed(text) is None else "".join(_ALL_BUT_SPACES.findall(text))
