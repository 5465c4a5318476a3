"""What every page starts and ends with."""

import time
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from handoff_lens.comparison import Comparison
from handoff_lens.views.findings import caution
from handoff_lens.views.footer import footer
from handoff_lens.views.markup import div, stylesheet

from . import keeping, link_limits, safety_net, text, undo

_ONE_PAGE_ONLY = ("open", "step", "mode", "set_modes")
_SENDING_SECONDS = 0.15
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
    safety_net.install(_header_after_an_error)
    st.session_state["page"] = title
    with _header(title):
        # Here, and not before the links, since it may have to read the disk.
        warning = link_limits.warning(title)
        words = caution(warning) if warning else div("hl-sub hl-one-line", _TAGLINE)
        st.html(div("hl hl-tagline", words))
    # Always drawn, since a change in what comes before a menu would close it.
    with st.container(key="notices", gap="xsmall"):
        keeping.disk_notice()
        undo.notice()


def link(page: str, label: str, **selections: str) -> None:
    st.page_link(PAGES[page], label=f":primary[{label}]", query_params=_carried(**selections))


def go(page: str, **selections: str) -> None:
    """Open another page, keeping what is selected. An empty value drops a selection."""
    st.switch_page(PAGES[page], query_params=_carried(**selections))


def send_so_far() -> None:
    """Give the browser time to draw the top of the page.

    What is sent right behind it is drawn in the same frame, and charts and long lists are slow.
    """
    time.sleep(_SENDING_SECONDS)


def chart(figure: object) -> None:
    st.plotly_chart(figure, config={"displayModeBar": False})


def end(comparison: Comparison) -> None:
    text.show(footer(comparison))


def _header(title: str) -> DeltaGenerator:
    st.set_page_config(f"{title} · Handoff Lens", page_icon="🔍", layout="wide")
    st.html(stylesheet())
    st.html(Path(__file__).with_name("app.css"))
    st.html(Path(__file__).with_name("work.css"))
    bar = st.container(key="nav", horizontal=True, vertical_alignment="center", wrap=False)
    with bar:
        st.html(div("hl hl-brand", "Handoff Lens"), width="content")
        for name, path in PAGES.items():
            label = f":primary[**{name}**]" if name == title else name
            st.page_link(path, label=label, query_params=_carried())
    return bar


def _header_after_an_error() -> None:
    _header(st.session_state.get("page", "Compare"))


def _carried(**changes: str) -> dict[str, str]:
    kept = {name: value for name, value in st.query_params.items() if name not in _ONE_PAGE_ONLY}
    return {name: value for name, value in {**kept, **changes}.items() if value}
