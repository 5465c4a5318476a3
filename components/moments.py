"""Picks which request of the conversation to look at, and how."""

import streamlit as st

from handoff_lens.timeline import Moment, Timeline
from handoff_lens.views.board import VIEWS
from handoff_lens.views.labels import moment_label, opening_moment, stops

from . import text, url

# More would push the comparison off the screen. The list beside them has every request.
_MOST_PILLS = 10


def pick_moment(timeline: Timeline) -> Moment:
    key = url.read("at", opening_moment(timeline), timeline.moments)
    pills = stops(timeline)
    if 0 < len(pills) <= _MOST_PILLS:
        names = _distinct({stop: text.literal(label) for stop, label in pills.items()})
        st.pills(
            "Delegation",
            required=True,
            wrap=True,
            label_visibility="collapsed",
            **url.bound("at", key if key in pills else None, names, key="stop", clears=["agent"]),
        )
    labels = {
        each: f"{number}. {moment_label(moment)}"
        for number, (each, moment) in enumerate(timeline.moments.items(), 1)
    }
    st.selectbox(
        "Request",
        label_visibility="collapsed",
        width=290,
        **url.bound("at", key, labels, key="request", clears=["agent"]),
    )
    return timeline.moments[key]


def pick_view() -> str:
    view = url.read("view", "aligned", VIEWS)
    st.segmented_control(
        "View",
        required=True,
        label_visibility="collapsed",
        **url.bound("view", view, VIEWS),
    )
    return view


def _distinct(labels: dict[str, str]) -> dict[str, str]:
    """Streamlit tells options apart by label, so a second "back to triage" gets unseen padding."""
    seen: list[str] = []
    padded = {}
    for key, label in labels.items():
        padded[key] = label + "\u2060" * seen.count(label)
        seen.append(label)
    return padded
