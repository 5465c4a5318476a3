"""Ties widgets to what they edit, so that nothing typed or clicked is lost on a busy server.

Left to itself, Streamlit loses input in three ways:

- Writing a widget's state overwrites what is being typed, so `show` writes only what differs.
- The next click stops a callback part of the way through. So callbacks only add to a queue, and
  `catch_up` works through it at the start of whichever run gets that far.
- A browser that has not heard back yet sends the URL and the values that it had before. So each
  run puts its number in a hidden field, the receipt, which says how far behind the browser is.
"""

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import streamlit as st

_RECEIPT = "receipt"
Task = Callable[[], object]


@dataclasses.dataclass
class _Ledger:
    page: str = ""
    run: int = 0
    received: int = 0
    """The last run that the browser had seen when it asked for this one."""
    edits: list[Task] = dataclasses.field(default_factory=list)
    clicks: list[Task] = dataclasses.field(default_factory=list)
    moves: list[tuple[int, dict[str, str | None]]] = dataclasses.field(default_factory=list)
    """Changes to the URL that the browser may not have, each with the run that made it."""
    labels: dict[str, str] = dataclasses.field(default_factory=dict)
    """For each widget drawn on this page, the words of its choice."""
    replaced: dict[str, tuple[int, object]] = dataclasses.field(default_factory=dict)
    """For each widget, the last run that overwrote it and the value that it had."""
    in_menu: bool = False
    renewed: dict[str, str] = dataclasses.field(default_factory=dict)
    """For a widget in a menu, the key of the one that has taken its place."""


def catch_up(page: str) -> None:
    """Carry out what the visitor did: edits first, since a click may depend on them."""
    ledger = _ledger()
    ledger.received = int(st.session_state.get(_RECEIPT) or ledger.run)
    ledger.run += 1
    if page != ledger.page:
        ledger.page, ledger.moves, ledger.labels = page, [], {}
    ledger.moves = [(run, move) for run, move in ledger.moves if run > ledger.received]
    if ledger.moves:
        change_url({name: value for _, move in ledger.moves for name, value in move.items()})
    for queue in (ledger.edits, ledger.clicks):
        while queue:
            _do_first(queue, ledger)


def receipt() -> None:
    st.session_state[_RECEIPT] = str(_ledger().run)
    st.text_input("Receipt", key=_RECEIPT)


def change_url(values: Mapping[str, str | None]) -> None:
    """Set and remove parameters in one step, since each step is an entry in the history."""
    before = st.query_params.to_dict()
    after = {name: value for name, value in {**before, **values}.items() if value is not None}
    if after != before:
        st.query_params.from_dict(after)


@contextmanager
def in_a_menu() -> Iterator[None]:
    """For a popover's fields. A closed one takes in no value, so `show` replaces its widgets."""
    ledger = _ledger()
    ledger.in_menu = True
    try:
        yield
    finally:
        ledger.in_menu = False


def click(action: Callable[..., object], *args: object, **kwargs: object) -> Callable[[], None]:
    """A button's `on_click`."""
    return partial(_ledger().clicks.append, partial(action, *args, **kwargs))


def field(key: str, value: object, save: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments that make a widget show `value`, and pass its changes to `save`."""
    return _saving(show(key, value), save)


def choice(
    key: str, labels: Mapping[Any, str], value: object, save: Callable[[Any], object]
) -> dict[str, Any]:
    """Like `field`, for a widget that picks one of `labels`."""

    def save_if_known(picked: object) -> None:
        # The browser knows a choice by its words, and sends those of one that has been reworded.
        if picked in labels:
            save(picked)

    key = show(key, value, labels.get(value, ""))
    options = {"options": list(labels), "format_func": labels.__getitem__}
    return options | _saving(key, save_if_known)


def show(name: str, value: object, label: str = "") -> str:
    """Make a widget show a value, unless it already does. Gives the key to draw it with."""
    ledger = _ledger()
    key = ledger.renewed.get(name, name) if ledger.in_menu else name
    shown = st.session_state.get(key, value)
    if shown != value and ledger.in_menu:
        key = ledger.renewed[name] = f"{name}-{ledger.run}"
    elif shown != value:
        ledger.replaced[key] = ledger.run, shown
    elif key in st.session_state and ledger.labels.get(key) == label:
        return key
    st.session_state[key] = value
    ledger.labels[key] = label
    return key


def _saving(key: str, save: Callable[[Any], object]) -> dict[str, Any]:
    ledger = _ledger()

    def save_if_new() -> None:
        run, old = ledger.replaced.get(key, (0, None))
        is_echo = run > ledger.received and st.session_state.get(key) == old
        if key in st.session_state and not is_echo:
            save(st.session_state[key])

    return {"key": key, "on_change": partial(ledger.edits.append, save_if_new)}


def _do_first(queue: list[Task], ledger: _Ledger) -> None:
    """A task that the next click interrupts stays in the queue. One that fails does not."""
    before = st.query_params.to_dict()
    try:
        queue[0]()
    except Exception:
        del queue[0]
        raise
    del queue[0]
    after = st.query_params.to_dict()
    move = {name: after.get(name) for name in before | after if before.get(name) != after.get(name)}
    if move:
        ledger.moves.append((ledger.run, move))


def _ledger() -> _Ledger:
    kept: _Ledger = st.session_state.setdefault("inputs", _Ledger())
    return kept
