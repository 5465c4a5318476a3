"""Forms that edit a conversation. A refused edit keeps its text and the last good scenario."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from handoff_lens import editing
from handoff_lens.errors import InputError, Place
from handoff_lens.scenario import Call, Delegate, Say, Scenario
from handoff_lens.text.words import quote

from . import library, text
from .conversation import Conversation
from .yaml_editor import yaml_editor


def editor(conversation: Conversation) -> None:
    forms = {"Agents": _agents, "Messages": _messages, "Add a turn": _new_turn, "Tools": _tools}
    *tabs, yaml_tab = st.tabs([*forms, "YAML"], key="editor-tab", on_change="rerun")
    # Hidden forms are drawn too, or a change of tab would drop what was typed in them.
    for tab, form in zip(tabs, forms.values(), strict=True):
        with tab:
            form(conversation)
    if yaml_tab.open:
        with yaml_tab:
            yaml_editor(conversation)


def _agents(conversation: Conversation) -> None:
    scenario = conversation.scenario
    names = [agent.name for agent in scenario.agents]
    index = _pick(conversation, "Agent", names)
    agent = scenario.agents[index]
    with _form(conversation, f"agent-{index}") as key:
        values = {
            "name": st.text_input("Name", agent.name, key=f"{key}-name"),
            "description": _area("What other agents are told", agent.description, f"{key}-about"),
            "instructions": _area("Instructions", agent.instructions, f"{key}-instructions"),
        }
        _submit(
            conversation, "Save agent", lambda: editing.update_agent(scenario, agent.name, **values)
        )


def _messages(conversation: Conversation) -> None:
    scenario = conversation.scenario
    labels = [f"{n}. {quote(turn.words, 50)}" for n, turn in enumerate(scenario.turns, 1)]
    index = _pick(conversation, "Turn", labels)
    with _form(conversation, f"turn-{index}") as key:
        changes: dict[Place, object] = {}
        for number, (place, label, before) in enumerate(_texts(scenario, index)):
            after = _area(text.literal(label), before, f"{key}-{number}")
            if after != before:
                changes[place] = after
                changes |= {(*place[:-1], "query_derived"): False} if place[-1] == "query" else {}
        _submit(conversation, "Save messages", lambda: editing.update(scenario, changes))


def _texts(scenario: Scenario, index: int) -> Iterator[tuple[Place, str, str]]:
    """Each text of a turn: its place, a label and its value."""
    turn = scenario.turns[index]
    for number, part in enumerate(turn.parts):
        inner = () if isinstance(turn.user, str) else (number, "text")
        if part.text is not None:
            yield ("turns", index, "user", *inner), "The user says", part.text
    for place, agent, step in scenario.walk():
        if place[1] != index:
            continue
        if isinstance(step, Say):
            yield (*place, "say"), f"{agent} says", step.say
        elif step.text:
            yield (*place, "text"), f"{agent} says", step.text
        if isinstance(step, Delegate):
            yield (*place, "query"), f"Query from {agent} to {step.delegate}", step.query
        elif isinstance(step, Call):
            yield (*place, "result"), f"{step.call} returns", step.output


def _new_turn(conversation: Conversation) -> None:
    scenario = conversation.scenario
    with _form(conversation, "new-turn") as key:
        user = _area("The user says", "", f"{key}-user")
        agent = st.selectbox(
            "Answered by", [each.name for each in scenario.agents], key=f"{key}-by"
        )
        reply = _area("The answer", "", f"{key}-reply")
        _submit(conversation, "Add turn", lambda: editing.add_turn(scenario, user, reply, agent))


def _tools(conversation: Conversation) -> None:
    scenario = conversation.scenario
    tools = list(dict.fromkeys(s.call for _, _, s in scenario.walk() if isinstance(s, Call)))
    if not tools:
        st.caption("This conversation calls no tool.")
        return
    st.caption(
        "In most logs an agent that is called as a tool looks like any other tool. Marked as a "
        "sub-agent, each call becomes a delegation: its input is the query, and its result the "
        "answer."
    )
    with _form(conversation, "tool") as key:
        tool = st.selectbox("Tool", tools, key=f"{key}-tool")
        _submit(conversation, "Mark as a sub-agent", lambda: editing.tool_to_agent(scenario, tool))


def _pick(conversation: Conversation, label: str, choices: list[str]) -> int:
    """Streamlit knows a choice by its words, which a save may change, so we keep its place."""
    key = f"editor-{label.lower()}"
    kept = f"{key}-of-{conversation.id}"
    st.session_state[key] = min(st.session_state.get(kept, 0), len(choices) - 1)
    return st.selectbox(
        label,
        range(len(choices)),
        format_func=choices.__getitem__,
        key=key,
        on_change=lambda: st.session_state.update({kept: st.session_state[key]}),
    )


@contextmanager
def _form(conversation: Conversation, name: str) -> Iterator[str]:
    """Gives a prefix for keys. It changes with the scenario, which refills the fields."""
    key = f"{name}-{conversation.digest[:12]}"
    with st.form(key, border=False):
        yield key


def _area(label: str, value: str, key: str) -> str:
    lines = value.count("\n") + len(value) // 70
    return st.text_area(label, value, height=min(68 + 22 * max(lines - 1, 0), 280), key=key)


def _submit(conversation: Conversation, label: str, change: Callable[[], Scenario]) -> None:
    if not st.form_submit_button(label):
        return
    try:
        library.edit(conversation, change())
    except InputError as error:
        text.error(f"Not saved. {error}")
    else:
        st.rerun()
