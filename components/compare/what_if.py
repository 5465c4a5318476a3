"""Edits the selected delegation in place, above the columns that it changes."""

from collections.abc import Callable, Sequence

import streamlit as st

from components.compare import summary_writer
from components.editor.editor import must_not_see
from components.editor.form import Form, plain_label, refusals
from components.editor.turn_forms import summary_field
from components.storage.conversation import Conversation
from handoff_lens import editing
from handoff_lens.comparison import Comparison
from handoff_lens.editing import Document
from handoff_lens.modes import Mode
from handoff_lens.timeline import Visit

_ONE_LINE = 90


def panel(
    conversation: Conversation, visit: Visit, modes: Sequence[Mode]
) -> Callable[[Comparison], None]:
    """Draw the fields. The result draws the rest, which needs the columns' requests."""
    form = Form(conversation, is_what_if=True)
    places = (place for place, _, step in conversation.scenario.walk() if step is visit.step)
    place = next(places, None)
    with st.container(key="what-if-panel", border=True, gap="xsmall"):
        # Columns, whose widths do not depend on what has loaded or been typed.
        query, needs, forbidden, undo = st.columns([8, 6, 6, 3], vertical_alignment="bottom")
        if place:
            with query:
                _query(form, visit, form.document.ids[place])
            with needs:
                _needs(form, visit, form.document.ids[place])
        else:
            query.caption("Pick a delegation to edit its query and the facts that it needs.")
        with forbidden:
            label = plain_label(f"{visit.agent} must not see", "The agent must not see")
            must_not_see(form, label, visit.agent)
        with undo:
            form.undo_button("Undo edits")
        if not (place and visit.step and any(mode.summarises for mode in modes)):
            refusals(conversation)
            return lambda comparison: None
        part = form.document.ids[place]
        summary_field(form, part, visit.step)
        slot = st.container(key="summary-writer")
        refusals(conversation)

    def finish(comparison: Comparison) -> None:
        with slot:
            summary_writer.offer(form, part, comparison, visit)

    return finish


def _query(form: Form, visit: Visit, part: str) -> None:
    label = "Query, derived from the user's message" if visit.query_derived else "Query"
    # Decided once, so that the field is not exchanged for another while it is being typed in.
    is_long = st.session_state.setdefault(form.name("is-long", part), len(visit.query) > _ONE_LINE)
    if is_long or "\n" in visit.query:
        form.area(label, part, "query", visit.query)
    else:
        form.line(label, part, "query", visit.query)


def _needs(form: Form, visit: Visit, part: str) -> None:
    def edit(document: Document, texts: list[str]) -> Document:
        if texts:
            return editing.update(document, part, needs=texts)
        # Removing the last need must not bring the inferred ones back.
        return editing.update(document, part, needs=[], infer_needs=False)

    needs = form.conversation.expectations.needs(visit.moments[0])
    label = plain_label(f"{visit.agent} needs", "The agent needs")
    if any(need.inferred for need in needs):
        label += " (inferred)"
    form.texts(label, part, "needs", [need.text for need in needs], edit)
