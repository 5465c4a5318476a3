"""Starts a page: what the visitor just did is carried out before anything is drawn."""

import streamlit as st

from . import browser_script, inputs, shell


def begin(title: str) -> None:
    inputs.catch_up(title)
    shell.begin(title)
    # After the links, so that a browser that has the receipt has this run's links too.
    with st.container(key="unseen"):
        inputs.receipt()
        browser_script.run()
