"""The list of modes, and the drawer that opens one of them."""

import streamlit as st

from handoff_lens.guide import RUNNING, Entry, entries_of
from handoff_lens.replay.modes import DEFAULT_MODES, FRAMEWORKS, Framework
from handoff_lens.views import guide
from handoff_lens.views.markup import div, tag

from . import shell, text, url


def group(framework: Framework) -> None:
    text.show(guide.group_heading(FRAMEWORKS[framework]))
    with st.container(key=f"guide-group-{framework}", gap=None):
        for entry in entries_of(framework):
            _row(entry)


def drawer(entry: Entry) -> None:
    opened = st.dialog(entry.mode.title, width="medium", position="right", on_dismiss=_close)
    opened(_details)(entry)


def _row(entry: Entry) -> None:
    mode = entry.mode
    with st.container(key=f"guide-row-{mode.id}", gap=None):
        text.show(guide.row(entry))
        st.button(
            f"Open {mode.title}",
            key=f"guide-open-{mode.id}",
            width="stretch",
            on_click=url.write,
            kwargs={"mode": mode.id},
        )


def _details(entry: Entry) -> None:
    text.show(guide.details(entry))
    if st.button("See it on Compare", key="guide-compare", type="primary"):
        shell.go("Compare", modes=_with_company(entry.mode.id))
    running = div("hl-sub", guide.with_code(RUNNING[entry.mode.framework]))
    text.show(div("hl-guide", tag("h3", "", "Set it up"), running))
    st.container(key="guide-snippet").code(entry.snippet, language="python")


def _with_company(mode_id: str) -> str:
    """One column alone compares nothing, so the mode leads two of those already picked."""
    picked = url.read("modes", "all")
    current = DEFAULT_MODES if picked == "all" else picked.split(",")
    return ",".join([mode_id, *[name for name in current if name != mode_id][:2]])


def _close() -> None:
    url.write(mode=None)
