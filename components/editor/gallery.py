"""The shelf of conversations: the visitor's own, and the fixtures."""

import streamlit as st

from components.frame import intake, shell
from components.storage import keeping, library, undo, visitor
from components.storage.conversation import Conversation, Source
from components.widgets import address, fields, text
from handoff_lens.importers import FORMATS
from handoff_lens.text.words import counted
from handoff_lens.views.chat import summary_card


def gallery() -> None:
    text.section("Bring your own", f"Formats: {', '.join(FORMATS)}.")
    upload, paste = st.columns(2)
    with upload:
        intake.uploader()
    with paste:
        intake.paste_box()
    _own()
    text.section("Examples", "Each teaches one thing, and no mode wins them all.")
    with st.grid(4, min_column_width=250, gap="xsmall"):
        for conversation in library.examples():
            _card(conversation, conversation.scenario.description)


def _own() -> None:
    work, sources = visitor.work(), [*library.own(), *library.copies()]
    problems = [*library.served()[1], *work.unreadable]
    if work.is_empty and not sources and not problems:
        return
    text.section("Yours")
    # Before the cards, so that work which breaks the page can still be deleted.
    keeping.summary()
    if sources:
        with st.grid(4, min_column_width=250, gap="xsmall"):
            for source in sources:
                conversation = library.latest(source.first())
                size = counted(len(source.entries), "conversation")
                _card(conversation, f"{source.name}: {conversation.imported.format}, {size}.")
    undo.recent()
    if problems:
        with st.expander(f"{counted(len(problems), 'file')} could not be read"):
            text.warning("\n".join(problems))


def _card(conversation: Conversation, about: str) -> None:
    name, source = conversation.id, conversation.source
    if conversation.edited:
        about = f"Edited by you. {about}"
    with st.container(border=True, height="stretch", gap="xsmall"):
        text.show(summary_card(conversation.timeline, about))
        st.space("stretch")
        with st.container(horizontal=True, gap="xsmall"):
            if st.button("Compare", key=f"compare-{name}", size="small", type="primary"):
                shell.go("Compare", conversation=name, at="")
            opening = fields.click(address.write, conversation=name, at=None, open=1)
            st.button("Read and edit", f"open-{name}", size="small", on_click=opening)
            if source.is_upload:
                removing = fields.click(_remove, source)
                st.button("Remove", f"remove-{name}", size="small", on_click=removing)


def _remove(source: Source) -> None:
    library.remove(source)
    if address.read("conversation", "").partition(".")[0] == source.id:
        address.write(conversation=None, at=None)
