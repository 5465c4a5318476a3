"""What the URL selects. A value that makes no sense falls back to the default."""

import os
from dataclasses import dataclass

import streamlit as st

from handoff_lens.analysis.prices import Price, flat_price, price_of
from handoff_lens.comparison import APIS
from handoff_lens.launch import CUSTOM_VARIABLE
from handoff_lens.replay.custom import custom_modes
from handoff_lens.replay.modes import DEFAULT_MODES, DEFAULT_WINDOW, MODES, Mode, pick_modes
from handoff_lens.run import DEFAULT_MODEL, Settings

from . import library, text, url

WINDOW_RANGE = (50, 8000)


@dataclass(frozen=True)
class Selection:
    """`available` is every mode that can be picked, by id."""

    conversation: library.Conversation
    available: dict[str, Mode]
    modes: list[Mode]
    settings: Settings
    window: int
    price: Price | None


def current() -> Selection:
    window = int(url.number("window", *WINDOW_RANGE) or DEFAULT_WINDOW)
    available = {mode.id: mode for mode in pick_modes([*MODES, *_custom()], window)}
    model = url.read("model", DEFAULT_MODEL).strip()[:100] or DEFAULT_MODEL
    settings = Settings(model, "chat" if url.read("api", "chat", APIS) == "chat" else "responses")
    price = price_of(model) or _typed_price()
    return Selection(_conversation(), available, _modes(available), settings, window, price)


def default_modes() -> list[str]:
    return [*DEFAULT_MODES, *(mode.id for mode in _custom())]


def monthly_runs() -> int:
    return int(url.number("runs", 1, 10**9) or 100_000)


def typed_rate(kind: str) -> float | None:
    return url.number(f"price_{kind}", 0, 10_000)


def _conversation() -> library.Conversation:
    known = library.conversations()
    name = url.read("conversation", library.DEFAULT)
    if name not in known:
        text.warning(
            f"The link names a conversation, '{name[:60]}', that is not here. An upload stays with "
            "the visit that made it, so upload it again. Showing an example instead."
        )
    return known.get(name, known[library.DEFAULT])


def _modes(available: dict[str, Mode]) -> list[Mode]:
    named = url.read("modes", ",".join(default_modes())).split(",")
    ids = list(available) if named == ["all"] else list(dict.fromkeys(named))
    if strangers := [name for name in ids if name not in available]:
        text.warning(f"The link names modes that are not here: {', '.join(strangers)[:200]}.")
    known = [name for name in ids if name in available]
    return [available[name] for name in known or default_modes()]


def _typed_price() -> Price | None:
    given, taken = typed_rate("in"), typed_rate("out")
    return (
        None if given is None or taken is None else flat_price(given, taken, typed_rate("cached"))
    )


def _custom() -> list[Mode]:
    return _load_custom(os.environ.get(CUSTOM_VARIABLE, ""))


@st.cache_resource(show_spinner=False, max_entries=1)
def _load_custom(specs: str) -> list[Mode]:
    return custom_modes(specs.splitlines())
