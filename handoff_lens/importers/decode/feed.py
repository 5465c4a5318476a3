"""A long list of records, handed to a reader that goes through it once."""

from collections.abc import Iterator
from typing import Any

from .stream import Progress

LOOK_AHEAD = 100


class Feed(list[Any]):
    """Takes over a list's records, tells how far a loop has got, and lets go of what is behind it.

    The reader keeps what it needs, so the rest of each record is freed while it works. It may
    look through the first `LOOK_AHEAD` records as often as it likes.
    """

    def __init__(self, records: list[Any], progress: Progress | None) -> None:
        super().__init__(records)
        records.clear()
        self._progress = progress
        self._percent = 0
        self._is_spent = False

    def __iter__(self) -> Iterator[Any]:
        if self._is_spent:
            raise RuntimeError("These records have been read, and are gone.")
        for number in range(len(self)):
            percent = 100 * number // len(self)
            if self._progress and percent > self._percent:
                self._percent = percent
                self._progress(percent / 100)
            record = self[number]
            if number >= LOOK_AHEAD:
                self[number], self._is_spent = None, True
            yield record
