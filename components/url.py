"""Selections live in the URL, as ids, so that a link still works after a label is reworded."""

from collections.abc import Collection, Mapping
from typing import Any

import streamlit as st

from . import inputs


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
    inputs.change_url({k: None if value is None else str(value) for k, value in values.items()})


def bound(
    name: str,
    value: object,
    labels: Mapping[Any, str] | None = None,
    *,
    key: str = "",
    clears: Collection[str] = (),
) -> dict[str, Any]:
    """Arguments that make a widget show `value`, and write its changes to the URL.

    `labels` are the choices, if it has any. `clears` names the parameters that a change makes
    stale.
    """

    def save(new: object) -> None:
        write(**{name: new}, **dict.fromkeys(clears))

    if labels is None:
        return inputs.field(key or name, value, save)
    return inputs.choice(key or name, labels, value, save)
