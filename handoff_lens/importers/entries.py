"""The conversations in a file, each loaded when it is asked for."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..modes import FrameworkId
from ..run import Run
from ..scenario import Scenario
from . import formats
from .contents import FileContents, read_contents
from .decode.stream import Progress, Source
from .decode.values import as_dict, as_list, as_name, as_records, check_count, check_lines
from .formats import claude_code
from .log import Found, shorten
from .messages import is_message, messages_of
from .messages.content import UnknownShape
from .native import is_scenario, validate
from .rebuild.builder import build
from .rebuild.framework import framework_of
from .rebuild.recorded import recorded_run
from .side_files import sub_agent_files

SCENARIO = "Handoff Lens scenario"
FORMATS = (SCENARIO, *formats.NAMES)

_SHOWN_DAMAGE = 5
_SIMPLEST = '[{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]'
_SUPPORTED = f"Supported formats: {', '.join(FORMATS)}. The simplest is a list such as {_SIMPLEST}."


@dataclass(frozen=True)
class Imported:
    """A scenario, with every guess and loss on the way to it in `notes`."""

    scenario: Scenario
    format: str
    notes: tuple[str, ...] = ()
    recorded: Run | None = None
    """The requests that were really sent, where the file holds them."""
    framework: FrameworkId | None = None
    """The framework that the file seems to come from."""


@dataclass(frozen=True)
class Entry:
    """One conversation of a file. `label` is for a picker."""

    label: str
    _load: Callable[[], Imported] = field(repr=False)
    damaged: tuple[str, ...] = field(default=(), repr=False)
    """A sentence for each line of the file that was left out. Its entries all have the same."""

    def load(self) -> Imported:
        """Raises InputError if this conversation cannot be read, whatever the others can."""
        return self._load()

    def detached(self) -> "Entry":
        """The same entry, already read, so that it no longer holds the whole file."""
        try:
            return replace(self, _load=partial(_given, self.load()))
        except InputError as error:
            # A new error, because the traceback of this one holds the file too.
            return replace(self, _load=partial(_given, InputError(str(error))))

    def __reduce__(self) -> tuple[object, ...]:
        return Entry, (self.label, self.detached()._load, self.damaged)


def _given(result: Imported | InputError) -> Imported:
    if isinstance(result, InputError):
        raise InputError(str(result))
    return result


def read_conversations(data: Source, *, progress: Progress | None = None) -> list[Entry]:
    """At least one entry, with the format told from the content. Raises InputError otherwise.

    `data` is a file's bytes, its text, its `Path`, or the file opened in binary mode. `progress`
    is called now and then with the share that is done, from 0 to 1.
    """
    report = progress or (lambda share: None)
    with _collector_paused():
        # The stretches of the bar are about those of the time that a call log takes.
        contents = read_contents(data, lambda share: report(0.25 * share))
        if isinstance(data, Path):
            contents = _with_sub_agents(contents, data)
        entries = _listed(contents, lambda share: report(0.25 + 0.55 * share))
    if notes := (*_damage_note(contents.damaged), *contents.notes):
        damaged = contents.damaged + entries[0].damaged
        entries = [Entry(entry.label, partial(_noted, entry, notes), damaged) for entry in entries]
    report(1.0)
    return entries


def _with_sub_agents(contents: FileContents, path: Path) -> FileContents:
    if not claude_code.is_log(contents.data):
        return contents
    lines, damaged = list(contents.data), list(contents.damaged)
    for file in sub_agent_files(path):
        try:
            side = read_contents(file, lambda share: None)
        except InputError as error:
            damaged.append(f"{file.name}: {error}")
            continue
        lines += as_records(side.data)
        damaged += [f"{file.name}: {fault}" for fault in side.damaged]
        check_lines(len(lines))
    return replace(contents, data=lines, damaged=tuple(damaged))


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Parsing makes no cycles, yet looking for some takes most of the time on a large file."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _listed(contents: FileContents, progress: Progress) -> list[Entry]:
    if contents.found:
        return list(map(_entry, contents.found))
    records = as_list(contents.data) or messages_of(as_dict(contents.data))
    if records and is_message(records[0]):
        # Before each format has looked through a huge list.
        check_count(len(records), "messages in a conversation")
    try:
        entries = _entries(contents.data, contents.text, progress) or _collection(contents.data)
        if entries:
            return entries
        raise _unsupported(contents.data)
    except InputError as error:
        raise InputError(" ".join([str(error), *_damage_note(contents.damaged)])) from None


def _damage_note(damaged: tuple[str, ...]) -> list[str]:
    if not damaged:
        return []
    more = len(damaged) - _SHOWN_DAMAGE
    rest = f" There are {more:,} more." if more > 0 else ""
    return [f"Damaged parts of the file were left out. {' '.join(damaged[:_SHOWN_DAMAGE])}{rest}"]


def _noted(entry: Entry, notes: tuple[str, ...]) -> Imported:
    try:
        imported = entry.load()
    except InputError as error:
        # What was left out may be the cause.
        raise InputError(" ".join([str(error), *notes])) from None
    return replace(imported, notes=(*notes, *imported.notes))


def _entry(found: Found) -> Entry:
    return Entry(found.label or found.format, partial(_import, found), found.damaged)


def _entries(data: Any, text: str = "", progress: Progress | None = None) -> list[Entry]:
    if is_scenario(data):
        label = shorten(as_name(data.get("title"))) or "Untitled conversation"
        return [Entry(label, lambda: Imported(validate(data, text), SCENARIO))]
    return list(map(_entry, formats.find(data, progress)))


def _collection(data: Any) -> list[Entry]:
    """A list of whole documents, such as one conversation a line."""
    documents = as_list(data)
    first = list(map(_entries_or_refusal, documents[:20]))
    if not any(first):
        return []
    listed = chain(first, map(_entries_or_refusal, documents[20:]))
    return [
        entry
        for document, entries in zip(documents, listed, strict=True)
        for entry in entries or [refusal(_unsupported(document))]
    ]


def _entries_or_refusal(document: Any) -> list[Entry]:
    try:
        return _entries(document)
    except InputError as error:
        return [refusal(error)]


def refusal(error: InputError) -> Entry:
    return Entry("Cannot be read", partial(_given, error))


def _import(found: Found) -> Imported:
    try:
        log = found.read()
    except UnknownShape as error:
        raise InputError(f"{error} This is not a supported format. {_SUPPORTED}") from None
    scenario, drafts = build(log)
    recorded = recorded_run(scenario, drafts, log.notes)
    framework = framework_of(found.format, log.items)
    return Imported(scenario, found.format, log.notes.lines(), recorded, framework)


def _unsupported(data: Any) -> InputError:
    if data in ([], {}, None) or as_dict(data).get("messages") == []:
        return InputError("the file holds no messages.")
    listed = as_list(data) or as_list(as_dict(data).get("messages"))
    if listed and as_name(listed[0]).startswith("content="):
        return InputError(
            "these LangChain messages were saved with str(), which drops their roles. "
            "Save them with messages_to_dict() or dumpd()."
        )
    keys = shorten(", ".join(as_dict(data[0] if isinstance(data, list) else data)), 80)
    seen = f" (it has the keys {keys})" if keys else ""
    return InputError(f"this is not a supported format{seen}. {_SUPPORTED}")
