"""The Conversations page: a gallery, or one conversation to read and edit."""

import streamlit as st

from components.editor import editor, gallery, reader
from components.editor.yaml_editor import yaml_of
from components.frame import intake, pickers, selection, shell
from components.storage import drafts, library, undo
from components.widgets import address, fields, text
from components.widgets.file_names import file_name
from handoff_lens import editing
from handoff_lens.errors import InputError
from handoff_lens.importers import dump_scenario
from handoff_lens.views.markup import div, tag


def start_one() -> None:
    # A file is known by its content, so a title that has since been changed is still taken.
    originals = [source.first() for source in library.own()]
    taken = [each.scenario.title for each in (*originals, *map(library.latest, originals))]
    blank = editing.blank(taken)
    try:
        added = library.add(file_name(blank.title, "yaml"), dump_scenario(blank).encode())
    except InputError as error:
        st.session_state["new-problem"] = f"No conversation was started, because {error}"
    else:
        address.write(conversation=added.id, at=None, agent=None, open=1)


def new_button(label: str) -> None:
    st.button(label, "once-new", icon=":material/add:", on_click=fields.click(start_one))


with shell.page("Conversations"):
    shell.style("conversations")
    intake.follow_up(in_gallery=True)
    if problem := st.session_state.pop("new-problem", None):
        text.error(problem)
    if not address.read("open", ""):
        with st.container(horizontal=True, vertical_alignment="center"):
            new_button("New conversation")
            text.show(
                div("hl-sub", "Write one with forms, or start from a file or an example below.")
            )
        gallery.gallery()
        address.show()
        st.stop()

    conversation = selection.conversation()
    with st.container(key="conversation-bar", horizontal=True, vertical_alignment="center"):
        st.button(
            "All", icon=":material/arrow_back:", on_click=fields.click(address.write, open=None)
        )
        pickers.pick_conversation(conversation)
        new_button("New")
        st.space("stretch")
        if conversation.edited:
            reset = fields.click(library.undo_edits, conversation.id)
            st.button("Reset to the original", "once-reset", on_click=reset)
        # Not a function, whose file is lost if a run ends between the click and the request for it.
        st.download_button(
            "Download",
            yaml_of(conversation),
            file_name(conversation.scenario.title, "yaml"),
            "application/yaml",
            key="download",
            on_click="ignore",
            icon=":material/download:",
        )
        comparing = st.button("Compare", "once-compare", type="primary")
    problems = drafts.problems(conversation)
    if comparing and not problems:
        shell.go("Compare")
    with st.container(key="refusal-slot"):
        if comparing:
            text.error(
                "\n".join(["Not compared, because what you typed has a mistake.", *problems])
            )
            st.button(
                "Discard what was not saved",
                on_click=fields.click(drafts.discard_refused, conversation),
            )
    with st.container(key="removals-slot"):
        undo.recent(conversation.id)

    scenario = conversation.scenario
    text.show(tag("h2", "", scenario.title), tag("p", "hl-faint", scenario.description))
    intake.notes(conversation, expanded=True)
    chat, forms = st.container(key="workbench").columns([6, 5], gap="medium")
    with chat:
        reader.reader(conversation)
    with forms:
        editor.editor(conversation)
