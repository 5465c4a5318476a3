"""The conversations that a visitor can pick: the fixtures, the server's files, and their own.

Uploads and edits are kept in the visitor's session state and nowhere else.
"""

import os
from pathlib import Path

import streamlit as st

from handoff_lens import limits
from handoff_lens.cli.launch import FILES_VARIABLE
from handoff_lens.errors import InputError
from handoff_lens.importers import read_conversations, read_file
from handoff_lens.locations import files_in, fixture_paths
from handoff_lens.policy import Policy
from handoff_lens.scenario import Scenario
from handoff_lens.sets import example

from .conversation import UPLOAD, Conversation, Source, read_source

FIRST_FIXTURE = "cracked-blender"


def default_id() -> str:
    """The first file that the server was started on, or else a fixture."""
    return next((source.first().id for source in served()[0]), FIRST_FIXTURE)


def find(name: str) -> Conversation | None:
    """None for an unknown id. Raises InputError for an unreadable conversation of a known file."""
    if edited := _edits().get(name):
        return edited
    source_id, _, index = name.partition(".")
    shipped = [example_set()] if source_id == example.NAME else fixtures()
    source = next((each for each in (*own(), *shipped) if each.id == source_id), None)
    if source is None or index not in ["", *map(str, range(len(source.entries)))]:
        return None
    return source.open(int(index or 0))


def titles(current: Conversation) -> dict[str, str]:
    """A distinct label for each choice, since Streamlit tells options apart by label."""
    shelf = [*(each for source in own() for each in _shown(source, current)), *examples()]
    if current.source.id == example.NAME:
        shelf.append(current)
    labels: dict[str, str] = {}
    for conversation in shelf:
        source = conversation.source
        name = source.name if len(source.entries) > 1 else conversation.scenario.title
        title = f"{name} (edited)" if conversation.edited else name
        labels[conversation.id] = (
            f"{title} ({conversation.id})" if title in labels.values() else title
        )
    return labels


def examples() -> list[Conversation]:
    return [latest(source.first()) for source in fixtures()]


def latest(conversation: Conversation) -> Conversation:
    return _edits().get(conversation.id, conversation)


def own() -> list[Source]:
    return [*uploads().values(), *served()[0]]


def uploads() -> dict[str, Source]:
    kept: dict[str, Source] = st.session_state.setdefault("library-uploads", {})
    return kept


def add(name: str, data: bytes) -> Conversation:
    if len(uploads()) >= limits.UPLOADS:
        raise InputError(
            f"a visit keeps at most {limits.UPLOADS} files. Remove one under Conversations."
        )
    source = read_source(name, data, UPLOAD)
    return uploads().setdefault(source.id, source).first()


def remove(source: Source) -> None:
    del uploads()[source.id]
    for conversation in source.opened:
        undo_edits(conversation.id)


def edit(conversation: Conversation, scenario: Scenario) -> None:
    if scenario != latest(conversation).scenario:
        _edits()[conversation.id] = latest(conversation).with_scenario(scenario)


def undo_edits(name: str) -> None:
    _edits().pop(name, None)


def restore(earlier: Conversation) -> None:
    undo_edits(earlier.id)
    if earlier.edited:
        _edits()[earlier.id] = earlier


def served() -> tuple[list[Source], list[str]]:
    """The files named on the command line, and why any of them could not be read."""
    named = filter(None, os.environ.get(FILES_VARIABLE, "").split(os.pathsep))
    paths = [path for name in named for path in files_in(Path(name))]
    read = [_read_served(path, path.stat().st_mtime_ns) for path in paths]
    sources = {each.id: each for each in read if isinstance(each, Source)}
    return list(sources.values()), [each for each in read if isinstance(each, str)]


@st.cache_resource(show_spinner=False)
def fixtures() -> list[Source]:
    paths = sorted(fixture_paths().items(), key=lambda item: item[0] != FIRST_FIXTURE)
    return [Source(n, p.name, read_conversations(read_file(p)), shipped=True) for n, p in paths]


@st.cache_resource(show_spinner=False)
def example_set() -> Source:
    entries, policy = [each.entry for each in example.conversations()], Policy.load(example.POLICY)
    return Source(example.NAME, "Support desk (generated)", entries, shipped=True, policy=policy)


@st.cache_resource(show_spinner=False, max_entries=limits.FOLDER_FILES)
def _read_served(path: Path, modified: int) -> Source | str:
    try:
        return read_source(path.name, read_file(path), "file")
    except InputError as error:
        return f"{path.name}: {error}"


def _shown(source: Source, current: Conversation) -> list[Conversation]:
    """One conversation stands for a file of many, along with any that has edits to keep."""
    face = current if current.source is source else latest(source.first())
    return [
        face,
        *(each for each in _edits().values() if each.source is source and each.id != face.id),
    ]


def _edits() -> dict[str, Conversation]:
    kept: dict[str, Conversation] = st.session_state.setdefault("library-edits", {})
    return kept
