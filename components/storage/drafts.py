"""Text as it was typed into the editor. If it is refused, it stays until mended or discarded."""

from collections.abc import Mapping

from components.storage import visitor, work_items
from components.storage.conversation import Conversation
from components.storage.work_items import Draft

YAML = "yaml"


def of(conversation: Conversation) -> Mapping[str, Draft]:
    """A conversation's drafts, by field."""
    item = visitor.work().contents.get((work_items.DRAFTS, conversation.id))
    return item.value if item and isinstance(item.value, dict) else {}


def keep(conversation: Conversation, field: str, draft: Draft) -> None:
    _replace(conversation, {**of(conversation), field: draft})


def drop(conversation: Conversation, *fields: str) -> None:
    _replace(conversation, {name: d for name, d in of(conversation).items() if name not in fields})


def discard_refused(conversation: Conversation) -> None:
    drop(conversation, *(name for name, draft in of(conversation).items() if draft.problem))


def problems(conversation: Conversation) -> list[str]:
    return [draft.problem for draft in of(conversation).values() if draft.problem]


def _replace(conversation: Conversation, drafts: dict[str, Draft]) -> None:
    if not drafts:
        visitor.work().drop([(work_items.DRAFTS, conversation.id)])
    elif drafts != of(conversation):
        visitor.work().put(work_items.of_drafts(conversation, drafts))
