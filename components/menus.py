"""Menus whose contents are drawn after the result, since most runs find them closed."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from . import inputs

Contents = Callable[[], object]


def add(label: str, contents: Contents, **options: Any) -> None:
    """Draw a menu's button. Until `fill`, an open menu keeps what the last run put in it."""
    _waiting().append((st.popover(label, **options), contents))


def fill() -> None:
    """Called once the result has been sent, and before anything that makes the visitor wait."""
    waiting = _waiting()
    while waiting:
        menu, contents = waiting.pop(0)
        with menu, inputs.in_a_menu():
            contents()


def forget() -> None:
    """A run that was cut short may have left some."""
    _waiting().clear()


def _waiting() -> list[tuple[DeltaGenerator, Contents]]:
    waiting: list[tuple[DeltaGenerator, Contents]] = st.session_state.setdefault("menus", [])
    return waiting
