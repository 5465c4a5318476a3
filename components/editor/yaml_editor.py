"""The scenario as YAML. What was typed is kept, valid or not, until the scenario moves on."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from components.storage import changes, drafts
from components.storage.conversation import Conversation, digest_of
from components.storage.work_items import TypedText
from components.widgets import fields, text
from handoff_lens.core.errors import InputError
from handoff_lens.editing import WHOLE, Document
from handoff_lens.importers import read
from handoff_lens.text.words import quote
from handoff_lens.views.findings import caution

_FIELD = "yaml"
_OVERTAKEN = (
    "The conversation has changed since you typed this YAML, in a form or in another tab. "
    "Applying it undoes those changes, and discarding it keeps them."
)


@dataclass
class _Typing:
    """Applies what is typed into the box. `start` is the digest of the version being edited."""

    conversation: Conversation
    start: str

    def apply(self, typed: str) -> None:
        try:
            imported = read(typed)

            def replace(document: Document) -> Document:
                if digest_of(document.scenario) not in (self.start, digest_of(imported.scenario)):
                    raise InputError(_OVERTAKEN)
                return document.replaced_by(imported.scenario)

            # The next text may arrive before the page is drawn again, and goes on from this one.
            self.start = changes.make(self.conversation.id, replace).digest
        except InputError as error:
            drafts.keep(self.conversation, TypedText(WHOLE, _FIELD, typed, str(error), self.start))
        else:
            drafts.keep(self.conversation, TypedText(WHOLE, _FIELD, typed, digest=self.start))
            st.session_state["yaml-notes"] = typed, imported.notes


def box(conversation: Conversation) -> None:
    shown, draft = download(conversation, is_in_view=True)(), _draft(conversation)
    refused = draft if draft and draft.problem else None
    typing = _Typing(conversation, refused.digest if refused else conversation.digest)
    field = fields.field(f"yaml-{conversation.id}", shown, typing.apply)
    with st.container(key="yaml"):
        st.text_area("YAML", height=440, label_visibility="collapsed", **field)
    # Messages come last, so that they move neither the box nor its buttons.
    with st.container(horizontal=True):
        # Leaving the box is what applies it. The button gives people somewhere to go.
        st.button("Apply", key="apply-yaml")
        if refused:
            discard = fields.click(drafts.drop, conversation, WHOLE, _FIELD)
            st.button("Discard my text", on_click=discard)
        if refused and refused.problem == _OVERTAKEN:
            st.button("Apply it anyway", on_click=fields.click(_insist, conversation))
    if refused:
        text.error(f"Not applied, so the last good version stands.\n{_with_lines(refused)}")
    if refused and refused.problem != _OVERTAKEN and refused.digest != conversation.digest:
        text.warning(_OVERTAKEN)
    noted, notes = st.session_state.get("yaml-notes", ("", ()))
    text.show(map(caution, notes if noted == shown else ()))


def download(conversation: Conversation, *, is_in_view: bool) -> Callable[[], str]:
    """Gives the YAML as it was typed, even with a mistake, or else the scenario.

    Beside the forms, a refused text gives way to the changes that were made after it.
    """
    draft = _draft(conversation)
    if draft and (draft.digest == conversation.digest or (draft.problem and is_in_view)):
        return lambda: draft.text
    return lambda: conversation.yaml


def is_refused(conversation: Conversation) -> bool:
    draft = _draft(conversation)
    return bool(draft and draft.problem)


def _draft(conversation: Conversation) -> TypedText | None:
    return drafts.find(conversation, WHOLE, _FIELD)


def _insist(conversation: Conversation) -> None:
    """Apply the text over the version that the page showed."""
    if draft := _draft(conversation):
        _Typing(conversation, conversation.digest).apply(draft.text)


def _with_lines(draft: TypedText) -> str:
    """The box has no line numbers, so the lines that the error names are quoted."""
    lines = dict(enumerate(draft.text.split("\n"), 1))
    named = dict.fromkeys(map(int, re.findall(r"\bline (\d{1,9})\b", draft.problem)))
    quoted = (f"Line {n} is {quote(lines[n], 100)}" for n in named if lines.get(n, "").strip())
    return "\n".join([draft.problem, *quoted])
