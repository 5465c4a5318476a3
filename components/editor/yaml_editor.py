"""The scenario as YAML. What was typed is kept, valid or not, until the scenario moves on."""

import re

import streamlit as st

from components.editor.form import Form
from components.storage import drafts, library
from components.storage.conversation import Conversation
from components.storage.drafts import YAML
from components.storage.work_items import Draft
from components.widgets import fields, text
from handoff_lens.errors import InputError
from handoff_lens.importers import read
from handoff_lens.text.words import quote
from handoff_lens.views.findings import caution

_OVERTAKEN = (
    "The conversation has changed since you typed this YAML, in a form or in another tab. "
    "Applying it undoes those changes, and discarding it keeps them."
)


def yaml_of(conversation: Conversation) -> str:
    """What the box holds: the text as it was typed, or else the scenario."""
    draft = drafts.of(conversation).get(YAML)
    is_current = draft and (draft.problem or draft.digest == conversation.digest)
    return draft.text if draft and is_current else conversation.yaml


def yaml_editor(form: Form) -> None:
    conversation = form.conversation
    draft = drafts.of(conversation).get(YAML, Draft(""))
    if draft.problem:
        text.error(f"Not applied, so the last good version stands.\n{_with_lines(draft)}")
    if draft.problem not in ("", _OVERTAKEN) and draft.digest != conversation.digest:
        text.warning(_OVERTAKEN)
    field = fields.field("yaml", yaml_of(conversation), lambda typed: _typed(form, typed))
    st.text_area("YAML", height=520, label_visibility="collapsed", **field)
    noted, notes = st.session_state.get("yaml-notes", ("", ()))
    text.show(map(caution, notes if noted == draft.text else ()))
    with st.container(key="yaml-buttons", horizontal=True):
        if draft.problem == _OVERTAKEN:
            st.button("Apply it anyway", on_click=fields.click(_insist, form))
        else:
            # Leaving the field is what applies it. The button gives people somewhere to go.
            st.button("Apply", key="apply-yaml")
        if draft.problem:
            st.button("Discard my text", on_click=fields.click(drafts.drop, conversation, YAML))


def _typed(form: Form, typed: str) -> None:
    before = drafts.of(form.conversation).get(YAML)
    applied_here, _ = st.session_state.get("yaml-notes", ("", ()))
    start, latest = form.conversation.digest, library.latest(form.conversation).digest
    # A text goes on from a refused one, and from one that this tab applied and has yet to show.
    if before and (before.problem or (before.text == applied_here and before.digest == latest)):
        start = before.digest
    _apply(form, typed, start)


def _insist(form: Form) -> None:
    if draft := drafts.of(form.conversation).get(YAML):
        _apply(form, draft.text, library.latest(form.conversation).digest)


def _apply(form: Form, typed: str, start: str) -> None:
    """`start` is the digest of the version from which the text was edited."""
    try:
        imported = read(typed)
        if start != library.latest(form.conversation).digest:
            raise InputError(_OVERTAKEN)
        form.save(imported.scenario)
        st.session_state["yaml-notes"] = typed, imported.notes
        draft = Draft(typed, library.latest(form.conversation).digest)
    except InputError as error:
        draft = Draft(typed, start, str(error))
    drafts.keep(form.conversation, YAML, draft)


def _with_lines(draft: Draft) -> str:
    """The box has no line numbers, so the lines that the error names are quoted."""
    lines = dict(enumerate(draft.text.split("\n"), 1))
    named = dict.fromkeys(map(int, re.findall(r"\bline (\d{1,9})\b", draft.problem)))
    quoted = (f"Line {n} is {quote(lines[n], 100)}" for n in named if lines.get(n, "").strip())
    return "\n".join([draft.problem, *quoted])
