"""Text as it was typed into the editor. If it is refused, it stays until mended or discarded."""

from collections.abc import Mapping

from components.storage import pieces, visitor
from components.storage.conversation import Conversation
from components.storage.pieces import Draft

YAML = "yaml"


def of(conversation: Conversation) -> Mapping[str, Draft]:
    """A conversation's drafts, by field."""
    piece = visitor.work().pieces.get((pieces.DRAFTS, conversation.id))
    return piece.value if piece and isinstance(piece.value, dict) else {}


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
        visitor.work().drop([(pieces.DRAFTS, conversation.id)])
    elif drafts != of(conversation):
        visitor.work().put(pieces.of_drafts(conversation, drafts))
