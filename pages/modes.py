"""The Modes page: what each mode passes, when to choose it, and how to set it up."""

import streamlit as st

from components.frame import shell
from components.modes import guide
from components.widgets import text
from handoff_lens.views.guide import key
from handoff_lens.views.markup import tag

INTRO = (
    "A mode decides what a sub-agent gets when its parent delegates. "
    "Open one for its traps and its code."
)

with shell.page("Modes"):
    shell.style("modes")
    with st.container(key="guide", gap="xsmall"):
        text.show(tag("h2", "", "Which mode should you use?"), tag("p", "", INTRO), key())
        guide.groups()
    if opened := guide.opened_mode():
        guide.drawer(opened)
