"""What every page starts and ends with."""

from pathlib import Path

import streamlit as st

from handoff_lens.comparison import Comparison
from handoff_lens.views.footer import footer
from handoff_lens.views.markup import div, span, stylesheet

from . import text


def begin(title: str) -> None:
    st.set_page_config(f"{title} · Handoff Lens", page_icon="🔍", layout="wide")
    st.html(stylesheet())
    st.html(Path(__file__).with_name("app.css"))
    with st.container(key="nav", horizontal=True, vertical_alignment="center"):
        st.html(div("hl hl-brand", "Handoff Lens"), width="content")
        st.html(
            div(
                "hl",
                span(
                    "hl-faint", "One conversation, real frameworks: what does each sub-agent get?"
                ),
            ),
            width="content",
        )


def end(comparison: Comparison) -> None:
    text.show(footer(comparison))
