"""Every conversation in some files and folders."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import InputError
from ..importers import Entry, Imported, find_file, read_conversations
from ..importers.entries import SCENARIO, refusal
from ..importers.formats import message_list, run_state, tau_bench
from ..importers.side_files import without_side_files
from ..locations import folder_files
from ..text.words import counted

_ONE_A_LINE = (SCENARIO, *message_list.NAMES, *run_state.NAMES, *tau_bench.NAMES)


@dataclass(frozen=True)
class Listed:
    """One conversation of a file. `index` counts from 0, and is None if the file holds no other."""

    file: str
    index: int | None
    entry: Entry

    @property
    def name(self) -> str:
        """The file and the index. The title would put the user's own words into a CI log."""
        return self.file if self.index is None else f"{self.file}[{self.index}]"

    def load(self) -> Imported:
        return self.entry.load()


class Damage:
    """The lines of files that could not be parsed, gathered as their conversations go by.

    Where a file has a conversation on each line, such a line is one that is `unreadable`. In a log
    or a trace it is a part of some conversation, and gets one of the `warnings`.
    """

    def __init__(self) -> None:
        self.unreadable: list[tuple[str, str]] = []
        self.warnings: list[str] = []
        self._files: set[str] = set()

    def note(self, listed: Listed) -> None:
        damaged = listed.entry.damaged
        if not damaged or listed.file in self._files:
            return
        try:
            is_one_a_line = listed.load().format in _ONE_A_LINE
        except InputError:
            return
        self._files.add(listed.file)
        if is_one_a_line:
            self.unreadable += [(listed.file, why) for why in damaged]
        else:
            count = counted(len(damaged), "line")
            self.warnings.append(f"{listed.file}: {count} could not be read. First, {damaged[0]}")


def conversations_in(sources: Sequence[str], index: int | None = None) -> Iterator[Listed]:
    """A file that cannot be read counts as one conversation, whose `load` says why."""
    # A file may be named both by itself and by its folder.
    files: dict[Path | None, tuple[str, Path | None]] = {}
    for name, path in (found for source in sources for found in _files(source)):
        files.setdefault(path.resolve() if path else None, (name, path))
    for name, path in files.values():
        yield from _conversations(name, path, index)


def _conversations(name: str, path: Path | None, index: int | None) -> Iterator[Listed]:
    try:
        entries = read_conversations(path or sys.stdin.buffer)
    except InputError as error:
        yield Listed(name, None, refusal(error))
        return
    last = len(entries) - 1
    if index is not None and not 0 <= index <= last:
        raise InputError(f"{name}: there is no conversation {index}: the last is {last}.")
    numbers = range(len(entries)) if index is None else [index]
    for number in numbers:
        # The caller still holds a file's last entry while the next file is read.
        entry = entries[number].detached() if number == numbers[-1] else entries[number]
        yield Listed(name, number if last else None, entry)


def _files(source: str) -> list[tuple[str, Path | None]]:
    if source == "-":
        return [("standard input", None)]
    path = find_file(source)
    if not path.is_dir():
        return [(source, path)]
    return [(str(file), file) for file in without_side_files(folder_files(path))]
