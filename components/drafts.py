"""Text as it was typed into the editor. If it is refused, it stays until mended or discarded."""

from dataclasses import dataclass

import streamlit as st

YAML = "yaml"


@dataclass(frozen=True)
class Draft:
    """`digest` is of the scenario that the text gave or, with a `problem`, started from."""

    text: str
    digest: str = ""
    problem: str = ""


def of(conversation_id: str) -> dict[str, Draft]:
    """A conversation's drafts, by field."""
    kept: dict[str, dict[str, Draft]] = st.session_state.setdefault("drafts", {})
    return kept.setdefault(conversation_id, {})


def discard(conversation_id: str) -> None:
    of(conversation_id).clear()


def problems(conversation_id: str) -> list[str]:
    return [draft.problem for draft in of(conversation_id).values() if draft.problem]
