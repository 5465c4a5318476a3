"""Picks which request of the conversation to look at, and how."""

import streamlit as st

from components.widgets import address, fields, text
from handoff_lens.timeline import Moment, Timeline
from handoff_lens.views.board import VIEWS
from handoff_lens.views.labels import moment_label, opening_moment, path
from handoff_lens.views.markup import div

# More would push the comparison off the screen. The list beside them has every request.
_MOST_STOPS = 7


def chosen(timeline: Timeline) -> Moment:
    return timeline.moments[address.read("at", opening_moment(timeline), timeline.moments)]


def follow_the_run(timeline: Timeline, moment: Moment) -> None:
    """The agents in the order in which they act, and a list of every request."""
    numbers = {key: number for number, key in enumerate(timeline.moments, 1)}
    stops = list(path(timeline).items())
    reached = max(sum(numbers[key] <= numbers[moment.key] for key, _ in stops) - 1, 0)
    first = max(min(reached - _MOST_STOPS // 2, len(stops) - _MOST_STOPS), 0)
    go_to = address.saver("at", clears=["agent"])
    st.html(div("hl", div("hl-sub", "Follow the run")), width="content")
    with st.container(key="path", horizontal=True, gap=None, width="content"):
        for place, (key, agent) in list(enumerate(stops))[first : first + _MOST_STOPS]:
            st.button(
                text.literal(agent),
                f"stop-{key}",
                type="primary" if place == reached else "secondary",
                size="small",
                on_click=fields.click(go_to, key),
            )
    where = f"Request {numbers[moment.key]} of {len(numbers)}"
    with st.popover(where, type="tertiary", size="small", key="request-menu"):
        labels = {key: f"{n}. {moment_label(timeline.moments[key])}" for key, n in numbers.items()}
        st.selectbox("Request", width=340, **fields.select("request", labels, moment.key, go_to))
    st.space("stretch")


def pick_view() -> str:
    view = address.read("view", "aligned", VIEWS)
    choice = fields.segments("view", VIEWS, view, address.saver("view"))
    st.segmented_control("View", label_visibility="collapsed", size="small", **choice)
    return view
