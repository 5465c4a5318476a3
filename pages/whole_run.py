"""The Whole run page: every mode ranked, with what it costs and who saw what."""

import streamlit as st

from components import (
    pickers,
    results,
    selection,
    share,
    shell,
    text,
    url,
    whole_run,
)
from handoff_lens.text.words import counted
from handoff_lens.views.findings import verdict
from handoff_lens.views.markup import div, tag
from handoff_lens.views.ranking import ranking

SCOPES = {"all": "Rank all modes", "picked": "Only those picked"}

shell.begin("Whole run")
selected = selection.current()
scope = selected.scope
toolbar = pickers.toolbar(selected)
modes = selected.ranked_modes if scope == "all" else selected.modes
with st.container(horizontal=True, vertical_alignment="center", wrap=False):
    text.show(tag("h2", "", f"{counted(len(modes), 'mode')} ranked over the whole run"))
    st.segmented_control(
        "Modes to rank",
        required=True,
        label_visibility="collapsed",
        **url.bound("rank", scope, SCOPES),
    )

comparison = results.comparison_of(selected, modes, lambda so_far: div("hl", ranking(so_far)))
with toolbar:
    st.space("stretch")
    share.menu(selected.conversation, comparison)
text.show(verdict(comparison, one_of_many=selected.conversation.is_one_of_many))
whole_run.ranked_table(comparison)
shell.send_so_far()
whole_run.who_saw_what(comparison)
whole_run.requests(selected, comparison)
whole_run.growth(selected, comparison)
whole_run.cost(comparison)
whole_run.cache_breaks(comparison)
shell.end(comparison)
