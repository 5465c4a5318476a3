"""Runs the scripts in `browser/`, which do what only the browser can.

Streamlit drops a script in which a less-than sign is followed by a letter.
"""

import json
from functools import cache
from pathlib import Path

import streamlit as st

from . import saved_work, visitor

# In the order in which they are to hear of an event.
_ONCE_A_TAB = (
    "history",
    "second_clicks",
    "waiting",
    "keyboard",
    "lists",
    "text_lists",
    "slides",
    "dimming",
    "reconnecting",
)


def run() -> None:
    settings = {"cookie": visitor.COOKIE, "secret": visitor.secret(), "days": saved_work.DAYS}
    script = f"<script>{{ const settings = {json.dumps(settings)};\n{_source()} }}</script>"
    st.html(script, unsafe_allow_javascript=True)
    st.button("Run again", key="run-again")


@cache
def _source() -> str:
    """Each page runs this again. Each script has a block, and so names, of its own."""
    once = "".join(f"{{\n{_read(name)}}}\n" for name in _ONCE_A_TAB)
    return (
        f"{_read('shared')}{{\n{_read('cookie')}}}\n"
        f"if (!window.handoffLensStarted) {{\n{once}}}\n"
        "window.handoffLensStarted = true;"
    )


def _read(name: str) -> str:
    return (Path(__file__).parent / "browser" / f"{name}.js").read_text("utf-8")
