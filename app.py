"""The Compare page: one request under each mode, side by side."""

from functools import partial

import streamlit as st

from components.compare import findings, moments, what_if
from components.frame import pickers, results, selection, share, shell
from components.live import live_panel
from components.policy import policy_panel
from components.widgets import address, fields, text
from handoff_lens.views import charts
from handoff_lens.views.board import board
from handoff_lens.views.labels import heading
from handoff_lens.views.markup import tag

with shell.page("Compare"):
    selected = selection.current()
    toolbar = pickers.toolbar(selected)
    with toolbar:
        editing = st.toggle("What if", key="what-if")
        is_open = address.read("panel", "") == "policy"
        switch = fields.field(
            "policy-open", is_open, lambda on: address.write(panel="policy" if on else None)
        )
        st.toggle("Policy", **switch)
    beside = st.container(key="beside", horizontal=True)
    # Before the board for the keyboard, and beside it for the eye.
    side = beside.container(key="policy-panel", border=True, width=370) if is_open else None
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
        comparison = results.comparison_of(
            selected, preview=partial(board, key=moment.key, view=view)
        )
        findings.show_verdict(selected, comparison)
        st.html(board(comparison, moment.key, view))
    with toolbar:
        share.menu(selected.conversation, comparison)
    if side:
        with side:
            policy_panel.panel(selected, comparison, moment.visit.agent)
    with main, st.container(key="findings"):
        findings.show_list(selected, comparison)
    live_panel.panel(comparison, moment)
    text.section("Input tokens over the whole run, by agent")
    shell.chart(charts.tokens_by_agent(comparison))
    shell.end(comparison)
