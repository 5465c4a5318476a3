"""The shelf of conversations: the visitor's own, and the fixtures."""

from contextlib import suppress

import streamlit as st

from components.editor.form import refusals, refuse
from components.frame import intake, shell
from components.storage import keeping, library, undo, visitor
from components.storage.conversation import Conversation, Source
from components.widgets import address, fields, text
from handoff_lens.core.errors import InputError
from handoff_lens.importers import FORMATS
from handoff_lens.text.words import counted
from handoff_lens.views.chat import summary_card
from handoff_lens.views.markup import div


def gallery() -> None:
    refusals(None)
    with st.container(horizontal=True, vertical_alignment="center"):
        new_button("New conversation")
        text.show(div("hl-sub", "Write one with forms, or start from a file or an example below."))
    text.section("Bring your own", f"Formats: {', '.join(FORMATS)}.")
    upload, paste = st.columns(2)
    with upload:
        intake.uploader()
    with paste:
        intake.paste_box()
    picked = _picked()
    with st.container(key="own-slot"):
        _own(picked)
    text.section("Examples", "Each teaches one thing, and no mode wins them all.")
    with st.grid(4, min_column_width=250, gap="xsmall"):
        if picked and picked.source.shipped and picked.is_one_of_many:
            _card(picked, _about_the_file(picked))
        for conversation in library.examples():
            _card(conversation, conversation.scenario.description)


def new_button(label: str) -> None:
    st.button(label, "once-new", icon=":material/add:", on_click=fields.click(_start_one))


def _start_one() -> None:
    try:
        added = library.add_blank()
    except InputError as error:
        refuse(f"No conversation was started, because {error}")
    else:
        address.write(conversation=added.id, at=None, agent=None, open=1)


def _picked() -> Conversation | None:
    with suppress(InputError):
        return library.find(address.read("conversation", ""))
    return None


def _own(picked: Conversation | None) -> None:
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
                # A file has one card, for the conversation that is picked in it or its first.
                is_picked = picked and picked.source.id == source.id
                conversation = picked if picked and is_picked else library.latest(source.first())
                _card(conversation, _about_the_file(conversation))
    undo.recent()
    if problems:
        with st.expander(f"{counted(len(problems), 'file')} could not be read"):
            text.warning("\n".join(problems))


def _about_the_file(conversation: Conversation) -> str:
    source = conversation.source
    size = counted(len(source.entries), "conversation")
    return f"{source.name}: {conversation.imported.format}, {size}."


def _card(conversation: Conversation, about: str) -> None:
    name, source = conversation.id, conversation.source
    if conversation.edited:
        about = f"Edited by you. {about}"
    with st.container(border=True, height="stretch", gap="xsmall"):
        text.show(summary_card(conversation.timeline, about))
        st.space("stretch")
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            shell.link_button("Compare", "Compare", f"compare-{name}", conversation=name, at="")
            opening = fields.click(address.write, conversation=name, at=None, open=1)
            st.button("Read and edit", f"open-{name}", size="small", on_click=opening)
            if source.is_upload:
                removing = fields.click(_remove, source)
                st.button("Remove", f"once-remove-{name}", size="small", on_click=removing)


def _remove(source: Source) -> None:
    library.remove(source)
    if address.read("conversation", "").partition(".")[0] == source.id:
        address.write(conversation=None, at=None)
