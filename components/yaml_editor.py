"""The scenario as YAML. What was typed is kept, valid or not, until the scenario moves on."""

from dataclasses import dataclass

import streamlit as st

from handoff_lens.errors import InputError
from handoff_lens.importers import read_scenario

from . import library, text
from .conversation import Conversation


@dataclass(frozen=True)
class _Draft:
    """`digest` is of the scenario that the text gave, and `problem` is why it gave none."""

    text: str
    digest: str = ""
    problem: str = ""


def yaml_editor(conversation: Conversation) -> None:
    draft = _drafts().get(conversation.id)
    if not draft or not (draft.problem or draft.digest == conversation.digest):
        draft = _Draft(conversation.yaml)
    if draft.problem:
        text.error(f"Not applied, so the last good version stands.\n{draft.problem}")
    st.session_state["yaml"] = draft.text
    st.text_area(
        "YAML",
        key="yaml",
        height=520,
        label_visibility="collapsed",
        on_change=_apply,
        args=[conversation],
    )
    with st.container(horizontal=True):
        # Leaving the field is what applies it. The button gives people somewhere to go.
        st.button("Apply", key="apply-yaml")
        if draft.problem:
            st.button("Discard my text", on_click=_discard, args=[conversation.id])


def _apply(conversation: Conversation) -> None:
    typed = st.session_state["yaml"]
    try:
        library.edit(conversation, read_scenario(typed))
        _drafts()[conversation.id] = _Draft(typed, library.latest(conversation).digest)
    except InputError as error:
        _drafts()[conversation.id] = _Draft(typed, problem=str(error))


def _discard(name: str) -> None:
    _drafts().pop(name, None)


def _drafts() -> dict[str, _Draft]:
    kept: dict[str, _Draft] = st.session_state.setdefault("yaml-drafts", {})
    return kept
