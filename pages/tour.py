"""The Tour page: the comparison in six steps, for a projector."""

import streamlit as st

from components import pickers, results, selection, shell, text, url
from handoff_lens.views.labels import delegation_moment
from handoff_lens.views.tour import STEPS, Tour, steps_of

shell.begin("Tour")
selected = selection.current()
steps = steps_of(selected.conversation.timeline)
step = url.read("step", steps[0], steps)
index = steps.index(step)

with st.container(horizontal=True, vertical_alignment="center"):
    pickers.pick_conversation(selected.conversation)
    text.show(f"Step {index + 1} of {len(steps)}: {STEPS[step][0]}")
    for label, key, to in (("Back", "Left", index - 1), ("Next", "Right", index + 1)):
        st.button(
            label,
            type="primary" if label == "Next" else "secondary",
            shortcut=key,
            disabled=to not in range(len(steps)),
            on_click=url.write,
            kwargs={"step": steps[to % len(steps)]},
        )

ranked = results.comparison_of(selected, selected.ranked_modes if selected.scope == "all" else None)
comparison = results.with_the_best(selected, ranked)
moment = delegation_moment(comparison.timeline, url.read("at", ""))
tour = Tour(comparison, moment, selection.monthly_runs(), len(selected.modes), ranked)
text.show(STEPS[step][1](tour))
if step == "cost":
    pickers.pick_runs()
    pickers.ask_for_price(*selected.settings.all_models)
shell.end(comparison)
