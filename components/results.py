"""Replays what a page needs, and remembers it."""

from threading import Lock

import streamlit as st
from cachetools import LRUCache

from handoff_lens.comparison import Column, Comparison
from handoff_lens.replay import replay
from handoff_lens.replay.modes import Mode
from handoff_lens.run import Settings

from .library import Conversation

_Key = tuple[str, Mode, Settings]
_SHARED_COLUMNS = 300
_COLUMNS_PER_VISITOR = 40
_lock = Lock()


def comparison_of(conversation: Conversation, modes: list[Mode], settings: Settings) -> Comparison:
    progress = st.empty()
    columns = []
    for done, mode in enumerate(modes):
        cache, key = _cache(conversation), (conversation.digest, mode, settings)
        with _lock:
            column = cache.get(key)
        if column is None:
            progress.progress(done / len(modes), f"Running {mode.framework_name}: {mode.title}")
            timeline = conversation.timeline
            column = Column(timeline, mode, replay(timeline, mode, settings))
            with _lock:
                cache[key] = column
        columns.append(column)
    progress.empty()
    return Comparison(conversation.timeline, settings, tuple(columns))


def _cache(conversation: Conversation) -> LRUCache[_Key, Column]:
    if conversation.shipped:
        return _shared()
    own: LRUCache[_Key, Column] = st.session_state.setdefault(
        "own-columns", LRUCache(_COLUMNS_PER_VISITOR)
    )
    return own


@st.cache_resource(show_spinner=False)
def _shared() -> LRUCache[_Key, Column]:
    return LRUCache(_SHARED_COLUMNS)
