"""Leaves the visitor a way on after any error, in a page or in a widget's callback.

A callback runs before its page, so its error would leave no navigation. Streamlit's own hook,
`on_script_error`, needs `st.App`, so this wraps the function that draws an uncaught error.
"""

import logging
from collections.abc import Callable
from contextlib import suppress

import streamlit as st
from streamlit import error_util
from streamlit.errors import StreamlitDuplicateElementKey
from streamlit.runtime.scriptrunner import get_script_run_ctx

from handoff_lens.core.errors import InputError

from . import text

_draw_the_error = error_util.show_uncaught_app_exception


def install(header: Callable[[], None]) -> None:
    """`header` draws the navigation, for a run that did not get that far."""

    def show(ex: BaseException) -> None:
        try:
            _ways_on(ex, header)
        except Exception:
            logging.getLogger(__name__).exception("The way on from an error could not be drawn")
        if not isinstance(ex, InputError):
            _draw_the_error(ex)

    error_util.show_uncaught_app_exception = show


def _ways_on(error: BaseException, header: Callable[[], None]) -> None:
    run = get_script_run_ctx()
    if run and not run.fragment_ids_this_run:
        # Streamlit refuses a second header, so a page that has one keeps it.
        with suppress(StreamlitDuplicateElementKey):
            header()
    if isinstance(error, InputError):
        text.error(f"That was not done, because {error}")
    else:
        text.error("Something went wrong in Handoff Lens. Your files, edits and policies are kept.")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Try again", type="primary")
        # With no selections, since one of those may be the cause.
        st.page_link("pages/conversations.py", label="Start from Conversations")
