"""The toolbar's switches, each of which opens a panel."""

import streamlit as st

from components.widgets import address, fields


def what_if() -> bool:
    return _switch("What if", "what_if", "1")


def policy() -> bool:
    return _switch("Policy", "panel", "policy")


def _switch(label: str, name: str, when_on: str) -> bool:
    def save(is_on: bool) -> None:
        address.write(**{name: when_on if is_on else None})

    is_on = address.read(name, "") == when_on
    st.toggle(label, **fields.field(name, is_on, save))
    return is_on
