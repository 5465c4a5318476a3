"""The Conversations page: a gallery, or one conversation to read and edit."""

import streamlit as st

from components import (
    editor,
    gallery,
    intake,
    library,
    pickers,
    reader,
    selection,
    shell,
    text,
    url,
)
from handoff_lens.views.markup import tag

shell.begin("Conversations")
intake.follow_up(in_gallery=True)
if not url.read("open", ""):
    gallery.gallery()
    st.stop()

conversation = selection.conversation()
with st.container(horizontal=True, vertical_alignment="center"):
    st.button("All", icon=":material/arrow_back:", on_click=url.write, kwargs={"open": None})
    pickers.pick_conversation(conversation)
    st.space("stretch")
    if conversation.edited:
        st.button("Reset to the original", on_click=library.undo_edits, args=[conversation.id])
    st.download_button(
        "Download",
        lambda: conversation.yaml,
        f"{conversation.id}.yaml",
        "application/yaml",
        on_click="ignore",
        icon=":material/download:",
    )
    if st.button("Compare", type="primary"):
        shell.go("Compare")

scenario = conversation.scenario
text.show(tag("h2", "", scenario.title), tag("p", "hl-faint", scenario.description))
intake.notes(conversation, expanded=True)
chat, forms = st.columns([6, 5], gap="medium")
with chat:
    reader.reader(conversation)
with forms:
    editor.editor(conversation)
