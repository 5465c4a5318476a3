"""The conversations that a visitor can pick: the fixtures, the server's files, and their own."""

from itertools import count
from uuid import uuid4

from components.storage import server_files, undo, visitor, work_items
from components.storage.conversation import COPY, UPLOAD, Conversation, Source, read_source
from components.storage.server_files import FIRST_FIXTURE as FIRST_FIXTURE
from components.storage.server_files import example_set as example_set
from components.storage.server_files import fixtures as fixtures
from components.storage.server_files import served as served
from components.widgets.file_names import file_name
from handoff_lens import editing
from handoff_lens.core import limits
from handoff_lens.core.errors import InputError
from handoff_lens.importers import dump_scenario
from handoff_lens.importers.decode.stream import Progress
from handoff_lens.scenario import Scenario
from handoff_lens.sets import example


def default_id() -> str:
    """The first file that the server was started on, or else a fixture."""
    return next((source.first().id for source in served()[0]), FIRST_FIXTURE)


def find(name: str) -> Conversation | None:
    """None for an unknown id. Raises InputError for an unreadable conversation of a known file."""
    return edits().get(name) or server_files.original(name, list(uploads().values()))


def existing(name: str) -> Conversation:
    """A conversation as it is now, for an edit. Another tab may have deleted it."""
    found = find(name)
    if found is None:
        raise editing.GoneError("That conversation has been deleted.")
    return found


def titles(current: Conversation) -> dict[str, str]:
    """A distinct label for each choice, since Streamlit tells options apart by label."""
    # One conversation stands for a file of many, along with any that has edits to keep.
    sources = [*own(), *copies()]
    shown = [current if current.source is each else latest(each.first()) for each in sources]
    edited = list(edits().values())
    offered = [*shown, *(each for each in edited if not each.source.shipped), *examples()]
    offered += [each for each in (*edited, current) if each.source.id == example.NAME]
    labels: dict[str, str] = {}
    for conversation in {each.id: each for each in (*offered, current)}.values():
        source = conversation.source
        name = source.name if len(source.entries) > 1 else conversation.scenario.title
        title = f"{name} (edited)" if conversation.edited else name
        labels[conversation.id] = (
            f"{title} ({conversation.id})" if title in labels.values() else title
        )
    return labels


def examples() -> list[Conversation]:
    edited = edits()
    return [edited.get(source.id, source.first()) for source in fixtures()]


def latest(conversation: Conversation) -> Conversation:
    return edits().get(conversation.id, conversation)


def own() -> list[Source]:
    """The files that the visitor brought, by upload or on the command line."""
    return [*(each for each in uploads().values() if not each.is_copy), *served()[0]]


def copies() -> list[Source]:
    return [each for each in uploads().values() if each.is_copy]


def uploads() -> dict[str, Source]:
    values = (item.value for item in visitor.work().contents.values())
    return {each.id: each for each in values if isinstance(each, Source)}


def edits() -> dict[str, Conversation]:
    values = (item.value for item in visitor.work().contents.values())
    return {each.id: each for each in values if isinstance(each, Conversation)}


def add(name: str, data: bytes, progress: Progress | None = None) -> Conversation:
    """Open a file as it is. If the same one was added and edited before, both are kept."""
    read = read_source(name, data, UPLOAD, progress)
    kept = visitor.work().contents.values()
    edited = {
        each.source_id for each in kept if each.row.kind in (work_items.EDIT, work_items.DRAFTS)
    }
    ids = (read.id if copy == 1 else f"{read.id}-{copy}" for copy in count(1))
    free_id = next(each for each in ids if each not in edited)
    source = read if free_id == read.id else Source(free_id, name, read.entries)
    if source.id not in uploads() and len(uploads()) - len(copies()) >= limits.UPLOADS:
        raise InputError(
            f"a browser keeps at most {limits.UPLOADS} files. Remove one under Conversations."
        )
    visitor.work().put(work_items.of_file(source, data))
    return source.first()


def add_blank() -> Conversation:
    """Start a conversation, with a title and an id that no other has."""
    originals = [source.first() for source in own()]
    blank = editing.blank([each.scenario.title for each in (*originals, *edits().values())])
    # A file's id comes from its content, which the comment makes unlike any other's.
    return add(file_name(blank.title, "yaml"), f"# {uuid4()}\n{dump_scenario(blank)}".encode())


def add_copy(conversation: Conversation, scenario: Scenario, label: str) -> Conversation:
    """Keep `scenario`, which was derived from `conversation`, as a conversation of its own.

    `label` goes in brackets after the title. The same arguments give the same copy again, with
    any edits that were made to it. A copy is in no set, and does not count as an upload.
    """
    title = f"{scenario.title} ({label})"
    text = dump_scenario(scenario.model_copy(update={"title": title}))
    # The comment tells apart the copies of two conversations that read the same.
    data = f"# A copy of {conversation.id}\n{text}".encode()
    source = read_source(title, data, COPY)
    if source.id not in uploads():
        visitor.work().put(work_items.of_file(source, data))
    return latest(uploads()[source.id].first())


def remove(source: Source) -> None:
    """Take away a file with its edits and its policy, and offer to undo that."""
    keys = [key for key, item in visitor.work().contents.items() if item.source_id == source.id]
    undo.remove(f"Removed {source.name}.", keys)


def reset(name: str) -> None:
    """Put a conversation back to its original, and offer to undo that."""
    if edited := edits().get(name):
        keys = [(work_items.EDIT, name), (work_items.DRAFTS, name)]
        undo.remove(f"Reset {edited.scenario.title} to the original.", keys)
