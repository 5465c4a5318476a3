"""Ties widgets to the values that they show, so that nothing typed or chosen is lost.

A widget is given its value, and its state is never written to. The top of every run saves what
has changed in the widgets, so a run that is cut short loses nothing. A widget keeps its key for as
long as only the visitor changes it. When anything else changes its value, such as Undo, Back or
another tab, it gets a new key, and so is a new widget.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import streamlit as st

Save = Callable[[Any], object]


@dataclass
class _Field:
    key: str
    value: object
    save: Save
    labels: Mapping[Any, str] | None = None


def key(name: str, value: object, save: Save) -> str:
    """The key for a widget that is drawn with `value`, and whose changes go to `save`.

    `name` says what the widget edits. It must name the same thing in every run, so it holds the
    ids of the conversation and of the part, and never a position.
    """
    field = _fields().get(name)
    if field is None or field.value != value:
        field = _fields()[name] = _Field(f"{name}--{uuid4().hex[:8]}", value, save)
    field.save = save
    return field.key


def field(name: str, value: object, save: Save) -> dict[str, Any]:
    """Arguments for a widget that takes a `value`, such as a text field or a checkbox."""
    return {"key": key(name, value, save), "value": value}


def select(name: str, labels: Mapping[Any, str], value: object, save: Save) -> dict[str, Any]:
    """Arguments for a selectbox or a radio that picks one of `labels`."""
    return {**_choice(name, labels, value, save), "index": list(labels).index(value)}


def segments(name: str, labels: Mapping[Any, str], value: object, save: Save) -> dict[str, Any]:
    """Arguments for pills or a segmented control that pick one of `labels`."""
    return {**_choice(name, labels, value, save), "default": value, "required": True}


def last_value(name: str) -> object:
    """What a widget last showed or was changed to, or None."""
    return _fields()[name].value if name in _fields() else None


def save_changes() -> None:
    """Save what the visitor has changed since the last run, and forget widgets that are gone."""
    known = _fields()
    for name, field in list(known.items()):
        if field.key not in st.session_state:
            del known[name]
            continue
        value = st.session_state[field.key]
        if value == field.value:
            continue
        try:
            field.save(value)
        except Exception as error:
            _failures().append(error)
        # Not before, so that a save which the next click interrupts is made again.
        field.value = value


def click(action: Callable[..., object], *args: object, **kwargs: object) -> Callable[[], None]:
    """A button's `on_click`. It runs before the page, and may depend on what was just typed."""

    def act() -> None:
        save_changes()
        try:
            action(*args, **kwargs)
        except Exception as error:
            _failures().append(error)

    return act


def raise_failure() -> None:
    """Raise the error of a save or a click, now that the page can show it."""
    if failures := _failures():
        raise failures.pop(0)


def _choice(name: str, labels: Mapping[Any, str], value: object, save: Save) -> dict[str, Any]:
    def save_if_known(picked: object) -> None:
        if picked in labels:
            save(picked)

    # The browser knows a choice by its words, so a choice that is reworded needs a new widget.
    known = _fields().get(name)
    if known and known.labels and known.labels.get(value) != labels[value]:
        del _fields()[name]
    widget_key = key(name, value, save_if_known)
    _fields()[name].labels = labels
    return {"key": widget_key, "options": list(labels), "format_func": labels.__getitem__}


def _fields() -> dict[str, _Field]:
    known: dict[str, _Field] = st.session_state.setdefault("fields", {})
    return known


def _failures() -> list[Exception]:
    failures: list[Exception] = st.session_state.setdefault("failures", [])
    return failures
