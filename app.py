"""The Compare page: one request under each mode, side by side."""

from functools import partial

import streamlit as st

from components import (
    findings,
    live,
    moments,
    pickers,
    policy_panel,
    results,
    selection,
    share,
    shell,
    text,
    url,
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
    editing = st.toggle("What if", key="what-if")
    url.show("policy-open", url.read("panel", "") == "policy")
    is_open = st.toggle(
        "Policy",
        key="policy-open",
        on_change=lambda: url.write(panel="policy" if st.session_state["policy-open"] else None),
    )
    st.space("stretch")
beside = st.container(key="beside", horizontal=True)
main = beside.container(key="main")
with main:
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
    findings.show_verdict(selected, comparison)
    st.html(board(comparison, moment.key, view))
with toolbar:
    share.menu(selected.conversation, comparison)
if is_open:
    with beside, st.container(key="policy-panel", border=True, width=370):
        policy_panel.panel(selected, comparison, moment.visit.agent)
shell.send_so_far()
with main:
    findings.show_list(selected.conversation.source, comparison, moment.key)
live.panel(comparison, moment)
text.section("Input tokens over the whole run, by agent")
shell.chart(charts.tokens_by_agent(comparison))
shell.end(comparison)
