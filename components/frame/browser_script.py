"""Runs `browser.js`, which does what only the browser can.

Streamlit drops a script in which a less-than sign is followed by a letter.
"""

import json
from pathlib import Path

import streamlit as st

from components.storage import saved_work, visitor

_SOURCE = Path(__file__).with_name("browser.js").read_text("utf-8")


def run() -> None:
    settings = {"cookie": visitor.COOKIE, "secret": visitor.secret(), "days": saved_work.DAYS}
    # Each page sends the script again, and a tab runs it once.
    once = f"window.handoffLens = true; const settings = {json.dumps(settings)};\n{_SOURCE}"
    st.html(f"<script>if (!window.handoffLens) {{ {once} }}</script>", unsafe_allow_javascript=True)
    st.button("Run again", key="run-again")
