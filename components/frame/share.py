"""The Share menu. Each file is built only when it is asked for."""

import json
from collections.abc import Callable
from urllib.parse import urlencode

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from components.frame import link_limits
from components.frame.selection import monthly_runs
from components.storage.conversation import Conversation, Source
from components.widgets import address, text
from components.widgets.file_names import file_name
from handoff_lens.comparison import Comparison
from handoff_lens.text.words import quote, shortlist
from handoff_lens.views.ranking import ranking_csv

# For each button's label, the ending of its file's name and what builds the file.
Files = dict[str, tuple[str, Callable[[], str | bytes]]]


def menu() -> DeltaGenerator:
    """Drawn with the toolbar, so that nothing there moves when the results arrive."""
    return st.popover("Share", key="share-menu")


def contents(conversation: Conversation, comparison: Comparison) -> None:
    with st.container(width=420, gap="xsmall"):
        link(conversation.source, link_limits.marked(address.choices(), conversation))
        if lost := link_limits.left_behind(conversation):
            st.warning(f"A link cannot carry {lost}. Send the report or the scenario instead.")
        st.markdown("**Files**")
        st.caption("These hold the conversation's text, including any that is marked forbidden.")
        runs = monthly_runs()
        files: Files = {
            "Report": ("html", lambda: _report(comparison, runs, conversation.edited)),
            "JSON": ("json", lambda: json.dumps(comparison.to_dict())),
            "CSV": ("csv", lambda: ranking_csv(comparison, runs)),
            "Scenario": ("yaml", lambda: conversation.yaml),
        }
        download_row(conversation.scenario.title, files)


def link(source: Source, choices: dict[str, str]) -> None:
    st.markdown("**Link**")
    query = urlencode(choices, safe=",")
    st.code(f"{st.context.url or ''}?{query}".removesuffix("?"), None, wrap_lines=True)
    if forbidden := link_limits.forbidden_in_link(source):
        text.warning(
            f"This link carries your policy, and with it {shortlist(map(quote, forbidden))}, which "
            "you have forbidden. Whoever has the link can read that."
        )


def download_row(title: str, files: Files) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        for label, (ending, build) in files.items():
            name = file_name(title, ending)
            st.download_button(label, build, name, key=f"share-{ending}", on_click="ignore")


def _report(comparison: Comparison, runs: int, edited: bool) -> bytes:
    from handoff_lens.views.report import report

    return report(comparison, runs, edited=edited).encode("utf-8", "replace")
