"""The scenario as YAML. What was typed is kept, valid or not, until the scenario moves on."""

import re
from dataclasses import dataclass

import streamlit as st

from handoff_lens.errors import InputError
from handoff_lens.importers import read_scenario
from handoff_lens.text.words import quote

from . import library, text
from .conversation import Conversation


@dataclass(frozen=True)
class _Draft:
    """`digest` is of the scenario that the text gave or, with a `problem`, started from."""

    text: str
    digest: str = ""
    problem: str = ""


def yaml_editor(conversation: Conversation) -> None:
    draft = _drafts().get(conversation.id)
    if not draft or not (draft.problem or draft.digest == conversation.digest):
        draft = _Draft(conversation.yaml)
    if draft.problem:
        text.error(f"Not applied, so the last good version stands.\n{_with_lines(draft)}")
    if draft.problem and draft.digest != conversation.digest:
        text.warning(
            "The conversation has changed since you typed this text. Applying it undoes those "
            "changes, and discarding it keeps them."
        )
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
    before = _drafts().get(conversation.id)
    try:
        library.edit(conversation, read_scenario(typed))
        _drafts()[conversation.id] = _Draft(typed, library.latest(conversation).digest)
    except InputError as error:
        digest = before.digest if before and before.problem else conversation.digest
        _drafts()[conversation.id] = _Draft(typed, digest, str(error))


def _with_lines(draft: _Draft) -> str:
    """The box has no line numbers, so the lines that the error names are quoted."""
    lines = dict(enumerate(draft.text.split("\n"), 1))
    named = dict.fromkeys(map(int, re.findall(r"\bline (\d{1,9})\b", draft.problem)))
    quoted = (f"Line {n} is {quote(lines[n], 100)}" for n in named if lines.get(n, "").strip())
    return "\n".join([draft.problem, *quoted])


def _discard(name: str) -> None:
    _drafts().pop(name, None)


def _drafts() -> dict[str, _Draft]:
    kept: dict[str, _Draft] = st.session_state.setdefault("yaml-drafts", {})
    return kept
