"""Edits the selected delegation in place, above the columns that it changes."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from handoff_lens import editing
from handoff_lens.errors import InputError, Place
from handoff_lens.timeline import Visit

from . import library, text, url
from .conversation import Conversation
from .secret_words import HOW_TO_TYPE, as_typed, from_typed

_ONE_LINE = 90


def panel(conversation: Conversation, visit: Visit) -> None:
    with st.container(horizontal=True, border=True, vertical_alignment="bottom"):
        if visit.step and visit.delegation:
            place = editing.delegation_place(conversation.scenario, visit.delegation)
            _query(conversation, visit, place)
            _needs(conversation, visit, place)
        else:
            st.caption("Pick a delegation to edit its query and the facts that it needs.")
        _forbidden(conversation, visit.agent)
        start = _starting_point(conversation)
        unchanged = start.digest == conversation.digest
        st.button("Undo edits", disabled=unchanged, on_click=library.restore, args=[start])
    if problem := st.session_state.pop("what-if-problem", None):
        text.error(problem)


def _query(conversation: Conversation, visit: Visit, place: Place) -> None:
    label = "Query, derived from the user's message" if visit.query_derived else "Query"
    field = _field(conversation, place, "query", visit.query, lambda _: {"query_derived": False})
    if "\n" in visit.query or len(visit.query) > _ONE_LINE:
        st.text_area(label, height="content", **field)
    else:
        st.text_input(label, **field)


def _needs(conversation: Conversation, visit: Visit, place: Place) -> None:
    needs = conversation.expectations.needs(visit.moments[0])
    texts = [need.text for need in needs]
    label = f"{visit.agent} needs" + (" (inferred)" if any(n.inferred for n in needs) else "")
    _texts(label, texts, _field(conversation, place, "needs", texts, _stop_inferring))


def _stop_inferring(needs: object) -> dict[str, object]:
    """Removing the last need must not bring the inferred ones back."""
    return {} if needs else {"infer_needs": False}


def _forbidden(conversation: Conversation, agent: str) -> None:
    rules = conversation.scenario.agent(agent).must_not_see
    texts = list(map(as_typed, rules))
    place = editing.agent_place(conversation.scenario, agent)

    def as_rules(typed: Any) -> dict[str, object]:
        return {"must_not_see": [from_typed(each, rules) for each in typed]}

    field = _field(conversation, place, "must_not_see", texts, as_rules)
    _texts(f"{agent} must not see", texts, {**field, "help": HOW_TO_TYPE})


def _texts(label: str, texts: list[str], field: dict[str, Any]) -> None:
    st.multiselect(
        text.literal(label),
        texts,
        accept_new_options=True,
        placeholder="Type a text and press Enter",
        wrap=True,
        **field,
    )


def _field(
    conversation: Conversation,
    place: Place,
    name: str,
    value: object,
    also: Callable[[object], dict[str, object]] = lambda _: {},
) -> dict[str, Any]:
    """Arguments that make a widget show a key of the scenario, and save its changes.

    `also` gives the keys that change along with a new value.
    """
    key = f"edit-{name}"
    url.show(key, value)

    def save() -> None:
        # Read again, since two fields can change in one run.
        latest = library.latest(conversation)
        values = {name: st.session_state[key], **also(st.session_state[key])}
        try:
            edited = editing.update(latest.scenario, {(*place, k): v for k, v in values.items()})
        except InputError as error:
            st.session_state["what-if-problem"] = str(error)
        else:
            start = _starting_point(latest)
            library.edit(conversation, edited)
            _trials()[conversation.id] = start, library.latest(conversation).digest

    return {"key": key, "on_change": save}


def _starting_point(conversation: Conversation) -> Conversation:
    """What this panel began from, so that undoing keeps a handoff or an edit made elsewhere."""
    start, digest = _trials().get(conversation.id, (conversation, ""))
    return start if digest == conversation.digest else conversation


def _trials() -> dict[str, tuple[Conversation, str]]:
    """For each conversation, where this panel's edits began and the digest that they led to."""
    kept: dict[str, tuple[Conversation, str]] = st.session_state.setdefault("what-if-trials", {})
    return kept
