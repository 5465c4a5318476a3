"""What a tab has chosen, which its address shows as ids so that a link outlasts any rewording.

The choices are kept here, and the address follows them. It cannot be the only copy, because a
browser that has not heard back yet sends the address that it had before its last click.
"""

from collections import deque
from collections.abc import Collection
from dataclasses import dataclass, field

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from .fields import Save

_ADDRESSES_KEPT = 30


@dataclass
class _Tab:
    page: str = ""
    choices: dict[str, str] = field(default_factory=dict)
    earlier: deque[dict[str, str]] = field(default_factory=lambda: deque(maxlen=_ADDRESSES_KEPT))


def follow(page: str) -> None:
    """Take the choices from the address, if a link, Back or Forward has brought it."""
    tab, sent = _tab(), st.query_params.to_dict()
    if page != tab.page or is_back_or_forward() or sent not in tab.earlier:
        tab.page, tab.choices = page, sent
        tab.earlier.append(sent)


def show() -> None:
    """Put the choices in the address. Each change is a step of Back, so a run makes only one."""
    tab = _tab()
    if tab.choices != st.query_params.to_dict():
        tab.earlier.append(tab.choices)
        st.query_params.from_dict(tab.choices)


def is_back_or_forward() -> bool:
    context = get_script_run_ctx()
    return bool(context and context.is_history_navigation)


def page() -> str:
    return _tab().page


def choices() -> dict[str, str]:
    return dict(_tab().choices)


def read(name: str, default: str, valid: Collection[str] | None = None) -> str:
    value = _tab().choices.get(name, default)
    return value if value and (valid is None or value in valid) else default


def number(name: str, least: float, most: float) -> float | None:
    try:
        value = float(read(name, ""))
    except ValueError:
        return None
    return value if least <= value <= most else None


def write(**values: object) -> None:
    """Set choices. None or an empty text removes one."""
    tab = _tab()
    # A button's action runs before its page has looked at the address.
    if st.query_params.to_dict() not in tab.earlier:
        follow(tab.page)
    merged = {**tab.choices, **values}
    tab.choices = {name: str(value) for name, value in merged.items() if value not in (None, "")}


def saver(name: str, clears: Collection[str] = ()) -> Save:
    """Saves a widget's value as a choice. `clears` names the choices that it makes stale."""
    return lambda value: write(**{name: value}, **dict.fromkeys(clears))


def _tab() -> _Tab:
    tab: _Tab = st.session_state.setdefault("tab", _Tab())
    return tab
