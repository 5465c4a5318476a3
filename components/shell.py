"""What every page starts and ends with."""

import time
from functools import cache
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from handoff_lens.comparison import Comparison
from handoff_lens.views.findings import caution
from handoff_lens.views.footer import footer
from handoff_lens.views.markup import div, stylesheet

from . import browser_script, inputs, keeping, link_limits, menus, safety_net, text, undo

_ONE_PAGE_ONLY = ("open", "step", "mode", "set_modes")
_SENDING_SECONDS = 0.15
_STYLES = Path(__file__).with_name("styles")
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
    """Start a page. What the visitor just did is carried out before anything is drawn."""
    inputs.catch_up(title)
    safety_net.install(_header_after_an_error)
    st.session_state["page"] = title
    menus.forget()
    with _header(title):
        # Here, and not before the links, since it may have to read the disk.
        warning = link_limits.warning(title)
        words = caution(warning) if warning else div("hl-sub hl-one-line", _TAGLINE)
        st.html(div("hl hl-tagline", words))
    # Always drawn, since a change in what comes before a menu would close it.
    with st.container(key="notices", gap="xsmall"):
        # After the links, so that a browser that has the receipt has this run's links too.
        with st.container(key="unseen"):
            inputs.receipt()
            browser_script.run()
        keeping.disk_notice()
        undo.notice()


def style(name: str) -> None:
    """Add a sheet that only this page needs."""
    st.html(_STYLES / f"{name}.css")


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
    menus.fill()


def chart(figure: object) -> None:
    st.plotly_chart(figure, config={"displayModeBar": False})


def end(comparison: Comparison) -> None:
    text.show(footer(comparison))


def _header(title: str) -> DeltaGenerator:
    st.set_page_config(f"{title} · Handoff Lens", page_icon="🔍", layout="wide")
    st.html(_shared_styles())
    bar = st.container(key="nav", horizontal=True, vertical_alignment="center", wrap=False)
    with bar:
        st.html(div("hl hl-brand", "Handoff Lens"), width="content")
        for name, path in PAGES.items():
            label = f":primary[**{name}**]" if name == title else name
            st.page_link(path, label=label, query_params=_carried())
    return bar


@cache
def _shared_styles() -> str:
    own = "".join((_STYLES / f"{name}.css").read_text("utf-8") for name in ("app", "work"))
    return f"{stylesheet()}<style>{own}</style>"


def _header_after_an_error() -> None:
    _header(st.session_state.get("page", "Compare"))


def _carried(**changes: str) -> dict[str, str]:
    kept = {name: value for name, value in st.query_params.items() if name not in _ONE_PAGE_ONLY}
    return {name: value for name, value in {**kept, **changes}.items() if value}
