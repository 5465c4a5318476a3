"""A conversation as the pages use it, and the file that it came from."""

import hashlib
import io
from dataclasses import dataclass, field, replace
from pathlib import Path

from propcache import cached_property

from handoff_lens.analysis.expectations import Expectations
from handoff_lens.core.errors import InputError
from handoff_lens.editing import Document
from handoff_lens.importers import Entry, Imported, dump_scenario, read_conversations
from handoff_lens.importers.decode.stream import Progress
from handoff_lens.policy import Policy
from handoff_lens.run import Run
from handoff_lens.scenario import Scenario
from handoff_lens.timeline import Timeline

# How the ids of a visitor's own files begin. These are in links and on disk.
UPLOAD = "own"
COPY = f"{UPLOAD}-copy"
DROPPED_NOTE = (
    "As recorded is no longer offered, because the edited conversation is not the one that was "
    "recorded. Reset it under Conversations to get that column back."
)


@dataclass(frozen=True)
class Conversation:
    id: str
    imported: Imported
    source: "Source"
    edit: Document | None = None
    """What the visitor has made of it, if anything."""

    @property
    def edited(self) -> bool:
        return self.edit is not None

    @cached_property
    def document(self) -> Document:
        return self.edit or Document.of(self.scenario)

    @property
    def original(self) -> "Conversation":
        return self.source.open(int(self.id.partition(".")[2] or 0))

    @property
    def scenario(self) -> Scenario:
        return self.imported.scenario

    @property
    def is_one_of_many(self) -> bool:
        return len(self.source.entries) > 1

    @property
    def is_public(self) -> bool:
        """Only an untouched fixture may go into a cache that visitors share."""
        return self.source.shipped and not self.edited

    @cached_property
    def digest(self) -> str:
        return digest_of(self.scenario)

    @cached_property
    def expectations(self) -> Expectations:
        return Expectations(Timeline(self.scenario), None, self.recorded)

    @property
    def timeline(self) -> Timeline:
        return self.expectations.timeline

    @cached_property
    def yaml(self) -> str:
        return dump_scenario(self.scenario)

    @property
    def recorded(self) -> Run | None:
        return self.imported.recorded

    def with_document(self, document: Document) -> "Conversation":
        """The real requests stay on offer while only names, checks and the title have changed."""
        original, scenario = self.original, document.scenario
        if document == original.document:
            return original
        recorded, notes = original.recorded, original.imported.notes
        if recorded and _as_recorded(scenario) == _as_recorded(original.scenario):
            agents = zip(original.scenario.agents, scenario.agents, strict=True)
            names = {old.name: new.name for old, new in agents}
            exchanges = tuple(replace(each, agent=names[each.agent]) for each in recorded.exchanges)
            recorded = replace(recorded, exchanges=exchanges)
        elif recorded:
            recorded, notes = None, (DROPPED_NOTE, *notes)
        imported = replace(original.imported, scenario=scenario, recorded=recorded, notes=notes)
        return replace(original, imported=imported, edit=document)


@dataclass(eq=False)
class Source:
    """A file. Its conversations are read as they are picked, since it may hold hundreds."""

    id: str
    name: str
    entries: list[Entry]
    shipped: bool = False
    policy: Policy | None = None
    """The policy that a shipped file comes with."""
    _opened: dict[int, Conversation] = field(default_factory=dict)

    @property
    def is_upload(self) -> bool:
        return self.id.startswith(UPLOAD) and not self.shipped

    @property
    def is_copy(self) -> bool:
        """Whether the app derived it from another conversation."""
        return self.id.startswith(COPY)

    def id_of(self, index: int) -> str:
        return f"{self.id}.{index}" if len(self.entries) > 1 else self.id

    def open(self, index: int) -> Conversation:
        if index not in self._opened:
            self._opened[index] = Conversation(self.id_of(index), self.entries[index].load(), self)
        return self._opened[index]

    def first(self) -> Conversation:
        """The first conversation that can be read. If none can, the first one's error."""
        errors = []
        for index in range(len(self.entries)):
            try:
                return self.open(index)
            except InputError as error:
                errors.append(error)
        raise errors[0]


def read_source(
    name: str, data: bytes | Path, prefix: str, progress: Progress | None = None
) -> Source:
    """Named by its content, so that a link works again when the same file is loaded again."""
    entries = read_conversations(data, progress=progress)
    with data.open("rb") if isinstance(data, Path) else io.BytesIO(data) as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    source = Source(f"{prefix}-{digest[:10]}", name, entries)
    source.first()
    return source


def digest_of(scenario: Scenario) -> str:
    return hashlib.sha256(scenario.model_dump_json().encode()).hexdigest()


def _as_recorded(scenario: Scenario) -> object:
    """All that the recorded requests show, with each agent known by its place and not its name."""
    timeline, names = Timeline(scenario), [agent.name for agent in scenario.agents]
    # Trying another query is a question about the other modes, and leaves the log as it was.
    events = [
        (
            e.kind,
            e.visit.key,
            names.index(e.visit.agent),
            e.call,
            "" if e.kind == "query" else e.text,
        )
        for e in timeline.events
    ]
    setups = [(agent.instructions, agent.description, agent.tools) for agent in scenario.agents]
    return events, setups, scenario.tools, [turn.user for turn in scenario.turns]
