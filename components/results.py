"""Replays what a page needs, and remembers it."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from threading import Lock
from typing import Any, TypeVar

import streamlit as st
from cachetools import LRUCache

from handoff_lens.column import Column
from handoff_lens.comparison import Comparison
from handoff_lens.replay import replay
from handoff_lens.replay.modes import RECORDED, Mode
from handoff_lens.run import Run

from .selection import Selection

Result = TypeVar("Result")

_SHARED_ENTRIES = 600
_ENTRIES_PER_VISITOR = 80
_lock = Lock()


def comparison_of(selection: Selection, modes: Sequence[Mode] | None = None) -> Comparison:
    """The selected modes, or others under the same settings."""
    modes = selection.modes if modes is None else modes
    conversation, settings, progress = selection.conversation, selection.settings, st.empty()

    def run(mode: Mode) -> Run:
        done = modes.index(mode) / len(modes)
        progress.progress(done, f"Running {mode.framework_name}: `{mode.id}`")
        return replay(conversation.timeline, mode, settings)

    def column(mode: Mode) -> Column:
        if mode is RECORDED and conversation.recorded:
            return Column(conversation.expectations, mode, conversation.recorded)
        # Needs and titles reach no request, so editing them checks the same run again.
        key = conversation.timeline.digest, mode, settings
        captured = _remember(selection, ("run", *key), partial(run, mode))
        return Column(conversation.expectations, mode, captured)

    columns = tuple(
        _remember(
            selection, (conversation.id, conversation.digest, mode, settings), partial(column, mode)
        )
        for mode in modes
    )
    progress.empty()
    return Comparison(conversation.expectations, settings, columns, selection.price)


def with_a_working_mode(selection: Selection) -> Comparison:
    """The selected modes and, if none of them works, the best of the others."""
    comparison = comparison_of(selection)
    best = comparison.best or comparison_of(selection, list(selection.available.values())).best
    if best in (None, comparison.best):
        return comparison
    return comparison_of(selection, [*selection.modes, selection.available[str(best)]])


def _remember(selection: Selection, key: Hashable, compute: Callable[[], Result]) -> Result:
    own = st.session_state.setdefault("results", LRUCache(_ENTRIES_PER_VISITOR))
    with _lock:
        result: Result | None = _shared().get(key) or own.get(key)
    if result is None:
        result = compute()
        with _lock:
            (_shared() if selection.conversation.is_public else own)[key] = result
    return result


@st.cache_resource(show_spinner=False)
def _shared() -> LRUCache[Hashable, Any]:
    return LRUCache(_SHARED_ENTRIES)
