"""Forms that write a whole conversation. A refused edit keeps its text and the last good one."""

from functools import partial

import streamlit as st

from components.editor import turn_forms
from components.editor.form import Form
from components.editor.yaml_editor import yaml_editor
from components.storage.conversation import Conversation
from components.widgets import text
from components.widgets.secret_words import HOW_TO_TYPE, KIND_CHOICES, as_typed, from_typed
from handoff_lens import editing
from handoff_lens.errors import Place
from handoff_lens.scenario import Call, Scenario


def editor(conversation: Conversation) -> None:
    form = Form(conversation)
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        form.line("Title", ("title",), form.scenario.title)
        form.undo_button()
    with st.container(key="form-problem-slot"):
        if problem := st.session_state.pop("form-problem", None):
            text.error(problem)
    sections = {
        "Agents": _agents,
        "Messages": turn_forms.messages,
        "Add a turn": turn_forms.new_turn,
        "Tools": _tools,
        "About": _about,
        "YAML": yaml_editor,
    }
    # Tabs that the server follows jump back when two are clicked before it has answered.
    for tab, section in zip(st.tabs(list(sections)), sections.values(), strict=True):
        with tab:
            section(form)


def _agents(form: Form) -> None:
    agents = form.scenario.agents
    with st.container(horizontal=True, vertical_alignment="bottom"):
        index = form.pick("Agent", [agent.name for agent in agents])
        agent, place = agents[index], ("agents", index)
        form.button("Add agent", (), partial(_add_agent, form))
        form.delete("Delete agent", place, disabled=len(agents) == 1)
    with st.container(horizontal=True):
        form.line("Name", (*place, "name"), agent.name, _rename)
        unset = "The first agent's" if index else "The default"
        form.line("Model", (*place, "model"), agent.model, placeholder=unset)
    form.area("What other agents are told", (*place, "description"), agent.description)
    form.area("Instructions", (*place, "instructions"), agent.instructions)
    form.texts(
        "Must not see",
        (*place, "must_not_see"),
        list(map(as_typed, agent.must_not_see)),
        partial(from_typed, known=agent.must_not_see),
        suggestions=KIND_CHOICES,
        placeholder="Pick a kind, or type a text",
        help=HOW_TO_TYPE,
    )
    # Leaving a field is what saves it. The button gives people somewhere to go.
    st.button("Save agent")


def _add_agent(form: Form) -> None:
    if form.apply(editing.add_agent):
        form.turn_to("Agent", len(form.scenario.agents) - 1)


def _rename(scenario: Scenario, place: Place, name: str) -> Scenario:
    return editing.update_agent(scenario, editing.value_at(scenario, place), name=name)


def _tools(form: Form) -> None:
    tools = list(dict.fromkeys(s.call for _, _, s in form.scenario.walk() if isinstance(s, Call)))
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
        tool = tools[min(form.picked("Tool"), len(tools) - 1)]
        form.apply(lambda scenario: editing.tool_to_agent(scenario, tool))

    form.button("Mark as a sub-agent", (), mark)


def _about(form: Form) -> None:
    form.area("Description", ("description",), form.scenario.description)
    form.area("The first agent's greeting", ("greeting",), form.scenario.greeting)
