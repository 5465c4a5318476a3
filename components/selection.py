"""What the URL selects. A value that makes no sense falls back to the default."""

import os
from contextlib import suppress
from dataclasses import dataclass

import streamlit as st

from handoff_lens.analysis.prices import Price, flat_price, price_of
from handoff_lens.cli.launch import CUSTOM_VARIABLE
from handoff_lens.comparison import APIS, MONTHLY_RUNS
from handoff_lens.errors import InputError
from handoff_lens.modes import DEFAULT_MODES, DEFAULT_WINDOW, MODES, RECORDED, Mode, pick_modes
from handoff_lens.modes.custom import custom_modes
from handoff_lens.run import Settings, settings_for

from . import library, text, url
from .conversation import Conversation

WINDOW_RANGE = (50, 8000)
_MOST_NAMED = 40


@dataclass(frozen=True)
class Selection:
    """`available` is every mode that can be picked, by id."""

    conversation: Conversation
    available: dict[str, Mode]
    modes: list[Mode]
    settings: Settings
    window: int
    price: Price | None


def current() -> Selection:
    picked = conversation()
    window = int(url.number("window", *WINDOW_RANGE) or DEFAULT_WINDOW)
    recorded = [RECORDED] if picked.recorded else []
    available = {
        mode.id: mode for mode in pick_modes([*recorded, *MODES, *_sized(), *_custom()], window)
    }
    usual = settings_for(picked.recorded)
    model = url.read("model", usual.model).strip()[:100] or usual.model
    settings = Settings(
        model, "chat" if url.read("api", usual.api, APIS) == "chat" else "responses"
    )
    price = price_of(model) or _typed_price()
    return Selection(picked, available, _modes(available), settings, window, price)


def conversation() -> Conversation:
    name = url.read("conversation", library.default_id())
    try:
        found = library.find(name)
    except InputError as error:
        text.error(f"That conversation cannot be read, so the file's first is shown.\n{error}")
        source = next(each for each in library.own() if name.startswith(each.id))
        return library.latest(source.first())
    if found is None:
        text.warning(
            f"The link names a conversation, '{name[:60]}', that is not here. An upload stays with "
            "the visit that made it, so upload it again. Showing an example instead."
        )
    return found or library.examples()[0]


def default_modes(available: dict[str, Mode]) -> list[str]:
    ids = [RECORDED.id, *DEFAULT_MODES, *(mode.id for mode in _custom())]
    return [name for name in ids if name in available]


def monthly_runs() -> int:
    return int(url.number("runs", 1, 10**9) or MONTHLY_RUNS)


def typed_rate(kind: str) -> float | None:
    return url.number(f"price_{kind}", 0, 10_000)


def _modes(available: dict[str, Mode]) -> list[Mode]:
    named = url.read("modes", ",".join(default_modes(available))).split(",")
    ids = list(available) if named == ["all"] else list(dict.fromkeys(named))
    if strangers := [name for name in ids if name not in (*available, RECORDED.id)]:
        text.warning(f"The link names modes that are not here: {', '.join(strangers)[:200]}.")
    known = [name for name in ids if name in available]
    return [available[name] for name in known or default_modes(available)]


def _sized() -> list[Mode]:
    """Windows to which the link gives a budget of their own."""
    found: list[Mode] = []
    for name in url.read("modes", "").split(",")[:_MOST_NAMED]:
        with suppress(InputError):
            found += pick_modes([name]) if ":" in name else []
    return found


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
