"""The Tour page: the comparison in six steps, for a projector."""

import streamlit as st

from components.frame import pickers, results, selection, shell
from components.widgets import address, fields, text
from handoff_lens.views.labels import delegation_moment
from handoff_lens.views.tour import STEPS, Tour, steps_of


def move(steps: list[str], by: int) -> None:
    """From the step that is chosen now, since a key can be pressed before the page is drawn."""
    place = steps.index(address.read("step", steps[0], steps)) + by
    if place in range(len(steps)):
        address.write(step=steps[place])


with shell.page("Tour"):
    selected = selection.current()
    steps = steps_of(selected.conversation.timeline)
    step = address.read("step", steps[0], steps)
    index = steps.index(step)
    with st.container(key="tour-bar", horizontal=True, vertical_alignment="center"):
        pickers.pick_conversation(selected.conversation)
        text.show(f"Step {index + 1} of {len(steps)}: {STEPS[step][0]}")
        for label, key, by in (("Back", "Left", -1), ("Next", "Right", 1)):
            st.button(
                label,
                f"tour-{label.lower()}",
                type="primary" if label == "Next" else "secondary",
                shortcut=key,
                disabled=index + by not in range(len(steps)),
                on_click=fields.click(move, steps, by),
            )

    ranked = results.comparison_of(
        selected, selected.ranked_modes if selected.scope == "all" else None
    )
    comparison = results.with_the_best(selected, ranked)
    moment = delegation_moment(comparison.timeline, address.read("at", ""))
    tour = Tour(comparison, moment, selection.monthly_runs(), len(selected.modes), ranked)
    with st.container(key="tour-stage", gap="xsmall"):
        text.show(STEPS[step][1](tour))
        if step == "cost":
            with st.container(horizontal=True, vertical_alignment="bottom"):
                pickers.pick_runs()
                pickers.ask_for_price(*selected.settings.all_models)
    shell.end(comparison)
