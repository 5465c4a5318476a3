"""Runs `browser_script.js`, which does what only the browser can."""

import json
from functools import cache
from pathlib import Path

import streamlit as st

from . import saved_work, visitor


def run() -> None:
    settings = {"cookie": visitor.COOKIE, "secret": visitor.secret(), "days": saved_work.DAYS}
    script = f"<script>{{ const settings = {json.dumps(settings)};\n{_source()} }}</script>"
    with st.container(key="browser-script"):
        st.html(script, unsafe_allow_javascript=True)
        st.button("Run again", key="run-again")


@cache
def _source() -> str:
    return Path(__file__).with_suffix(".js").read_text("utf-8")
