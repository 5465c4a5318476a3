"""Picks which request of the conversation to look at, and how."""

import streamlit as st

from components.widgets import address, fields
from handoff_lens.timeline import Moment, Timeline
from handoff_lens.views.board import VIEWS
from handoff_lens.views.labels import moment_label, opening_moment

# More would push the comparison off the screen. The list beside them has every request.
_MOST_PILLS = 10


def pick_moment(timeline: Timeline) -> Moment:
    key = address.read("at", opening_moment(timeline), timeline.moments)
    labels = {
        each: f"{number}. {moment_label(moment)}"
        for number, (each, moment) in enumerate(timeline.moments.items(), 1)
    }
    choice = fields.select("request", labels, key, address.saver("at", clears=["agent"]))
    st.selectbox("Request", label_visibility="collapsed", width=290, **choice)
    return timeline.moments[key]


def pick_view() -> str:
    view = address.read("view", "aligned", VIEWS)
    choice = fields.segments("view", VIEWS, view, address.saver("view"))
    st.segmented_control("View", label_visibility="collapsed", **choice)
    return view
