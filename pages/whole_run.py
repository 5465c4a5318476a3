"""The Whole run page: every mode ranked, with what it costs and who saw what."""

import streamlit as st

from components.frame import pickers, results, selection, share, shell
from components.whole_run import sections
from components.widgets import address, fields, text
from handoff_lens.text.words import counted
from handoff_lens.views.findings import verdict
from handoff_lens.views.markup import div, tag
from handoff_lens.views.ranking import ranking

SCOPES = {"all": "Rank all modes", "picked": "Only those picked"}

with shell.page("Whole run"):
    selected = selection.current()
    scope = selected.scope
    with pickers.toolbar(selected):
        share_menu = share.menu()
    modes = selected.ranked_modes if scope == "all" else selected.modes
    with st.container(horizontal=True, vertical_alignment="center"):
        text.show(tag("h2", "", f"{counted(len(modes), 'mode')} ranked over the whole run"))
        choice = fields.segments("rank", SCOPES, scope, address.saver("rank"))
        st.segmented_control("Modes to rank", label_visibility="collapsed", **choice)

    comparison = results.comparison_of(selected, modes, lambda so_far: div("hl", ranking(so_far)))
    with share_menu:
        share.contents(selected.conversation, comparison)
    with st.container(key="verdict", horizontal=True, vertical_alignment="center", gap="xsmall"):
        text.show(verdict(comparison, one_of_many=selected.conversation.is_one_of_many))
        wants_a_mix = sections.mix_buttons(comparison)
    if wants_a_mix:
        sections.find_the_best_mix(selected, comparison)
    sections.ranked_table(comparison)
    sections.who_saw_what(comparison)
    sections.requests(selected, comparison)
    sections.growth(selected, comparison)
    sections.cost(comparison)
    sections.cache_breaks(comparison)
    shell.end(comparison)
