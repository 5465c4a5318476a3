"""Starts a page: what the visitor just did is carried out before anything is drawn."""

from pathlib import Path

import streamlit as st

from . import inputs, shell


def begin(title: str) -> None:
    inputs.catch_up(title)
    shell.begin(title)
    # After the links, so that a browser that has the receipt has this run's links too.
    with st.container(key="unseen"):
        inputs.receipt()
        script = Path(__file__).with_name("app.js").read_text(encoding="utf-8")
        st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
