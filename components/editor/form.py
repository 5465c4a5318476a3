"""The editor's fields and buttons. A field is saved when it is left, so none empties another."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from components.storage import drafts, library, visitor
from components.storage.conversation import Conversation
from components.storage.work_items import Draft
from components.widgets import fields, text
from components.widgets.text_list import text_list
from handoff_lens import editing
from handoff_lens.errors import InputError, Place
from handoff_lens.scenario import Scenario

Change = Callable[[Scenario], Scenario]
Edit = Callable[[Scenario, Place, str], Scenario]
_STEPS_BACK = 20


@dataclass(frozen=True)
class Form:
    conversation: Conversation

    @property
    def scenario(self) -> Scenario:
        """Read each time, since several edits can arrive before the page is drawn again."""
        return library.latest(self.conversation).scenario

    def key(self, *parts: object) -> str:
        return "-".join(map(str, (self.conversation.id, *parts)))

    def line(
        self, label: str, place: Place, value: str, edit: Edit = editing.set_text, **options: Any
    ) -> None:
        self._field(st.text_input, label, place, value, edit, **options)

    def area(self, label: str, place: Place, value: str, edit: Edit = editing.set_text) -> None:
        lines = value.count("\n") + len(value) // 70
        height = min(68 + 22 * max(lines - 1, 0), 280)
        self._field(st.text_area, label, place, value, edit, height=height)

    def select(self, label: str, place: Place, value: str, names: list[str], edit: Edit) -> None:
        def save(name: str) -> None:
            self.apply(lambda scenario: edit(scenario, place, name))

        labels = dict(zip(names, names, strict=True))
        st.selectbox(text.literal(label), **fields.select(self.key(*place), labels, value, save))

    def texts(
        self,
        label: str,
        place: Place,
        texts: list[str],
        read: Callable[[str], object] = str,
        **options: Any,
    ) -> None:
        """A list of short texts. `read` turns one into what the scenario holds."""

        def save(typed: list[str]) -> None:
            self.apply(lambda scenario: editing.update(scenario, {place: list(map(read, typed))}))

        text_list(text.literal(label), self.key(*place), texts, save, **options)

    def pick(self, label: str, choices: list[str]) -> int:
        """Which agent, turn or tool is being edited."""
        index = min(self.picked(label), len(choices) - 1)
        labels, key = dict(enumerate(choices)), f"editor-{label.lower()}"
        st.selectbox(label, **fields.select(key, labels, index, lambda i: self.turn_to(label, i)))
        return index

    def picked(self, label: str) -> int:
        return int(st.session_state.get(self.key("picked", label), 0))

    def turn_to(self, label: str, index: int) -> None:
        st.session_state[self.key("picked", label)] = index

    def button(
        self, label: str, place: Place, action: Callable[[], object], **options: Any
    ) -> None:
        key = f"once-{self.key(label, *place)}"
        st.button(label, key, on_click=fields.click(action), **options)

    def delete(self, label: str, place: Place, **options: Any) -> None:
        def delete() -> None:
            if self.apply(lambda scenario: editing.delete(scenario, place)):
                self._drop_drafts(place[:-1])

        self.button(label, place, delete, **options)

    def apply(self, change: Change) -> bool:
        """Make a change, or say why it cannot be made."""
        try:
            self.save(change(self.scenario))
        except InputError as error:
            st.session_state["form-problem"] = f"Not saved. {error}"
            return False
        return True

    def save(self, scenario: Scenario) -> None:
        before, history = library.latest(self.conversation), self._history()
        if scenario != before.scenario:
            library.edit(before, scenario)
            history[:] = [*history, (before, library.latest(before).digest)][-_STEPS_BACK:]

    def undo_button(self) -> None:
        def undo() -> None:
            if history := self._history():
                library.restore(history[-1][0])
                history.pop()

        st.button("Undo", "editor-undo", on_click=fields.click(undo), disabled=not self._history())

    def _field(
        self,
        widget: Callable[..., object],
        label: str,
        place: Place,
        value: str,
        edit: Edit,
        **options: Any,
    ) -> None:
        key = self.key(*place)

        def save(typed: str) -> None:
            try:
                self.save(edit(self.scenario, place, typed))
                drafts.drop(self.conversation, key)
            except InputError as error:
                drafts.keep(self.conversation, key, Draft(typed, problem=f"{label}: {error}"))

        draft = drafts.of(self.conversation).get(key)
        shown = draft.text if draft else value
        # One container with or without the error, so that the fields below keep the focus.
        with st.container(gap="xsmall"):
            widget(text.literal(label), **options, **fields.field(key, shown, save))
            if draft:
                text.error(f"Not saved. {draft.problem}")

    def _drop_drafts(self, under: Place) -> None:
        """What follows a deleted part moves up, and must not take over that part's text."""
        start = self.key(*under, "")
        moved = [key for key in drafts.of(self.conversation) if key.startswith(start)]
        drafts.drop(self.conversation, *moved)

    def _history(self) -> list[tuple[Conversation, str]]:
        steps = visitor.work().earlier_versions.setdefault(self.conversation.id, [])
        # Going back from an edit that was made elsewhere would undo that one too.
        if steps and steps[-1][1] != library.latest(self.conversation).digest:
            steps.clear()
        return steps
