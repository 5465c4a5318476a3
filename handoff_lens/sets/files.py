"""Every conversation in some files and folders."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .. import limits
from ..errors import InputError
from ..importers import Entry, Imported, find_file, read_conversations, read_file
from ..importers.entries import refusal
from ..locations import files_in


@dataclass(frozen=True)
class Listed:
    """One conversation of a file. `index` counts from 0, and is None if the file holds no other."""

    file: str
    index: int | None
    entry: Entry

    @property
    def name(self) -> str:
        """Its place. Its title is the user's own words, and so is unfit for a log."""
        return self.file if self.index is None else f"{self.file}[{self.index}]"

    def load(self) -> Imported:
        return self.entry.load()


def conversations_in(sources: Sequence[str], index: int | None = None) -> Iterator[Listed]:
    """A file that cannot be read counts as one conversation, whose `load` says why."""
    for name, path in [found for source in sources for found in _files(source)]:
        try:
            data = sys.stdin.buffer.read(limits.FILE_BYTES + 1) if path is None else read_file(path)
            entries = read_conversations(data)
        except InputError as error:
            yield Listed(name, None, refusal(error))
            continue
        if index is not None and not 0 <= index < len(entries):
            last = len(entries) - 1
            raise InputError(f"{name}: there is no conversation {index}: the last is {last}.")
        for number, entry in enumerate(entries):
            if index in (None, number):
                yield Listed(name, number if len(entries) > 1 else None, entry)


def _files(source: str) -> list[tuple[str, Path | None]]:
    if source == "-":
        return [("standard input", None)]
    path = find_file(source)
    if not path.is_dir():
        return [(source, path)]
    files = files_in(path)
    if len(files) > limits.FOLDER_FILES:
        raise InputError(f"{source}: the folder is over the limit of {limits.FOLDER_FILES} files.")
    if not files:
        raise InputError(f"{source}: the folder has no files.")
    return [(str(file), file) for file in files]
