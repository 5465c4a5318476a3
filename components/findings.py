"""The verdict above the columns, and the findings below them."""

import streamlit as st

from handoff_lens.comparison import Comparison
from handoff_lens.text.words import counted
from handoff_lens.views.findings import Shared, finding_line, shared_findings, verdict

from . import pickers, results, shell, text, url
from .selection import Selection

# Each button is a widget, and hundreds of them would slow every click.
_MOST_BUTTONS = 12


def show_verdict(selection: Selection, comparison: Comparison) -> None:
    untried = len(selection.available) - len(selection.modes)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        text.show(verdict(comparison))
        search = comparison.best is None and untried > 0
        if comparison.best and comparison.verdict.checked and untried > 0:
            _rank_all(selection)
        if not comparison.timeline.delegations and st.button("Choose a handoff", size="small"):
            shell.go("Conversations", open="1")
        clicked = search and st.button("Find a mode that works", type="primary", size="small")
    if clicked:
        _add_best(selection)


def show_list(comparison: Comparison, at: str) -> None:
    shared = shared_findings(comparison)
    blocking = [each for each in shared if each.finding.blocking]
    if blocking:
        text.section("What goes wrong, over the whole conversation")
        _lines(comparison, blocking, at, "blocking")
    if advisory := shared[len(blocking) :]:
        title = f"{counted(len(advisory), 'advisory finding')}: worth knowing, but blocking no mode"
        expander = st.expander(title, key="advisory", on_change="rerun")
        if expander.open:
            with expander:
                _lines(comparison, advisory, at, "advisory")


def _rank_all(selection: Selection) -> None:
    """A mode that was not picked may be cheaper still."""
    if st.button(f"Rank all {len(selection.available)} modes", size="small"):
        shell.go("Whole run", rank="all")


def _add_best(selection: Selection) -> None:
    widened = results.with_a_working_mode(selection)
    if widened.best is None:
        st.info("No other mode works either. Try a fuller query, under **What if**.")
        return
    pickers.set_modes([column.mode.id for column in widened.columns])
    st.rerun()


def _lines(comparison: Comparison, findings: list[Shared], at: str, name: str) -> None:
    for index, shared in enumerate(findings[:_MOST_BUTTONS]):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text.show(finding_line(comparison, shared))
            request = shared.finding.request
            st.button(
                "Shown above" if request == at else "Show the request",
                key=f"{name}-{index}",
                size="small",
                disabled=request == at,
                on_click=url.write,
                kwargs={"at": request},
            )
    if rest := findings[_MOST_BUTTONS:]:
        text.show(finding_line(comparison, shared) for shared in rest)
