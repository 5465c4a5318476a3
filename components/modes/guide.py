"""The list of modes, and the drawer that opens one of them."""

import streamlit as st

from components.frame import shell
from components.frame.selection import picked_threshold, picked_window
from components.widgets import address, fields, text
from handoff_lens.core.errors import InputError
from handoff_lens.modes import (
    DEFAULT_FRAMEWORK,
    DEFAULT_MODES,
    FRAMEWORKS,
    MODES,
    Mode,
    pick_modes,
)
from handoff_lens.modes.groups import GROUPS, grouped
from handoff_lens.views import guide
from handoff_lens.views.markup import div, tag


def groups() -> None:
    for number, (name, modes) in enumerate(grouped(MODES.values()).items()):
        text.show(guide.group_heading(name, GROUPS[name]))
        with st.container(key=f"guide-group-{number}", gap=None):
            for mode in modes:
                _row(mode)


def opened_mode() -> Mode | None:
    """The mode or the mix that the link opens, if it is one that has code."""
    name = address.read("mode", "")
    if name not in MODES and "/" not in name:
        return None
    try:
        return pick_modes([name], picked_window(), None, picked_threshold())[0]
    except InputError as error:
        text.warning(str(error))
        return None


def drawer(mode: Mode) -> None:
    opened = st.dialog(
        text.literal(mode.title), width="medium", position="right", on_dismiss=_close
    )
    opened(_details)(mode)


def _row(mode: Mode) -> None:
    with st.container(key=f"guide-row-{mode.id}", gap=None):
        text.show(guide.row(mode))
        st.button(
            f"Open {mode.title}",
            key=f"guide-open-{mode.id}",
            width="stretch",
            on_click=fields.click(address.write, mode=mode.id),
        )


def _details(mode: Mode) -> None:
    text.show(guide.mix_details(mode) if mode.own else guide.details(mode))
    shell.link_button("Compare", "See it on Compare", "guide", modes=_with_company(mode.id))
    running = div(
        "hl-sub", guide.with_code(FRAMEWORKS[mode.framework or DEFAULT_FRAMEWORK].running)
    )
    text.show(div("hl-guide", tag("h3", "", "Set it up"), running))
    st.container(key="guide-snippet").code(mode.snippet, language="python")


def _with_company(mode_id: str) -> str:
    """One column alone compares nothing, so the mode leads two of those already picked."""
    picked = address.read("modes", "all")
    current = DEFAULT_MODES if picked == "all" else picked.split(",")
    return ",".join([mode_id, *[name for name in current if name != mode_id][:2]])


def _close() -> None:
    address.write(mode=None)
