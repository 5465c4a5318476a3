"""The Compare page: one request under each mode, side by side."""

from functools import partial

import streamlit as st

from components.compare import findings, moments, switches, what_if
from components.frame import pickers, results, selection, share, shell
from components.live import live_panel
from components.policy import policy_panel
from components.widgets import text
from handoff_lens.views import charts
from handoff_lens.views.board import board
from handoff_lens.views.labels import heading, story
from handoff_lens.views.markup import tag

with shell.page("Compare"):
    selected = selection.current()
    moment = moments.chosen(selected.conversation.timeline)
    toolbar = pickers.toolbar(selected)
    with toolbar:
        is_editing, has_panel = switches.what_if(), switches.policy()
        share_menu = share.menu()
    beside = st.container(key="beside", horizontal=True)
    # Before the board for the keyboard, and beside it for the eye.
    side = beside.container(key="policy-panel", border=True, width=370) if has_panel else None
    main = beside.container(key="main")
    with main:
        question = tag("h2", "", heading(moment))
        text.show(question, tag("p", "hl-lead", story(selected.expectations, moment)))
        with st.container(key="follow", horizontal=True, vertical_alignment="center", gap="xsmall"):
            moments.follow_the_run(selected.conversation.timeline, moment)
            view = moments.pick_view()
        if any(part.budget for mode in selected.modes for part in mode.parts):
            pickers.pick_window(selected)
        if any(part.threshold for mode in selected.modes for part in mode.parts):
            pickers.pick_threshold()
        if is_editing:
            finish_what_if = what_if.panel(selected.conversation, moment.visit, selected.modes)
        preview = partial(board, key=moment.key, view=view)
        comparison = results.comparison_of(selected, preview=preview)
        findings.show_verdict(selected, comparison)
        st.html(board(comparison, moment.key, view))
    with share_menu:
        share.contents(selected.conversation, comparison)
    if side:
        with side:
            policy_panel.panel(selected, comparison, moment.visit.agent)
    with main, st.container(key="findings"):
        findings.show_list(selected, comparison)
    live_panel.panel(comparison, moment)
    text.section("Input tokens over the whole run, by agent")
    shell.chart(charts.tokens_by_agent(comparison))
    shell.end(comparison)
    if is_editing:
        # Last, since it may wait for a real model.
        finish_what_if(comparison)
