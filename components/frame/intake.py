"""Takes in a visitor's file or pasted text."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from components.frame import shell
from components.storage import keeping, library
from components.storage.conversation import DROPPED_NOTE, Conversation
from components.widgets import address, fields, text
from handoff_lens.core.errors import InputError
from handoff_lens.importers.decode.stream import Progress
from handoff_lens.modes import RECORDED
from handoff_lens.text.words import counted
from handoff_lens.views.findings import caution
from handoff_lens.views.markup import tag

_SLOW_BYTES = 1_000_000


def uploader() -> None:
    st.file_uploader("A log, a trace or a scenario", key="upload", on_change=_uploaded)
    # The callback is missed if the session is new, as after a restart, or if a click cuts it short.
    if _waiting_file():
        _uploaded()
        st.rerun()
    keeping.where()


def paste_box() -> None:
    with st.form("paste", border=False):
        st.text_area("Or paste one", key="pasted", height=68, placeholder='[{"role": "user", …')
        st.form_submit_button("Import", on_click=fields.click(_pasted))


def follow_up(*, in_gallery: bool = False, stay: bool = False) -> None:
    """Say why a file was refused, or go where the visitor's next step is."""
    # Always drawn, since a change in what comes before the upload menu would close it.
    with st.empty():
        problem, place = st.session_state.get("intake-problem", ("", None))
        if place == _place():
            text.error(problem)
        else:
            st.session_state.pop("intake-problem", None)
    arrived: Conversation | None = st.session_state.pop("intake-arrived", None)
    if arrived and in_gallery:
        address.write(open=1)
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


def _waiting_file() -> UploadedFile | None:
    file, taken = st.session_state.get("upload"), st.session_state.get("intake-taken")
    return file if isinstance(file, UploadedFile) and file.file_id != taken else None


def _uploaded() -> None:
    if file := _waiting_file():
        _take(file.name, file.getvalue())
        st.session_state["intake-taken"] = file.file_id


def _place() -> object:
    """A refusal stays for as long as the visitor does, and not only until the next run."""
    return address.page(), address.read("conversation", ""), address.read("open", "")


def _pasted() -> None:
    _take("Pasted text", st.session_state["pasted"].encode("utf-8", "replace"))


@contextmanager
def _progress(size: int) -> Iterator[Progress | None]:
    """A small file gets no bar, which would only shift the page."""
    if size < _SLOW_BYTES:
        yield None
        return
    bar = st.empty()

    def draw(share: float) -> None:
        bar.progress(share, "Reading the file")

    draw(0)
    try:
        yield draw
    finally:
        bar.empty()


def _take(name: str, data: bytes) -> None:
    try:
        with _progress(len(data)) as progress:
            conversation = library.add(name, data, progress)
    except InputError as error:
        st.session_state["intake-problem"] = f"{name} was not loaded.\n{error}", _place()
        return
    st.session_state.pop("intake-problem", None)
    st.session_state["intake-arrived"] = conversation
    address.write(
        conversation=conversation.id, at=None, set=None, set_modes=None, split=None, sample=None
    )
    if conversation.recorded:
        # The log's own model and API then apply, so that its bill is comparable.
        modes = address.read("modes", "")
        address.write(model=None, api=None, modes=f"{RECORDED.id},{modes}" if modes else None)
