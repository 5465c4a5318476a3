"""What every page starts and ends with."""

import time
from pathlib import Path

import streamlit as st

from handoff_lens.comparison import Comparison
from handoff_lens.views.footer import footer
from handoff_lens.views.markup import div, stylesheet

from . import text

_ONE_PAGE_ONLY = ("open", "step", "mode", "set_modes")
_SENDING_SECONDS = 0.03
_TAGLINE = "When one AI agent delegates to another, what history goes along?"
# Links and not `st.navigation`, with which a deep link into a fresh server skips `app.py`.
PAGES = {
    "Compare": "app.py",
    "Whole run": "pages/whole_run.py",
    "Across conversations": "pages/across.py",
    "Tour": "pages/tour.py",
    "Conversations": "pages/conversations.py",
    "Modes": "pages/modes.py",
}


def begin(title: str) -> None:
    st.set_page_config(f"{title} · Handoff Lens", page_icon="🔍", layout="wide")
    st.html(stylesheet())
    st.html(Path(__file__).with_name("app.css"))
    with st.container(key="nav", horizontal=True, vertical_alignment="center", wrap=False):
        st.html(div("hl hl-brand", "Handoff Lens"), width="content")
        for name, path in PAGES.items():
            label = f":primary[**{name}**]" if name == title else name
            st.page_link(path, label=label, query_params=_carried())
        st.html(div("hl hl-tagline", div("hl-sub hl-one-line", _TAGLINE)))


def link(page: str, label: str, **selections: str) -> None:
    st.page_link(PAGES[page], label=f":primary[{label}]", query_params=_carried(**selections))


def go(page: str, **selections: str) -> None:
    """Open another page, keeping what is selected. An empty value drops a selection."""
    st.switch_page(PAGES[page], query_params=_carried(**selections))


def send_so_far() -> None:
    """Building charts holds the interpreter, so what is above them would wait and arrive with them.

    The browser would then draw the charts, which are slow, before it showed anything.
    """
    time.sleep(_SENDING_SECONDS)


def chart(figure: object) -> None:
    st.plotly_chart(figure, config={"displayModeBar": False})


def end(comparison: Comparison) -> None:
    text.show(footer(comparison))


def _carried(**changes: str) -> dict[str, str]:
    kept = {name: value for name, value in st.query_params.items() if name not in _ONE_PAGE_ONLY}
    return {name: value for name, value in {**kept, **changes}.items() if value}
