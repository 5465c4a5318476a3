"""The editor: forms that write a whole conversation, or its YAML."""

from typing import Any

import streamlit as st

from components.editor import turn_forms, yaml_editor
from components.editor.form import Form, row
from components.storage.conversation import Conversation
from components.widgets import fields
from components.widgets.secret_words import HOW_TO_TYPE, KIND_CHOICES, as_typed, from_typed
from handoff_lens import editing
from handoff_lens.editing import WHOLE, Document
from handoff_lens.scenario import Call

_VIEWS = {"forms": "Forms", "yaml": "YAML"}


def editor(conversation: Conversation) -> None:
    form, view = Form(conversation), "yaml" if shows_yaml(conversation) else "forms"

    def turn_to(picked: str) -> None:
        st.session_state[_view_key(conversation)] = picked

    with st.container(key="editor-bar", horizontal=True, horizontal_alignment="distribute"):
        choice = fields.segments(form.name("view"), _VIEWS, view, turn_to)
        st.segmented_control("Edit as", label_visibility="collapsed", **choice)
        form.undo_button("Undo")
    # Never both, since a change in one would replace what is being typed into the other.
    if view == "yaml":
        yaml_editor.box(conversation)
    else:
        _forms(form)


def shows_yaml(conversation: Conversation) -> bool:
    """The editor opens on YAML that waits to be mended, and otherwise on the forms."""
    first = "yaml" if yaml_editor.is_refused(conversation) else "forms"
    return bool(st.session_state.setdefault(_view_key(conversation), first) == "yaml")


def must_not_see(form: Form, label: str, agent: str, **options: Any) -> None:
    """The field for what an agent, given by name, must not see."""
    part, rules = editing.agent_ids(form.document)[agent], form.scenario.agent(agent).must_not_see

    def edit(document: Document, typed: list[str]) -> Document:
        return editing.update(document, part, must_not_see=[from_typed(t, rules) for t in typed])

    texts = list(map(as_typed, rules))
    form.texts(label, part, "must_not_see", texts, edit, help=HOW_TO_TYPE, **options)


def _view_key(conversation: Conversation) -> str:
    return f"editor-view-{conversation.id}"


def _forms(form: Form) -> None:
    form.line("Title", WHOLE, "title", form.scenario.title)
    sections = {
        "Agents": _agents,
        "Messages": turn_forms.messages,
        "Add a turn": turn_forms.new_turn,
        "Tools": _tools,
        "About": _about,
    }
    # Tabs that the server follows jump back when two are clicked before it has answered.
    for tab, section in zip(st.tabs(list(sections)), sections.values(), strict=True):
        with tab:
            section(form)
    st.caption("A field is saved when you leave it.")


def _agents(form: Form) -> None:
    names = {part: name for name, part in editing.agent_ids(form.document).items()}
    with row():
        part = form.pick("Agent", names)
        form.button("Add agent", WHOLE, lambda: _add_agent(form))
        form.delete_button("Delete agent", part, disabled=len(names) == 1)
    agent = form.scenario.agent(names[part])

    def rename(document: Document, name: str) -> Document:
        return editing.rename(document, part, name)

    with st.container(horizontal=True):
        form.line("Name", part, "name", agent.name, rename)
        unset = "The default" if agent is form.scenario.agents[0] else "The first agent's"
        form.line("Model", part, "model", agent.model, placeholder=unset)
    form.area("What other agents are told", part, "description", agent.description)
    form.area("Instructions", part, "instructions", agent.instructions)
    hint = "Pick a kind, or type a text"
    must_not_see(form, "Must not see", agent.name, suggestions=KIND_CHOICES, placeholder=hint)


def _add_agent(form: Form) -> None:
    if changed := form.apply(editing.add_agent):
        form.turn_to("Agent", changed.document.ids["agents", len(changed.scenario.agents) - 1])


def _tools(form: Form) -> None:
    tools = {step.call: step.call for _, _, step in form.scenario.walk() if isinstance(step, Call)}
    if not tools:
        st.caption("This conversation calls no tool. Add a call under Messages.")
        return
    st.caption(
        "In most logs an agent that is called as a tool looks like any other tool. Marked as a "
        "sub-agent, each call becomes a delegation: its input is the query, and its result the "
        "answer."
    )
    form.pick("Tool", tools)

    def mark() -> None:
        form.apply(lambda document: editing.tool_to_agent(document, form.picked("Tool")))

    form.button("Mark as a sub-agent", WHOLE, mark)


def _about(form: Form) -> None:
    form.area("Description", WHOLE, "description", form.scenario.description)
    form.area("The first agent's greeting", WHOLE, "greeting", form.scenario.greeting)
