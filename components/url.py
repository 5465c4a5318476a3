"""Selections live in the URL, as ids, so that a link still works after a label is reworded."""

from collections.abc import Collection
from typing import Any

import streamlit as st


def read(name: str, default: str, valid: Collection[str] | None = None) -> str:
    value = st.query_params.get(name, default)
    return value if value and (valid is None or value in valid) else default


def number(name: str, least: float, most: float) -> float | None:
    try:
        value = float(st.query_params.get(name, ""))
    except ValueError:
        return None
    return value if least <= value <= most else None


def write(**values: object) -> None:
    """Set parameters. None removes one."""
    for name, value in values.items():
        if value is None:
            st.query_params.pop(name, None)
        else:
            st.query_params[name] = str(value)


def show(key: str, value: object) -> None:
    """Make a widget show a value. Writing one that it has would undo what is being typed."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value


def bound(
    name: str, value: object, *, key: str = "", clears: Collection[str] = ()
) -> dict[str, Any]:
    """Arguments that make a widget show `value`, and write its changes to the URL.

    `clears` names the parameters that a change makes stale.
    """
    key = key or name
    show(key, value)

    def changed() -> None:
        write(**{name: st.session_state[key]}, **dict.fromkeys(clears))

    return {"key": key, "on_change": changed}
