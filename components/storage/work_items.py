"""One item of a visitor's work, both as the pages use it and as the data that is saved."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass

from pydantic import TypeAdapter

from components.storage import server_files
from components.storage.conversation import Conversation, Source
from components.storage.saved_work import Row
from handoff_lens.errors import InputError
from handoff_lens.importers import read_conversations
from handoff_lens.policy import Policy
from handoff_lens.scenario import Scenario

# These are written to disk.
FILE, EDIT, POLICY, DRAFTS = "file", "edit", "policy", "drafts"
Key = tuple[str, str]
_GZIP = b"\x1f\x8b"


@dataclass(frozen=True)
class Draft:
    """Text that was typed into a field of the editor, and is not or not yet in the scenario.

    `digest` is of the scenario that the text gave or, with a `problem`, started from.
    """

    text: str
    digest: str = ""
    problem: str = ""


Value = Source | Conversation | Policy | dict[str, Draft] | None


@dataclass(frozen=True)
class WorkItem:
    row: Row
    value: Value

    @property
    def key(self) -> Key:
        return self.row.kind, self.row.id

    @property
    def source_id(self) -> str:
        return self.row.id.partition(".")[0]

    @property
    def unpacked_size(self) -> int:
        """Memory follows this, and not the size of a gzipped file, whose last bytes give it."""
        data = self.row.data
        return max(len(data), int.from_bytes(data[-4:], "little") if data[:2] == _GZIP else 0)


def of_file(source: Source, data: bytes) -> WorkItem:
    return WorkItem(Row(FILE, source.id, source.name, data), source)


def of_edit(conversation: Conversation) -> WorkItem:
    scenario = conversation.scenario
    data = scenario.model_dump_json(exclude_defaults=True).encode()
    return WorkItem(Row(EDIT, conversation.id, scenario.title, data), conversation)


def of_policy(source: Source, policy: Policy | None) -> WorkItem:
    """None is worth keeping where it takes away the policy that a shipped file comes with."""
    data = json.dumps(policy.to_dict() if policy else None).encode()
    return WorkItem(Row(POLICY, source.id, source.name, data), policy)


def of_drafts(conversation: Conversation, drafts: dict[str, Draft]) -> WorkItem:
    data = json.dumps(drafts, default=asdict).encode()
    return WorkItem(Row(DRAFTS, conversation.id, conversation.scenario.title, data), drafts)


def from_rows(rows: Iterable[Row]) -> tuple[list[WorkItem], list[str]]:
    """The items that can be read, and why each of the others cannot."""
    items: list[WorkItem] = []
    problems = []
    # Files first, since an edit needs the conversation that it was made to.
    for row in sorted(rows, key=lambda row: row.kind != FILE):
        files = [each.value for each in items if isinstance(each.value, Source)]
        try:
            items.append(WorkItem(row, _value(row, files)))
        except ValueError as error:
            problems.append(f"The saved {row.kind} '{row.name}' cannot be read: {error}")
    return items, problems


def _value(row: Row, files: list[Source]) -> Value:
    if row.kind == FILE:
        source = Source(row.id, row.name, read_conversations(row.data))
        source.first()
        return source
    data = json.loads(row.data)
    if row.kind == POLICY:
        return None if data is None else Policy.parse(data)
    if row.kind == DRAFTS:
        return TypeAdapter(dict[str, Draft]).validate_python(data)
    original = server_files.original(row.id, files)
    if original is None:
        raise InputError("the file that it was made to is not here.")
    return original.with_scenario(Scenario.model_validate(data))
