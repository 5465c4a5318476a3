"""What every page starts and ends with."""

from pathlib import Path

import streamlit as st

from handoff_lens.comparison import Comparison
from handoff_lens.views.footer import footer
from handoff_lens.views.markup import div, stylesheet

from . import text

_TAGLINE = "When one AI agent delegates to another, what history goes along?"
# Links and not `st.navigation`, with which a deep link into a fresh server skips `app.py`.
PAGES = {"Compare": "app.py", "Whole run": "pages/whole_run.py"}


def begin(title: str) -> None:
    st.set_page_config(f"{title} · Handoff Lens", page_icon="🔍", layout="wide")
    st.html(stylesheet())
    st.html(Path(__file__).with_name("app.css"))
    with st.container(key="nav", horizontal=True, vertical_alignment="center", wrap=False):
        st.html(div("hl hl-brand", "Handoff Lens"), width="content")
        for name, path in PAGES.items():
            label = f":primary[**{name}**]" if name == title else name
            st.page_link(path, label=label, query_params=st.query_params.to_dict())
        st.html(div("hl hl-tagline", div("hl-sub hl-one-line", _TAGLINE)))


def go(page: str, **selections: str) -> None:
    """Open another page, keeping what is selected."""
    st.switch_page(PAGES[page], query_params={**st.query_params.to_dict(), **selections})


def chart(figure: object) -> None:
    st.plotly_chart(figure, config={"displayModeBar": False})


def end(comparison: Comparison) -> None:
    text.show(footer(comparison))
