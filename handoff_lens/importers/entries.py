"""The conversations in a file, each loaded when it is asked for."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ..errors import InputError
from ..modes import Framework
from ..run import Run
from ..scenario import Scenario
from . import formats
from .decode.parsing import parse, unfence
from .decode.text import decode
from .decode.values import as_dict, as_list, as_name, check_count, sendable
from .log import Found, shorten
from .messages.content import UnknownShape
from .native import is_scenario, validate
from .rebuild.builder import build
from .rebuild.framework import framework_of
from .rebuild.recorded import recorded_run

SCENARIO = "Handoff Lens scenario"
FORMATS = (SCENARIO, *formats.NAMES)

_HALF_EMOJI = re.compile(r"\\u[dD](?:[89abAB]..(?!\\u[dD][c-fC-F])|(?<!\\u[dD]...\\u[dD])[c-fC-F])")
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
    framework: Framework | None = None
    """The framework that the file seems to come from."""


@dataclass(frozen=True)
class Entry:
    """One conversation of a file. `label` is for a picker."""

    label: str
    _load: Callable[[], Imported] = field(repr=False)

    def load(self) -> Imported:
        """Raises InputError if this conversation cannot be read, whatever the others can."""
        return self._load()

    def __reduce__(self) -> tuple[object, ...]:
        """An entry is read before it is pickled, since reading it takes the whole file."""
        try:
            return Entry, (self.label, partial(_given, self.load()))
        except InputError as error:
            return Entry, (self.label, partial(_given, error))


def _given(result: Imported | InputError) -> Imported:
    if isinstance(result, InputError):
        raise InputError(str(result))
    return result


def read_conversations(data: bytes | str) -> list[Entry]:
    """At least one entry, with the format told from the content. Raises InputError otherwise."""
    text = unfence(decode(data))
    parsed = sendable(parse(text)) if _HALF_EMOJI.search(text) else parse(text)
    check_count(len(as_list(parsed)), "messages, calls or conversations")
    entries = _entries(parsed, text) or _collection(parsed)
    if not entries:
        raise _unsupported(parsed)
    return entries


def _entries(data: Any, text: str = "") -> list[Entry]:
    if is_scenario(data):
        label = shorten(as_name(data.get("title"))) or "Untitled conversation"
        return [Entry(label, lambda: Imported(validate(data, text), SCENARIO))]
    return [Entry(f.label or f.format, partial(_import, f)) for f in formats.find(data)]


def _collection(data: Any) -> list[Entry]:
    """A list of whole documents, such as one conversation a line."""
    documents = as_list(data)
    if not any(map(_entries_or_refusal, documents[:20])):
        return []
    return [
        entry
        for document in documents
        for entry in _entries_or_refusal(document) or [refusal(_unsupported(document))]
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
    scenario, stints = build(log)
    recorded = recorded_run(scenario, stints, log.notes)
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
