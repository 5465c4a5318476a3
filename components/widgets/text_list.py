"""A field for a list of short texts, each typed and then entered."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from . import fields


def text_list(
    label: str,
    name: str,
    texts: list[str],
    save: Callable[[list[str]], object],
    suggestions: Sequence[str] = (),
    **options: Any,
) -> None:
    # A new widget for the sake of tidied spaces would wipe the next text, which is being typed.
    typed = fields.last_value(name)
    shown = typed if isinstance(typed, list) and _words(typed) == _words(texts) else texts
    st.multiselect(
        label,
        dict.fromkeys([*shown, *suggestions]),
        shown,
        key=fields.key(name, shown, save),
        accept_new_options=True,
        # Enter takes the first match, which must not be a suggestion that only resembles the text.
        filter_mode="prefix",
        select_all=False,
        wrap=True,
        **{"placeholder": "Type a text and press Enter", **options},
    )


def _words(texts: list[str]) -> list[list[str]]:
    return [each.split() for each in texts]
