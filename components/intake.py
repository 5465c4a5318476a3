"""Takes in a visitor's file or pasted text."""

import streamlit as st

from handoff_lens.errors import InputError
from handoff_lens.modes import RECORDED
from handoff_lens.text.words import counted
from handoff_lens.views.findings import caution
from handoff_lens.views.markup import tag

from . import library, shell, text, url
from .conversation import DROPPED_NOTE, Conversation

_PRIVACY = "It stays in memory for your visit. It is never saved, and no one else sees it."


def uploader() -> None:
    st.file_uploader("A log, a trace or a scenario", key="upload", on_change=_uploaded)
    st.caption(_PRIVACY)


def paste_box() -> None:
    with st.form("paste", border=False):
        st.text_area("Or paste one", key="pasted", height=68, placeholder='[{"role": "user", …')
        st.form_submit_button("Import", on_click=_pasted)


def follow_up(*, in_gallery: bool = False, stay: bool = False) -> None:
    """Say why a file was refused, or go where the visitor's next step is."""
    if problem := st.session_state.pop("intake-problem", None):
        text.error(problem)
    arrived: Conversation | None = st.session_state.pop("intake-arrived", None)
    if arrived and in_gallery:
        url.write(open=1)
    elif arrived and not stay and not arrived.timeline.delegations:
        shell.go("Conversations", open="1")


def notes(conversation: Conversation, *, expanded: bool = False) -> None:
    """Every guess that the import made, and everything that it dropped."""
    imported = conversation.imported
    if DROPPED_NOTE in imported.notes:
        text.show(caution(DROPPED_NOTE))
    if imported.notes:
        title = f"Read as {imported.format}, with {counted(len(imported.notes), 'note')}"
        with st.expander(title, expanded=expanded, icon=":material/info:", type="compact"):
            text.show(tag("ul", "hl-notes", (tag("li", "", note) for note in imported.notes)))


def _uploaded() -> None:
    if file := st.session_state["upload"]:
        _take(file.name, file.getvalue())


def _pasted() -> None:
    _take("Pasted text", st.session_state["pasted"].encode("utf-8", "replace"))


def _take(name: str, data: bytes) -> None:
    try:
        conversation = library.add(name, data)
    except InputError as error:
        st.session_state["intake-problem"] = f"{name} was not loaded.\n{error}"
        return
    st.session_state["intake-arrived"] = conversation
    url.write(
        conversation=conversation.id, at=None, set=None, set_modes=None, split=None, sample=None
    )
    if conversation.recorded:
        # The log's own model and API then apply, so that its bill is comparable.
        modes = url.read("modes", "")
        url.write(model=None, api=None, modes=f"{RECORDED.id},{modes}" if modes else None)
