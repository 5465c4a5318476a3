"""What every page starts and ends with: the header, the notices, and a way on after an error."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import streamlit as st

from components.storage import keeping, undo
from components.widgets import address, fields, text
from handoff_lens.comparison import Comparison
from handoff_lens.core.errors import InputError
from handoff_lens.views.findings import caution
from handoff_lens.views.footer import footer
from handoff_lens.views.markup import div, stylesheet

from . import browser_script, link_limits

_ONE_PAGE_ONLY = ("open", "step", "mode")
_STYLES = Path(__file__).with_name("styles")
# Links and not `st.navigation`, with which a deep link into a fresh server skips `app.py`.
PAGES = {
    "Compare": "app.py",
    "Whole run": "pages/whole_run.py",
    "Across conversations": "pages/across.py",
    "Tour": "pages/tour.py",
    "Conversations": "pages/conversations.py",
    "Modes": "pages/modes.py",
}


@contextmanager
def page(title: str) -> Iterator[None]:
    """A page's frame. What the visitor just changed is saved before anything is drawn."""
    address.follow(title)
    fields.save_changes()
    _header(title)
    try:
        fields.raise_failure()
        yield
    except InputError as error:
        _way_on(f"That was not done, because {error}")
    except Exception as error:
        logging.getLogger(__name__).exception("The %s page failed", title)
        _way_on("Something went wrong in Handoff Lens. Your files, edits and policies are kept.")
        # The message may quote a conversation, so it stays in the server's log.
        st.exception(RuntimeError(f"{type(error).__name__}. The server's log has the details."))
    address.show()


def style(name: str) -> None:
    """Add a sheet that only this page needs."""
    st.html(_STYLES / f"{name}.css")


def link(page: str, label: str, **choices: str) -> None:
    """A link to another page, which keeps what is chosen. An empty value drops a choice."""
    st.page_link(PAGES[page], label=label, query_params=_carried(**choices))


def link_button(page: str, label: str, key: str, **choices: str) -> None:
    """A link that looks like a small button. It is one step of Back, where `go` is two."""
    with st.container(key=f"link-button-{key}", width="content"):
        link(page, label, **choices)


def go(page: str, **choices: str) -> None:
    """Open another page after an action. An empty value drops a choice."""
    address.write(**choices)
    st.switch_page(PAGES[page], query_params=address.choices())


def chart(figure: object) -> None:
    st.plotly_chart(figure, config={"displayModeBar": False})


def end(comparison: Comparison) -> None:
    text.show(footer(comparison))


def _header(title: str) -> None:
    st.set_page_config(f"{title} · Handoff Lens", page_icon="🔍", layout="wide")
    st.html(_shared_styles())
    with st.container(key="nav", horizontal=True, vertical_alignment="center", wrap=False):
        st.html(div("hl hl-brand", "Handoff Lens"), width="content")
        for name in PAGES:
            if name == title:
                # Streamlit would not tell a link to this same page from an address that is late.
                start = fields.click(address.write, **dict.fromkeys(_ONE_PAGE_ONLY))
                st.button(name, "this-page", type="tertiary", on_click=start)
            else:
                link(name, name)
        # After the links, since it may have to read the disk.
        warning = link_limits.warning(title)
        st.html(div("hl hl-link-note", caution(warning) if warning else ""))
    # Always drawn, since a change in what comes before a menu would close it.
    with st.container(key="notices", gap="xsmall"):
        with st.container(key="unseen"):
            browser_script.run()
        keeping.disk_notice()
        undo.notice()


def _way_on(message: str) -> None:
    text.error(message)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Try again", type="primary")
        # With no choices, since one of those may be the cause.
        if st.button("Start from Conversations"):
            go("Conversations", **dict.fromkeys(address.choices(), ""))


@cache
def _shared_styles() -> str:
    own = "".join((_STYLES / f"{name}.css").read_text("utf-8") for name in ("app", "work"))
    return f"{stylesheet()}<style>{own}</style>"


def _carried(**changes: str) -> dict[str, str]:
    kept = {name: value for name, value in address.choices().items() if name not in _ONE_PAGE_ONLY}
    return {name: value for name, value in {**kept, **changes}.items() if value}
