"""One item of a visitor's work, both as the pages use it and as the data that is saved."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass

from pydantic import TypeAdapter

from components.storage import server_files
from components.storage.conversation import Conversation, Source, digest_of
from components.storage.saved_work import SavedRow
from handoff_lens.core.errors import InputError
from handoff_lens.editing import WHOLE, Document
from handoff_lens.importers import read, read_conversations
from handoff_lens.policy import Policy
from handoff_lens.scenario import Scenario

# These are written to disk.
FILE, EDIT, POLICY, DRAFTS = "file", "edit", "policy", "drafts"
Key = tuple[str, str]
_GZIP = b"\x1f\x8b"


@dataclass(frozen=True)
class TypedText:
    """Text that was typed into a field of the editor, and that the scenario does not hold."""

    part: str
    """The id of the agent, turn or step that the field belongs to."""
    field: str
    text: str
    problem: str = ""
    """Why it was refused, if it was."""
    digest: str = ""
    """For YAML: of the scenario that the text gave or, if it was refused, started from."""


Value = Source | Conversation | Policy | list[TypedText] | None


@dataclass(frozen=True)
class WorkItem:
    row: SavedRow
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
    return WorkItem(SavedRow(FILE, source.id, source.name, data), source)


def of_edit(conversation: Conversation) -> WorkItem:
    scenario = conversation.scenario
    written = scenario.model_dump(mode="json", exclude_defaults=True)
    ids = list(conversation.document.ids.values())
    data = json.dumps({"scenario": written, "ids": ids}, ensure_ascii=False).encode()
    return WorkItem(SavedRow(EDIT, conversation.id, scenario.title, data), conversation)


def of_policy(source: Source, policy: Policy | None) -> WorkItem:
    """None is worth keeping where it takes away the policy that a shipped file comes with."""
    data = json.dumps(policy.to_dict() if policy else None).encode()
    return WorkItem(SavedRow(POLICY, source.id, source.name, data), policy)


def of_drafts(conversation: Conversation, drafts: list[TypedText]) -> WorkItem:
    data = json.dumps(drafts, default=asdict).encode()
    return WorkItem(SavedRow(DRAFTS, conversation.id, conversation.scenario.title, data), drafts)


def from_rows(
    rows: Iterable[SavedRow], known: Mapping[Key, WorkItem]
) -> tuple[dict[Key, WorkItem], list[str]]:
    """The items that can be read, and why each of the others cannot.

    A row that is as `known` has it is not read again. One of format 1 gives an item whose row is
    of today's format.
    """
    items: dict[Key, WorkItem] = {}
    problems = []
    # An edit needs its file, and drafts need their edit.
    for row in sorted(rows, key=lambda row: (row.kind != FILE, row.kind != EDIT)):
        same = known.get((row.kind, row.id))
        try:
            items[row.kind, row.id] = same if same and same.row == row else _read(row, items)
        except ValueError as error:
            problems.append(f"The saved {row.kind} '{row.name}' cannot be read: {error}")
    return items, problems


def _read(row: SavedRow, items: Mapping[Key, WorkItem]) -> WorkItem:
    if row.kind == FILE:
        source = Source(row.id, row.name, read_conversations(row.data))
        source.first()
        return WorkItem(row, source)
    data = json.loads(row.data)
    if row.kind == POLICY:
        return WorkItem(row, None if data is None else Policy.parse(data))
    conversation = _conversation(row.id, items)
    if row.kind == DRAFTS and isinstance(data, dict):
        return of_drafts(conversation, _drafts_of_format_1(conversation, data))
    if row.kind == DRAFTS:
        return WorkItem(row, TypeAdapter(list[TypedText]).validate_python(data))
    if "ids" not in data:
        # Format 1 held the scenario alone.
        document = conversation.document.replaced_by(Scenario.model_validate(data))
        return of_edit(conversation.with_document(document))
    document = Document.of(Scenario.model_validate(data.get("scenario")), data["ids"])
    return WorkItem(row, conversation.with_document(document))


def _conversation(name: str, items: Mapping[Key, WorkItem]) -> Conversation:
    edit = items.get((EDIT, name))
    if edit and isinstance(edit.value, Conversation):
        return edit.value
    files = [each.value for each in items.values() if isinstance(each.value, Source)]
    original = server_files.original(name, files)
    if original is None:
        raise InputError("the file that it was made to is not here.")
    return original


def _drafts_of_format_1(conversation: Conversation, data: object) -> list[TypedText]:
    """Format 1 named a field by position, as in `cracked-blender-turns-0-steps-1-query`."""
    starts = {
        "".join(f"{each}-" for each in (conversation.id, *place)): part
        for place, part in conversation.document.ids.items()
    }
    drafts = []
    for name, saved in TypeAdapter(dict[str, dict[str, str]]).validate_python(data).items():
        start = max(filter(name.startswith, starts), key=len, default="")
        field, text = name.removeprefix(start), saved.get("text", "")
        problem, digest = saved.get("problem", ""), saved.get("digest", "")
        if field == "yaml" and not problem:
            # A scenario's digest changes when the format gains a key.
            digest = digest_of(read(text).scenario)
        field = "user-0-text" if field == "user" else field
        drafts.append(TypedText(starts.get(start, WHOLE), field, text, problem, digest))
    return drafts
