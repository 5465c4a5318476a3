"""The Compare page: one request under each mode, side by side."""

import streamlit as st

from components import moments, pickers, results, shell, text
from handoff_lens.views import charts
from handoff_lens.views.board import board
from handoff_lens.views.labels import heading
from handoff_lens.views.markup import tag

shell.begin("Compare")
selection = pickers.toolbar()
with st.container(horizontal=True, vertical_alignment="center"):
    moment = moments.pick_moment(selection.conversation.timeline)
    st.space("stretch")
    view = moments.pick_view()

comparison = results.comparison_of(selection.conversation, selection.modes, selection.settings)
text.show(tag("h2", "", heading(moment)), tag("p", "hl-faint", comparison.scenario.description))
st.html(board(comparison, moment.key, view))
text.show(tag("h3", "", "Input tokens over the whole run, by agent"))
st.plotly_chart(charts.tokens_by_agent(comparison), config={"displayModeBar": False})
shell.end(comparison)
