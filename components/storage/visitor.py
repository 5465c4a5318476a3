"""Finds the work of the browser that is asking, by a secret in its cookie and never in a link."""

import hashlib
import re
import secrets
from threading import Lock
from weakref import WeakValueDictionary

import streamlit as st
from cachetools import TTLCache

from components.storage.reach import others_can_reach
from components.storage.work import Work

COOKIE = "handoff-lens-browser"
HOURS = 24
_SERVER_BYTES = 1_000_000_000
# Each browser counts for at least this, which bounds how many there are.
_LEAST_BYTES = 1_000_000
_SECRET = re.compile("[0-9a-f]{64}")


class Keeper:
    """Holds browsers' work between visits. When it is full, the longest unseen goes first."""

    def __init__(self, size: int, seconds: float) -> None:
        # One browser is capped at half, so that it never pushes out all the others.
        self._held: TTLCache[str, Work] = TTLCache(
            size, seconds, getsizeof=lambda work: min(max(work.memory, _LEAST_BYTES), size // 2)
        )
        # An open tab keeps its work whatever the bounds say, and a reload finds it here.
        self._alive: WeakValueDictionary[str, Work] = WeakValueDictionary()
        self._lock = Lock()

    def find(self, browser: str) -> Work:
        with self._lock:
            self._held.expire()
            return self._alive.setdefault(browser, Work(browser))

    def hold(self, work: Work) -> None:
        with self._lock:
            self._held.pop(work.browser, None)
            if not work.is_empty:
                self._held[work.browser] = work


_keeper = Keeper(_SERVER_BYTES, HOURS * 3_600)


def work() -> Work:
    if "work" not in st.session_state:
        # Only a digest goes on disk, so the file gives no one a way in.
        found = _keeper.find(hashlib.sha256(secret().encode()).hexdigest())
        if _sent_secret() and may_use_disk():
            with st.spinner("Reading your saved work"):
                found.follow_disk()
        st.session_state["work"] = found
    kept: Work = st.session_state["work"]
    if may_use_disk():
        kept.follow_disk()
    _keeper.hold(kept)
    return kept


def secret() -> str:
    """A new browser gets a new one, which the page then stores in its cookie."""
    if "browser-secret" not in st.session_state:
        st.session_state["browser-secret"] = _sent_secret() or secrets.token_hex(32)
    return str(st.session_state["browser-secret"])


def may_use_disk() -> bool:
    return not others_can_reach(st.get_option("server.address"), st.context.headers)


def _sent_secret() -> str:
    sent = str(st.context.cookies.get(COOKIE, ""))
    return sent if _SECRET.fullmatch(sent) else ""
