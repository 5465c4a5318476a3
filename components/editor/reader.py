"""One conversation as a chat, with the points at which it could be handed off."""

import math

import streamlit as st

from components.editor.form import Form
from components.frame import shell
from components.storage.conversation import Conversation
from components.widgets import fields, text
from handoff_lens import editing
from handoff_lens.views import chat

_TURNS_A_PAGE = 20
_SCOPES = {"rest": "the rest of the conversation", "turn": "that turn only"}


def reader(conversation: Conversation) -> None:
    scenario = conversation.scenario
    single = not conversation.timeline.delegations
    if single:
        st.info("One agent does everything here. Pick where a sub-agent should take over.")
    choosing = single or st.toggle("Add a handoff")
    if choosing:
        st.radio("The sub-agent takes", _SCOPES, 0, _SCOPES.__getitem__, "scope", horizontal=True)
    pages = math.ceil(len(scenario.turns) / _TURNS_A_PAGE)
    start = ((st.pagination(pages) if pages > 1 else 1) - 1) * _TURNS_A_PAGE
    turns = range(len(scenario.turns))[start : start + _TURNS_A_PAGE]
    if not choosing:
        text.show(chat.turn(scenario, index) for index in turns)
        return
    form = Form(conversation)
    with st.container(key="once-hand-off", gap=None):
        for index in turns:
            _turn_with_buttons(form, index)


def follow_handoff() -> None:
    """Go to Compare if a handoff has just been made, and show what the new agent received."""
    if choices := st.session_state.pop("handed-off", None):
        shell.go("Compare", **choices)


def _turn_with_buttons(form: Form, index: int) -> None:
    scenario = form.scenario
    turn = scenario.turns[index]
    text.show(chat.user(scenario, index))
    for number, step in enumerate(turn.steps):
        part = form.document.ids["turns", index, "steps", number]
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            text.show(chat.step(step, turn.to or scenario.agents[0].name))
            hand_off = fields.click(_hand_off, form, part)
            st.button("Hand off here", form.name("hand-off", part), on_click=hand_off, size="small")


def _hand_off(form: Form, step: str) -> None:
    for_good = st.session_state["scope"] == "rest"
    if changed := form.apply(lambda document: editing.hand_off(document, step, for_good=for_good)):
        added = changed.scenario.agents[-1].name
        visit = next(each for each in changed.timeline.delegations if each.agent == added)
        st.session_state["handed-off"] = {"conversation": changed.id, "at": visit.moments[0].key}
