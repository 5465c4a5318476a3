"""The Conversations page: a gallery, or one conversation to read and edit."""

import streamlit as st

from components import (
    drafts,
    editor,
    gallery,
    inputs,
    intake,
    library,
    pickers,
    reader,
    selection,
    shell,
    text,
    undo,
    url,
)
from components.file_names import file_name
from components.yaml_editor import yaml_of
from handoff_lens import editing
from handoff_lens.core.errors import InputError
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
        url.write(conversation=added.id, at=None, agent=None, open=1)


def new_button(label: str) -> None:
    st.button(label, "once-new", icon=":material/add:", on_click=inputs.click(start_one))


shell.begin("Conversations")
shell.style("conversations")
intake.follow_up(in_gallery=True)
if problem := st.session_state.pop("new-problem", None):
    text.error(problem)
if not url.read("open", ""):
    with st.container(horizontal=True, vertical_alignment="center"):
        new_button("New conversation")
        text.show(div("hl-sub", "Write one with forms, or start from a file or an example below."))
    gallery.gallery()
    st.stop()

conversation = selection.conversation()
with st.container(key="conversation-bar", horizontal=True, vertical_alignment="center"):
    st.button("All", icon=":material/arrow_back:", on_click=inputs.click(url.write, open=None))
    pickers.pick_conversation(conversation)
    new_button("New")
    st.space("stretch")
    if conversation.edited:
        reset = inputs.click(library.undo_edits, conversation.id)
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
        text.error("\n".join(["Not compared, because what you typed has a mistake.", *problems]))
        st.button(
            "Discard what was not saved",
            on_click=inputs.click(drafts.discard_refused, conversation),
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
