"""What a file holds, by the kind of file that it is: a database, lines of JSON, or one text."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..core import limits
from ..core.errors import InputError
from . import formats
from .decode import database
from .decode.lines import SAMPLE_BYTES, is_json_lines, read_lines
from .decode.other_texts import refuse_a_table, refuse_markup
from .decode.parsing import AS_LINES, check_text_size, is_json, parse, unfence
from .decode.sharing import Sharer
from .decode.stream import Progress, Source, Stream, opened
from .decode.text import decode, encoding_of
from .decode.values import as_dict, as_list, size_of
from .formats import sqlite_session
from .log import Found

_FIRST_RECORDS = 20


@dataclass(frozen=True)
class FileContents:
    """Either parsed `data`, or the conversations `found` in a file that is not data."""

    data: Any = None
    text: str = ""
    """What the data was parsed from, so that errors can name a line."""
    found: list[Found] = field(default_factory=list)
    notes: tuple[str, ...] = ()
    damaged: tuple[str, ...] = ()


def read_contents(source: Source, progress: Progress) -> FileContents:
    with opened(source, progress) as stream:
        start = stream.start(SAMPLE_BYTES)
        if start.startswith(database.SIGNATURE):
            return _database(source, stream)
        if not is_json_lines(stream):
            return _document_or_refusal(stream, start)
        if len(start) < SAMPLE_BYTES and (whole := _small_document(stream)):
            return whole
        damaged: list[str] = []
        data = [value for _, value in read_lines(stream, damaged)]
        return FileContents(data, damaged=tuple(damaged))


def whole_file(stream: Stream) -> bytes:
    data = stream.start(limits.DOCUMENT_BYTES + 1)
    if len(data) > limits.DOCUMENT_BYTES:
        raise InputError(
            f"the file is over the limit of {size_of(limits.DOCUMENT_BYTES)}, unpacked, for one "
            f"that is read whole. {AS_LINES} Name a database by its path, unpacked."
        )
    if stream.broken:
        raise InputError("the gzip file is cut off or damaged. Copy or compress it again.")
    return data


def _database(source: Source, stream: Stream) -> FileContents:
    path = source if isinstance(source, Path) and _is_database_file(source) else None
    damaged: list[str] = []
    with database.read_only(path or whole_file(stream)) as connection:
        found = sqlite_session.find(connection, damaged)
    notes = () if path else (sqlite_session.COPY_NOTE,)
    return FileContents(found=found, notes=notes, damaged=tuple(damaged))


def _is_database_file(path: Path) -> bool:
    """Not a pipe, and not gzipped."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(database.SIGNATURE)) == database.SIGNATURE


def _small_document(stream: Stream) -> FileContents | None:
    """What people paste may mix lines of JSON with prose, or with values of several lines."""
    try:
        contents = _document(stream)
    except InputError:
        return None
    return contents if contents.found or isinstance(contents.data, list) else None


def _document_or_refusal(stream: Stream, start: bytes) -> FileContents:
    sample = start.decode(encoding_of(start), "replace").lstrip("\ufeff")
    refuse_markup(sample)
    try:
        contents = _document(stream)
    except InputError:
        refuse_a_table(sample)
        raise
    # YAML takes most tables for one long text, or for a key with its value.
    is_text = isinstance(contents.data, str)
    if is_text or (isinstance(contents.data, dict) and len(contents.data) == 1):
        refuse_a_table(sample)
    return contents


def _document(stream: Stream) -> FileContents:
    text = decode(whole_file(stream))
    if not is_json(text):
        check_text_size(text)
        if found := formats.find_in_text(text):
            return FileContents(found=found)
    text, notes = unfence(text), list[str]()
    data = parse(text, notes)
    if any("response" in as_dict(record) for record in as_list(data)[:_FIRST_RECORDS]):
        # A call log is given to its reader alike, whether it came as lines or as one list.
        data = list(map(Sharer().share, data))
    return FileContents(data, text, notes=tuple(notes))
