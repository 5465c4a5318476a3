"""Edits the selected delegation in place, above the columns that it changes."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from components.storage import library
from components.storage.conversation import Conversation
from components.widgets import fields, text
from components.widgets.secret_words import HOW_TO_TYPE, as_typed, from_typed
from components.widgets.text_list import text_list
from handoff_lens import editing
from handoff_lens.errors import InputError, Place
from handoff_lens.timeline import Visit

_ONE_LINE = 90


def panel(conversation: Conversation, visit: Visit) -> None:
    with st.container(
        key="what-if-panel", horizontal=True, border=True, vertical_alignment="bottom"
    ):
        if visit.step and visit.delegation:
            place = editing.delegation_place(conversation.scenario, visit.delegation)
            _query(conversation, visit, place)
            _needs(conversation, visit, place)
        else:
            st.caption("Pick a delegation to edit its query and the facts that it needs.")
        _forbidden(conversation, visit.agent)
        start = _starting_point(conversation)
        unchanged = start.digest == conversation.digest
        st.button("Undo edits", disabled=unchanged, on_click=fields.click(library.restore, start))
    if problem := st.session_state.pop("what-if-problem", None):
        text.error(problem)


def _query(conversation: Conversation, visit: Visit, place: Place) -> None:
    label = "Query, derived from the user's message" if visit.query_derived else "Query"
    save = _saver(conversation, place, lambda query: {"query": query, "query_derived": False})
    if "\n" in visit.query or len(visit.query) > _ONE_LINE:
        st.text_area(label, height="content", **fields.field("edit-long-query", visit.query, save))
    else:
        st.text_input(label, **fields.field("edit-query", visit.query, save))


def _needs(conversation: Conversation, visit: Visit, place: Place) -> None:
    needs = conversation.expectations.needs(visit.moments[0])
    texts = [need.text for need in needs]
    label = f"{visit.agent} needs" + (" (inferred)" if any(n.inferred for n in needs) else "")
    text_list(text.literal(label), "edit-needs", texts, _saver(conversation, place, _as_needs))


def _as_needs(needs: list[str]) -> dict[str, object]:
    """Removing the last need must not bring the inferred ones back."""
    return {"needs": needs} if needs else {"needs": [], "infer_needs": False}


def _forbidden(conversation: Conversation, agent: str) -> None:
    rules = conversation.scenario.agent(agent).must_not_see
    texts = list(map(as_typed, rules))
    place = editing.agent_place(conversation.scenario, agent)

    def as_rules(typed: Any) -> dict[str, object]:
        return {"must_not_see": [from_typed(each, rules) for each in typed]}

    label, save = text.literal(f"{agent} must not see"), _saver(conversation, place, as_rules)
    text_list(label, "edit-must_not_see", texts, save, help=HOW_TO_TYPE)


def _saver(
    conversation: Conversation, place: Place, keys_for: Callable[[Any], dict[str, object]]
) -> Callable[[Any], None]:
    """Saves a field's new value, which `keys_for` turns into keys of the scenario at `place`."""

    def save(value: object) -> None:
        # Read again, since two fields can change in one run.
        latest = library.latest(conversation)
        values = keys_for(value)
        try:
            edited = editing.update(latest.scenario, {(*place, k): v for k, v in values.items()})
        except InputError as error:
            st.session_state["what-if-problem"] = str(error)
        else:
            start = _starting_point(latest)
            library.edit(conversation, edited)
            _trials()[conversation.id] = start, library.latest(conversation).digest

    return save


def _starting_point(conversation: Conversation) -> Conversation:
    """What this panel began from, so that undoing keeps a handoff or an edit made elsewhere."""
    start, digest = _trials().get(conversation.id, (conversation, ""))
    return start if digest == conversation.digest else conversation


def _trials() -> dict[str, tuple[Conversation, str]]:
    """For each conversation, where this panel's edits began and the digest that they led to."""
    kept: dict[str, tuple[Conversation, str]] = st.session_state.setdefault("what-if-trials", {})
    return kept
