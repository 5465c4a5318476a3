"""Text as it was typed into the editor. If it is refused, it stays until mended or discarded."""

import streamlit as st

from components.storage import library, visitor, work_items
from components.storage.conversation import Conversation
from components.storage.work_items import TypedText


def of(conversation: Conversation) -> list[TypedText]:
    item = visitor.work().contents.get((work_items.DRAFTS, conversation.id))
    return item.value if item and isinstance(item.value, list) else []


def find(conversation: Conversation, part: str, field: str) -> TypedText | None:
    return next((d for d in of(conversation) if (d.part, d.field) == (part, field)), None)


def keep(conversation: Conversation, draft: TypedText) -> None:
    if library.find(conversation.id) is None:
        # Among the visitor's work, it would bring back something of what they deleted.
        _strays()[draft.part, draft.field] = draft
        return
    with visitor.work().lock:
        _replace(conversation, [*_without(conversation, draft.part, draft.field), draft])


def drop(conversation: Conversation, part: str, field: str) -> None:
    with visitor.work().lock:
        _replace(conversation, _without(conversation, part, field))


def problems(conversation: Conversation) -> list[str]:
    """Why the conversation is not what its fields show."""
    return [each.problem for each in _refused(conversation)]


def discard_refused(conversation: Conversation) -> None:
    for draft in _refused(conversation):
        drop(conversation, draft.part, draft.field)


def without_a_field(conversation: Conversation | None) -> list[TypedText]:
    """Drafts whose part is gone, and those that this tab typed into a deleted conversation."""
    strays = list(_strays().values())
    if conversation is None:
        return strays
    return strays + [each for each in of(conversation) if not conversation.document.has(each.part)]


def discard(conversation: Conversation | None, draft: TypedText) -> None:
    if not _strays().pop((draft.part, draft.field), None) and conversation:
        drop(conversation, draft.part, draft.field)


def forget_strays() -> None:
    _strays().clear()


def _refused(conversation: Conversation) -> list[TypedText]:
    return [d for d in of(conversation) if d.problem and conversation.document.has(d.part)]


def _without(conversation: Conversation, part: str, field: str) -> list[TypedText]:
    return [each for each in of(conversation) if (each.part, each.field) != (part, field)]


def _replace(conversation: Conversation, drafts: list[TypedText]) -> None:
    if not drafts:
        visitor.work().drop([(work_items.DRAFTS, conversation.id)])
    elif drafts != of(conversation):
        visitor.work().put(work_items.of_drafts(conversation, drafts))


def _strays() -> dict[tuple[str, str], TypedText]:
    strays: dict[tuple[str, str], TypedText] = st.session_state.setdefault("stray-drafts", {})
    return strays
