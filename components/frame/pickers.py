"""The toolbar: which conversation, which modes, which model."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from components.frame import intake, mode_picker
from components.frame.selection import (
    ANY_FRAMEWORK,
    OWN_MODELS,
    THRESHOLD_RANGE,
    WINDOW_RANGE,
    Selection,
    monthly_runs,
    picked_threshold,
    typed_rate,
)
from components.storage import library
from components.storage.conversation import Conversation
from components.widgets import address, fields, text
from handoff_lens.analysis.prices import price_of
from handoff_lens.comparison import APIS
from handoff_lens.modes import FRAMEWORKS, FrameworkId
from handoff_lens.run import DEFAULT_MODEL, Settings, settings_for
from handoff_lens.text.words import counted, listed

_MODELS = [
    DEFAULT_MODEL,
    "gpt-5.6",
    "gpt-5.4-mini",
    "gpt-5",
    "gpt-4.1",
    "gpt-4o",
    "o3",
    "claude-sonnet-4-6",
]


def toolbar(selection: Selection) -> DeltaGenerator:
    """Returns the bar, for a page to add its own controls to."""
    intake.follow_up()
    bar = st.container(key="toolbar", horizontal=True, vertical_alignment="center", gap="xsmall")
    with bar:
        pick_conversation(selection.conversation)
        with st.popover(counted(len(selection.modes), "mode"), key="modes-menu"):
            mode_picker.menu(selection)
        with st.popover("Settings", key="settings-menu"), st.container(width=300):
            pick_framework(selection.framework)
            _pick_settings(selection.settings, settings_for(selection.conversation.scenario))
        with st.popover("Upload", key="upload-menu"):
            intake.uploader()
        st.space("stretch")
    intake.notes(selection.conversation)
    return bar


def pick_conversation(current: Conversation) -> None:
    """A list of conversations and, for a file of many, a list of that file's."""
    source = current.source
    lists = {"Conversation": library.titles(current)}
    if len(source.entries) > 1:
        entries = enumerate(source.entries)
        lists["Conversation in this file"] = {
            source.id_of(index): f"{index} · {entry.label}" for index, entry in entries
        }
    save = address.saver("conversation", clears=["at", "agent", "step", "policy"])
    for name, (label, labels) in zip(("conversation", "entry"), lists.items(), strict=False):
        choice = fields.select(name, labels, current.id, save)
        st.selectbox(label, label_visibility="collapsed", width=230, **choice)


def pick_framework(framework: FrameworkId | None) -> None:
    labels = {ANY_FRAMEWORK: "Any", **{str(key): each.name for key, each in FRAMEWORKS.items()}}
    save = address.saver("framework", clears=["modes", "set_modes"])
    choice = fields.segments("framework", labels, framework or ANY_FRAMEWORK, save)
    st.segmented_control("My framework", **choice)


def pick_threshold() -> None:
    field = fields.field("threshold", picked_threshold(), address.saver("threshold"))
    label = "Threshold: tokens of history or, for trimming, characters of a result"
    st.number_input(label, *THRESHOLD_RANGE, step=100, width=460, **field)


def pick_window(selection: Selection) -> None:
    field = fields.field("window", selection.window, address.saver("window"))
    st.slider("Window, in tokens of history", *WINDOW_RANGE, step=50, width=320, **field)


def pick_runs() -> None:
    field = fields.field("runs", monthly_runs(), address.saver("runs"))
    st.number_input("Runs in a month", 1, 10**9, step=10_000, width=180, **field)


def ask_for_price(*models: str) -> None:
    """Fields for a model that the price list does not have."""
    unlisted = [model for model in models if not price_of(model)]
    if not unlisted:
        return
    text.show(
        f"No price is known for {listed(unlisted)}. Type its rates, in dollars per million tokens."
    )
    with st.container(key="prices", horizontal=True):
        for kind, label in {"in": "Input", "out": "Output", "cached": "Cached input"}.items():
            name = f"price_{kind}"
            field = fields.field(name, typed_rate(kind), address.saver(name))
            st.number_input(label, 0.0, 10_000.0, step=0.05, format="%g", width=160, **field)


def _pick_settings(settings: Settings, own: Settings) -> None:
    shown = OWN_MODELS if settings.models else settings.model
    models = list(dict.fromkeys([*([OWN_MODELS] if own.models else []), *_MODELS, shown]))
    save = address.saver("model", clears=["price_in", "price_out", "price_cached"])
    st.selectbox(
        "Model",
        models,
        models.index(shown),
        key=fields.key("model", shown, save),
        accept_new_options=True,
        help="Pick one, or type any name.",
    )
    st.segmented_control("API", **fields.segments("api", APIS, settings.api, address.saver("api")))
