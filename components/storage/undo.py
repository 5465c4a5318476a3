"""Offers to undo a Reset or a Remove: in a notice at once, and later under Conversations."""

from collections.abc import Collection

import streamlit as st

from components.storage import visitor
from components.storage.work import Removal
from components.storage.work_items import Key
from components.widgets import address, fields, text
from handoff_lens.text.words import counted


def remove(words: str, keys: Collection[Key]) -> None:
    """Take items of the visitor's work away. `words` tell them what was done."""
    visitor.work().remove(words, keys)
    st.session_state["undo-notice"] = address.page()


def notice() -> None:
    """Stays until it is answered, or the visitor goes to another page."""
    removals = visitor.work().removals
    if not removals or st.session_state.get("undo-notice") != address.page():
        _dismiss()
        return
    with st.container(key="undo-notice-bar", horizontal=True, vertical_alignment="center"):
        _offer(removals[-1], "Undo")
        st.button("Dismiss", "undo-dismiss", type="tertiary", size="small", on_click=_dismiss)


def recent(conversation_id: str = "") -> None:
    """All that can be put back, or only what was taken from one conversation."""
    removals = visitor.work().removals
    if conversation_id:
        removals = [r for r in removals if any(p.row.id == conversation_id for p in r.contents)]
    if removals:
        with st.expander(f"{counted(len(removals), 'change')} can be taken back", type="compact"):
            for removal in reversed(removals):
                with st.container(horizontal=True, vertical_alignment="center", width=520):
                    _offer(removal, "Put back")


def _offer(removal: Removal, label: str) -> None:
    text.show(removal.words)
    st.button(label, f"{label}-{removal.id}", size="small", on_click=fields.click(_undo, removal))


def _undo(removal: Removal) -> None:
    work = visitor.work()
    before = {each.id for each in work.removals}
    work.undo(removal)
    has_displaced_work = any(each.id not in before for each in work.removals)
    st.session_state["undo-notice"] = address.page() if has_displaced_work else None


def _dismiss() -> None:
    st.session_state.pop("undo-notice", None)
