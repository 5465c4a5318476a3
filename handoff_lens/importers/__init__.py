"""Files in, scenarios out."""

import os
from dataclasses import replace
from os import PathLike
from pathlib import Path

from ..core import limits
from ..core.errors import InputError, unknown
from ..locations import fixture_paths
from ..scenario import Scenario
from .decode.stream import Source, unreadable
from .decode.values import size_of
from .dump import dump_scenario
from .entries import FORMATS, Entry, Imported, read_conversations

__all__ = [
    "FORMATS",
    "Entry",
    "Imported",
    "dump_scenario",
    "find_file",
    "load",
    "load_scenario",
    "read",
    "read_conversations",
    "read_file",
    "read_scenario",
]


def load(source: str | PathLike[str], index: int | None = None) -> Imported:
    """Load a file in any format, or a fixture by its name. Raises InputError with the cause."""
    path = find_file(source)
    try:
        return read(path, index)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def read(data: Source, index: int | None = None) -> Imported:
    """One conversation of a file's content, counted from 0. Without an index, the first."""
    entries = read_conversations(data)
    if index is not None and not 0 <= index < len(entries):
        valid = "only index 0" if len(entries) == 1 else f"indexes 0 to {len(entries) - 1}"
        raise InputError(f"there is no conversation {index}: the file has {valid}.")
    if len(entries) == 1:
        return entries[0].load()
    try:
        imported = entries[index or 0].load()
    except InputError as error:
        raise InputError(f"conversation {index or 0} of {len(entries)}: {error}") from None
    if index is not None:
        return imported
    note = (
        f"The file holds {len(entries)} conversations, and this is the first. "
        f"Pick another by its index, 0 to {len(entries) - 1}."
    )
    return replace(imported, notes=(note, *imported.notes))


def load_scenario(source: str | PathLike[str], index: int | None = None) -> Scenario:
    return load(source, index).scenario


def read_scenario(data: bytes | str, index: int | None = None) -> Scenario:
    return read(data, index).scenario


def read_file(path: Path) -> bytes:
    """A file's bytes, for the app. `read_conversations` takes the path of a larger one."""
    try:
        with path.open("rb") as file:
            data = file.read(limits.UPLOAD_BYTES + 1)
    except OSError as error:
        raise unreadable(error) from None
    if len(data) > limits.UPLOAD_BYTES:
        raise InputError(
            f"the file is over the limit of {size_of(limits.UPLOAD_BYTES)} in the app. "
            "Compress it with gzip, or read it on the command line."
        )
    return data


def find_file(source: str | PathLike[str]) -> Path:
    """A path that exists, or a fixture's file by its name."""
    path, fixtures = Path(source), fixture_paths()
    if str(source) in fixtures and not path.is_file():
        return fixtures[str(source)]
    # Unlike Path.exists, this does not raise on a name that is too long.
    if not os.path.exists(path):  # noqa: PTH110
        raise InputError(f"{source}: no such file, and {unknown('fixture', path.stem, fixtures)}")
    return path
