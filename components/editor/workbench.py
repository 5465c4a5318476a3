"""One open conversation: its toolbar, the chat, and the editor beside it."""

import streamlit as st

from components.editor import editor, gallery, reader, yaml_editor
from components.editor.form import refusals
from components.frame import intake, pickers, selection, shell
from components.storage import drafts, library, undo
from components.storage.conversation import Conversation
from components.widgets import address, fields, text
from components.widgets.file_names import file_name
from handoff_lens import editing
from handoff_lens.views.markup import tag


def workbench() -> None:
    reader.follow_handoff()
    with st.container(key="missing-slot"):
        conversation = selection.conversation()
    _toolbar(conversation)
    chat, forms = st.container(key="workbench").columns([6, 5], gap="medium")
    # Whatever an edit can add or resize goes in this column, so that the fields stay put.
    with chat:
        refusals(conversation)
        with st.container(key="notes-slot"):
            undo.recent(conversation.id)
            intake.notes(conversation, expanded=True)
        scenario = conversation.scenario
        text.show(tag("h2", "", scenario.title), tag("p", "hl-faint", scenario.description))
        reader.reader(conversation)
    with forms:
        editor.editor(conversation)


def _toolbar(conversation: Conversation) -> None:
    with st.container(
        key="conversation-bar", horizontal=True, vertical_alignment="center", gap="xsmall"
    ):
        closing = fields.click(address.write, open=None)
        st.button("All", icon=":material/arrow_back:", on_click=closing)
        pickers.pick_conversation(conversation)
        gallery.new_button("New")
        st.space("stretch")
        # One that was written from nothing has no original to go back to.
        if not editing.is_blank(conversation.original.scenario):
            reset, untouched = fields.click(library.reset, conversation.id), not conversation.edited
            st.button("Reset to the original", "once-reset", on_click=reset, disabled=untouched)
        st.download_button(
            "Download",
            yaml_editor.download(conversation, is_in_view=editor.shows_yaml(conversation)),
            file_name(conversation.scenario.title, "yaml"),
            "application/yaml",
            key="download",
            on_click="ignore",
            icon=":material/download:",
        )
        with st.container(key="to-compare", width=116):
            _compare(conversation)


def _compare(conversation: Conversation) -> None:
    """A link to Compare or, while a field holds a mistake, a menu that says what to mend."""
    problems = drafts.problems(conversation)
    if not problems:
        shell.link_button("Compare", "Compare", "compare", conversation=conversation.id)
        return
    with st.popover("Compare", width="stretch"):
        text.error("\n".join(["First mend or discard what was not saved.", *problems]))
        discard = fields.click(drafts.discard_refused, conversation)
        st.button("Discard what was not saved", on_click=discard)
