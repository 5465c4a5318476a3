"""The Compare page: one request under each mode, side by side."""

from functools import partial

import streamlit as st

from components import (
    findings,
    live,
    moments,
    pickers,
    results,
    selection,
    share,
    shell,
    text,
    what_if,
)
from handoff_lens.views import charts
from handoff_lens.views.board import board
from handoff_lens.views.labels import heading
from handoff_lens.views.markup import tag

shell.begin("Compare")
selected = selection.current()
toolbar = pickers.toolbar(selected)
with toolbar:
    editing = st.toggle("What if", key="what-if", help="Edit the query, the needs and the secrets.")
    st.space("stretch")
with st.container(horizontal=True, vertical_alignment="center"):
    moment = moments.pick_moment(selected.conversation.timeline)
    if any(mode.budget for mode in selected.modes):
        pickers.pick_window(selected)
if editing:
    what_if.panel(selected.conversation, moment.visit)
with st.container(horizontal=True, vertical_alignment="center", wrap=False):
    text.show(tag("h2", "", heading(moment)))
    view = moments.pick_view()

comparison = results.comparison_of(selected, preview=partial(board, key=moment.key, view=view))
with toolbar:
    share.menu(selected.conversation, comparison)
findings.show_verdict(selected, comparison)
st.html(board(comparison, moment.key, view))
shell.send_so_far()
findings.show_list(comparison, moment.key)
live.panel(comparison, moment)
text.section("Input tokens over the whole run, by agent")
shell.chart(charts.tokens_by_agent(comparison))
shell.end(comparison)
