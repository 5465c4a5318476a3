"""The Compare page: one request under each mode, side by side."""

import streamlit as st

from components import findings, moments, pickers, results, selection, shell, text, what_if
from handoff_lens.views import charts
from handoff_lens.views.board import board
from handoff_lens.views.labels import heading
from handoff_lens.views.markup import tag

shell.begin("Compare")
selected = selection.current()
with pickers.toolbar(selected):
    editing = st.toggle("What if", key="what-if", help="Edit the query, the needs and the secrets.")
    if any(mode.budget for mode in selected.modes):
        pickers.pick_window(selected)
with st.container(horizontal=True, vertical_alignment="center"):
    moment = moments.pick_moment(selected.conversation.timeline)
    st.space("stretch")
    view = moments.pick_view()
if editing:
    what_if.panel(selected.conversation, moment.visit)

text.show(tag("h2", "", heading(moment)))
comparison = results.comparison_of(selected)
findings.show_verdict(selected, comparison)
st.html(board(comparison, moment.key, view))
findings.show_list(comparison, moment.key)
text.section("Input tokens over the whole run, by agent")
shell.chart(charts.tokens_by_agent(comparison))
shell.end(comparison)
