"""A field for a list of short texts, each typed and then entered."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from . import inputs


def text_list(
    label: str,
    key: str,
    texts: list[str],
    save: Callable[[list[str]], object],
    suggestions: Sequence[str] = (),
    **options: Any,
) -> None:
    # Tidying the spaces of one text would wipe the next, which is already being typed.
    typed = st.session_state.get(key, [])
    shown = typed if _words(typed) == _words(texts) else texts
    st.multiselect(
        label,
        dict.fromkeys([*shown, *suggestions]),
        accept_new_options=True,
        # Enter takes the first match, which must not be a suggestion that only resembles the text.
        filter_mode="prefix",
        select_all=False,
        wrap=True,
        **{"placeholder": "Type a text and press Enter", **options},
        **inputs.field(key, shown, save),
    )


def _words(texts: list[str]) -> list[list[str]]:
    return [each.split() for each in texts]
