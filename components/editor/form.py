"""Fields and buttons that edit one conversation. A field is saved when it is left.

Each is drawn from the document and names its part by id, so it edits what it showed, however the
conversation has changed since. Text that is refused is kept as a draft, and stays in its field.
"""

import json
from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from components.storage import changes, drafts
from components.storage.conversation import Conversation
from components.storage.work_items import TypedText
from components.widgets import fields, text
from components.widgets.text_list import text_list
from handoff_lens import editing
from handoff_lens.core.errors import InputError
from handoff_lens.editing import Document

Edit = Callable[[Document, Any], Document]
"""Puts a field's new value into the document."""


class Form:
    def __init__(self, conversation: Conversation, *, is_what_if: bool = False) -> None:
        self.conversation = conversation
        self.document = conversation.document
        self.scenario = conversation.scenario
        self._is_what_if = is_what_if
        self._drafts = {(each.part, each.field): each for each in drafts.of(conversation)}

    def name(self, *words: str) -> str:
        """A name for a widget, which no other conversation's widget has."""
        return "-".join(("what-if" if self._is_what_if else "edit", self.conversation.id, *words))

    def line(
        self,
        label: str,
        part: str,
        field: str,
        value: str,
        edit: Edit | None = None,
        tidy: Callable[[str], str] = str.strip,
        **options: Any,
    ) -> None:
        """A one-line field. `tidy` gives what the scenario makes of a typed text."""
        # A new widget for the sake of tidied spaces would wipe what is being typed into the old.
        typed = fields.last_value(self.name(part, field))
        shown = typed if isinstance(typed, str) and tidy(typed) == value else value
        self._text(st.text_input, label, part, field, shown, edit, **options)

    def area(self, label: str, part: str, field: str, value: str, edit: Edit | None = None) -> None:
        # It grows while one types. To grow on being saved would move what is about to be clicked.
        self._text(st.text_area, label, part, field, value, edit, height="content")

    def texts(
        self,
        label: str,
        part: str,
        field: str,
        texts: list[str],
        edit: Edit | None = None,
        **options: Any,
    ) -> None:
        """A list of short texts."""
        draft, name = self._drafts.get((part, field)), self.name(part, field)
        shown = json.loads(draft.text) if draft else texts
        with st.container(key=f"field-{name}", gap="xsmall"):
            text_list(label, name, shown, self._saver(label, part, field, edit), **options)
            _say_why(draft)

    def pick_agent(self, label: str, part: str, current: str, names: list[str]) -> None:
        """The agent that a turn or a delegation goes to."""
        ids = editing.agent_ids(self.document)

        def save(agent: str) -> None:
            self.apply(lambda document: editing.redirect(document, part, agent))

        labels = {ids[name]: name for name in names}
        self._select(label, self.name(part, "agent"), labels, ids[current], save)

    def pick(self, label: str, labels: Mapping[str, str]) -> str:
        """Let the visitor choose one of `labels`, which changes nothing in the conversation."""
        picked = self.picked(label)
        picked = picked if picked in labels else next(iter(labels))
        self.turn_to(label, picked)
        self._select(label, self.name(label), labels, picked, lambda to: self.turn_to(label, to))
        return picked

    def picked(self, label: str) -> str:
        return str(st.session_state.get(self.name("picked", label), ""))

    def turn_to(self, label: str, choice: str) -> None:
        st.session_state[self.name("picked", label)] = choice

    def button(self, label: str, part: str, action: Callable[[], object], **options: Any) -> None:
        st.button(label, f"once-{self.name(label, part)}", on_click=fields.click(action), **options)

    def delete_button(self, label: str, part: str, **options: Any) -> None:
        def delete() -> None:
            self.apply(lambda document: editing.delete(document, part))

        self.button(label, part, delete, **options)

    def undo_button(self, label: str) -> None:
        def undo() -> None:
            try:
                changes.undo(self.conversation.id, only_what_if=self._is_what_if)
            except InputError as error:
                refuse(f"Nothing was undone. {error}")

        last = changes.last(self.conversation)
        can_undo = last and (last.is_what_if or not self._is_what_if)
        st.button(label, self.name("undo"), on_click=fields.click(undo), disabled=not can_undo)

    def apply(self, edit: Callable[[Document], Document]) -> Conversation | None:
        """Make a change that involves no typed text, or say why it cannot be made."""
        try:
            return changes.make(self.conversation.id, edit, is_what_if=self._is_what_if)
        except InputError as error:
            refuse(f"Nothing was changed. {error}")
            return None

    def _text(
        self,
        widget: Callable[..., object],
        label: str,
        part: str,
        field: str,
        value: str,
        edit: Edit | None,
        **options: Any,
    ) -> None:
        draft, name = self._drafts.get((part, field)), self.name(part, field)
        save = self._saver(label, part, field, edit)
        # One container with or without the error, so that the fields below keep the focus.
        with st.container(key=f"field-{name}", gap="xsmall"):
            widget(label, **options, **fields.field(name, draft.text if draft else value, save))
            _say_why(draft)

    def _select(
        self, label: str, name: str, labels: Mapping[str, str], value: str, save: fields.Save
    ) -> None:
        with st.container(key=f"field-{name}"):
            st.selectbox(label, **fields.select(name, labels, value, save))

    def _saver(self, label: str, part: str, field: str, edit: Edit | None) -> fields.Save:
        def save(typed: str | list[str]) -> None:
            def change(document: Document) -> Document:
                if edit:
                    return edit(document, typed)
                return editing.update(document, part, **{field: typed})

            try:
                changes.make(self.conversation.id, change, is_what_if=self._is_what_if)
            except InputError as error:
                words = typed if isinstance(typed, str) else json.dumps(typed, ensure_ascii=False)
                drafts.keep(self.conversation, TypedText(part, field, words, f"{label}: {error}"))
            else:
                drafts.drop(self.conversation, part, field)

        return save


def plain_label(wanted: str, otherwise: str) -> str:
    """A label with a user's words in it, unless Markdown would need them escaped.

    A screen reader is given a field's label as it was written, with the escapes.
    """
    return wanted if text.literal(wanted) == wanted else otherwise


def row() -> DeltaGenerator:
    """A field with its buttons beside it."""
    return st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall")


def refuse(message: str) -> None:
    """Have `refusals` say why a click did nothing."""
    st.session_state["edit-refusal"] = message


def refusals(conversation: Conversation | None) -> None:
    """Say why a click did nothing, and show refused text that has no field to stay in."""
    with st.container(key="refusals-slot", gap="xsmall"):
        if message := st.session_state.pop("edit-refusal", None):
            with st.container(key="click-refusal"):
                text.error(message)
        for draft in drafts.without_a_field(conversation):
            text.error(f"This text was not saved, and its field is gone.\n{draft.problem}")
            st.code(draft.text, language=None, wrap_lines=True)
            discard = fields.click(drafts.discard, conversation, draft)
            st.button("Discard this text", f"discard-{draft.part}-{draft.field}", on_click=discard)


def _say_why(draft: TypedText | None) -> None:
    if draft:
        text.error(f"Not saved. {draft.problem}")
