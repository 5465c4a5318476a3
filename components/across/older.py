"""Compare with another log: the menu that picks an older one, and what has changed since."""

import streamlit as st

from components.frame import selection
from components.storage import library
from components.storage.conversation import Source
from components.widgets import address, fields, text
from handoff_lens.core.errors import InputError
from handoff_lens.sets.audit import why_it_failed
from handoff_lens.sets.difference import Difference, difference_of, plan_for_older
from handoff_lens.sets.totals import Totals, totals_of
from handoff_lens.views.audit_difference import difference_html

from . import jobs
from .choice import Choice, sample_size

_NONE = "none"
_REDRAW_SECONDS = 1


def menu(choice: Choice) -> None:
    with st.popover("Compare with another log", key="set-older-menu"), st.container(width=380):
        st.caption("See what has changed since an older log: leaks, costs and calls of tools.")
        if others := _others(choice):
            labels = {_NONE: "None"} | {name: each.name for name, each in others.items()}
            picked = address.read("against", _NONE, labels)
            field = fields.select("against", labels, picked, lambda name: _pick(choice, name))
            st.selectbox("The older log", **field)
        file = st.file_uploader("Upload an older log", key="older-upload")
        if file and file.file_id != st.session_state.get("older-taken"):
            try:
                added = library.add(file.name, file.getvalue())
            except InputError as error:
                text.error(f"{file.name} was not loaded.\n{error}")
                return
            if added.source.id == choice.source.id:
                text.error(f"{file.name} is the log that the page already shows.")
                return
            st.session_state["older-taken"] = file.file_id
            _pick(choice, added.source.id)
            st.rerun()


def show(choice: Choice, totals: Totals) -> Difference | None:
    """Draw what has changed, once the older log is audited."""
    source = _others(choice).get(address.read("against", ""))
    if source is None:
        jobs.forget_older()
        return None
    work = jobs.auditing_older(source, plan_for_older(choice.plan), sample_size())
    if work.is_running:
        _follow(work)
        return None
    assert work.job is not None and work.audit is not None
    older, error = totals_of(work.audit), work.job.exception()
    if error or not older.conversations:
        why = why_it_failed(error) if error else older.unreadable[0][1]
        text.error(f"{source.name} could not be compared: {why}")
        return None
    # Kept, since the test for noise would otherwise run again at every click.
    key = work.key, choice.source.id, totals.conversations
    kept: tuple[object, Difference] | None = st.session_state.get("older-difference")
    if kept is None or kept[0] != key:
        kept = st.session_state["older-difference"] = key, difference_of(older, totals)
    text.show(difference_html(kept[1], selection.monthly_runs()))
    return kept[1]


@st.fragment(run_every=_REDRAW_SECONDS)
def _follow(work: jobs.SetJob) -> None:
    if not work.is_running:
        st.rerun()
    what, done, total = work.status
    st.progress(done / total, f"{what}: {done:,} of {total:,}")


def _others(choice: Choice) -> dict[str, Source]:
    in_the_set = {source.id for source, _ in choice.origins}
    return {each.id: each for each in library.own() if each.id not in in_the_set}


def _pick(choice: Choice, name: str) -> None:
    # The set is named, or else a new file would become the set that the page opens on.
    address.write(against=None if name == _NONE else name, set=choice.picked)
