"""One conversation as a chat, with the points at which it could be handed off."""

import math

import streamlit as st

from components.frame import shell
from components.storage import library
from components.storage.conversation import Conversation
from components.widgets import text
from handoff_lens import editing
from handoff_lens.errors import InputError
from handoff_lens.views import chat

_TURNS_A_PAGE = 20
_SCOPES = {"rest": "the rest of the conversation", "turn": "that turn only"}


def reader(conversation: Conversation) -> None:
    scenario = conversation.scenario
    single = not conversation.timeline.delegations
    if single:
        st.info("One agent does everything here. Pick where a sub-agent should take over.")
    with st.container(horizontal=True, vertical_alignment="center"):
        choosing = single or st.toggle("Add a handoff")
        if choosing:
            st.radio(
                "The sub-agent takes", _SCOPES, 0, _SCOPES.__getitem__, "scope", horizontal=True
            )
    pages = math.ceil(len(scenario.turns) / _TURNS_A_PAGE)
    start = ((st.pagination(pages) if pages > 1 else 1) - 1) * _TURNS_A_PAGE
    turns = range(len(scenario.turns))[start : start + _TURNS_A_PAGE]
    if not choosing:
        text.show(chat.turn(scenario, index) for index in turns)
        return
    with st.container(key="once-hand-off", gap=None):
        for index in turns:
            _turn_with_buttons(conversation, index)


def _turn_with_buttons(conversation: Conversation, index: int) -> None:
    scenario = conversation.scenario
    turn = scenario.turns[index]
    text.show(chat.user(scenario, index))
    for number, step in enumerate(turn.steps):
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            text.show(chat.step(step, turn.to or scenario.agents[0].name))
            if st.button("Hand off here", f"hand-off-{index}-{number}", size="small"):
                _hand_off(conversation, index, number)


def _hand_off(conversation: Conversation, turn: int, step: int) -> None:
    for_good = st.session_state["scope"] == "rest"
    try:
        scenario = editing.hand_off(conversation.scenario, turn, step, for_good=for_good)
    except InputError as error:
        text.error(str(error))
        return
    library.edit(conversation, scenario)
    delegations = library.latest(conversation).timeline.delegations
    added = next(visit for visit in delegations if visit.agent == scenario.agents[-1].name)
    shell.go("Compare", conversation=conversation.id, at=added.moments[0].key)
