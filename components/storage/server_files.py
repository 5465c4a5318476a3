"""The files that every visitor is offered: the fixtures, and those named on the command line."""

import os
from pathlib import Path

import streamlit as st

from components.storage.conversation import Conversation, Source, read_source
from handoff_lens.cli.launch import FILES_VARIABLE
from handoff_lens.core import limits
from handoff_lens.core.errors import InputError
from handoff_lens.importers import read_conversations, read_file
from handoff_lens.importers.side_files import without_side_files
from handoff_lens.locations import files_in, fixture_paths
from handoff_lens.policy import Policy
from handoff_lens.sets import example

FIRST_FIXTURE = "cracked-blender"


def original(name: str, uploads: list[Source]) -> Conversation | None:
    """A conversation without its edits, from these files or from `uploads`."""
    source_id, _, index = name.partition(".")
    shipped = [example_set()] if source_id == example.NAME else fixtures()
    sources = (*uploads, *served()[0], *shipped)
    source = next((each for each in sources if each.id == source_id), None)
    if source is None or index not in ["", *map(str, range(len(source.entries)))]:
        return None
    return source.open(int(index or 0))


def served() -> tuple[list[Source], list[str]]:
    """The files named on the command line, and why any of them could not be read."""
    named = filter(None, os.environ.get(FILES_VARIABLE, "").split(os.pathsep))
    paths = [path for name in named for path in without_side_files(files_in(Path(name)))]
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
        return read_source(path.name, path, "file")
    except InputError as error:
        return f"{path.name}: {error}"
