"""Replays what a page needs, and remembers it."""

from collections.abc import Callable, Hashable, Sequence
from threading import Lock

import streamlit as st
from cachetools import LRUCache

from components.frame.selection import Selection
from components.widgets import text
from handoff_lens.analysis.column import Column
from handoff_lens.comparison import Comparison, run_of
from handoff_lens.modes import Mode
from handoff_lens.replay import replay
from handoff_lens.replay.opening import opening_run
from handoff_lens.run import Run
from handoff_lens.views.markup import Html

# In the unit of `Run.size`, which is roughly bytes.
_SHARED_SIZE = 100_000_000
_VISITOR_SIZE = 200_000_000
_lock = Lock()


def comparison_of(
    selection: Selection,
    modes: Sequence[Mode] | None = None,
    preview: Callable[[Comparison], Html] | None = None,
) -> Comparison:
    """The selected modes, or others. While one replays, `preview` draws those that are done."""
    modes = selection.modes if modes is None else modes
    bar, done = st.empty(), st.empty()
    columns: list[Column] = []

    def so_far() -> Comparison:
        unfinished = len(columns) < len(modes)
        shared = selection.expectations, selection.settings
        return Comparison(*shared, tuple(columns), selection.price, unfinished, selection.framework)

    def watch(played: float) -> None:
        # Streamlit stops a stale run at its next call, so this is also what cancels a replay.
        name = text.literal(modes[len(columns)].title)
        words = f"Running {name} on the real framework ({len(columns) + 1} of {len(modes)})"
        bar.progress((len(columns) + played) / len(modes), words)

    for mode in modes:
        column = _column(selection, mode)
        if column is None:
            watch(0)
            if preview and columns:
                done.html(preview(so_far()))
            column = _replayed(selection, mode, watch)
        columns.append(column)
    bar.empty()
    done.empty()
    return so_far()


def with_the_best(selection: Selection, ranked: Comparison) -> Comparison:
    """The selected modes and, if it is not among them, the best of those that were ranked."""
    best = [ranked.verdict.best.mode] if ranked.verdict.best else []
    return comparison_of(selection, list(dict.fromkeys([*selection.modes, *best])))


def _column(selection: Selection, mode: Mode) -> Column | None:
    """Without a replay. Needs reach no request, so editing them checks the same run again."""
    conversation = selection.conversation
    known = _recall(_key(selection, mode))
    if same := [column for column in known if column.expectations is selection.expectations]:
        return same[0]
    run: Run | None
    if mode.is_recorded:
        run = run_of(conversation.imported, conversation.timeline, mode, selection.settings)
    else:
        run = (
            known[0].run if known else opening_run(conversation.timeline, mode, selection.settings)
        )
    return _keep(selection, mode, run) if run else None


def _replayed(selection: Selection, mode: Mode, watch: Callable[[float], None]) -> Column:
    run = replay(selection.conversation.timeline, mode, selection.settings, watch)
    return _keep(selection, mode, run)


def _is_public(selection: Selection, mode: Mode) -> bool:
    return selection.conversation.is_public and not (selection.policy or mode.policy)


def _key(selection: Selection, mode: Mode) -> Hashable:
    return selection.conversation.timeline.digest, mode, selection.settings


def _recall(key: Hashable) -> list[Column]:
    caches = _own(), _shared()
    with _lock:
        return [cache[key] for cache in caches if key in cache]


def _keep(selection: Selection, mode: Mode, run: Run) -> Column:
    column = Column(selection.expectations, mode, run)
    cache = _shared() if _is_public(selection, mode) else _own()
    with _lock:
        cache[_key(selection, mode)] = column
    return column


def _own() -> LRUCache[Hashable, Column]:
    cache: LRUCache[Hashable, Column] = st.session_state.setdefault(
        "results", _bounded(_VISITOR_SIZE)
    )
    return cache


@st.cache_resource(show_spinner=False)
def _shared() -> LRUCache[Hashable, Column]:
    return _bounded(_SHARED_SIZE)


def _bounded(size: int) -> LRUCache[Hashable, Column]:
    # A column is capped so that all of one comparison always fit, or each click would replay.
    return LRUCache(size, getsizeof=lambda column: min(column.run.size, size // 60))
