"""The toolbar: which conversation, which modes, which model."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from handoff_lens.analysis.prices import price_of
from handoff_lens.comparison import APIS
from handoff_lens.modes import FRAMEWORKS, FrameworkId, Mode
from handoff_lens.run import DEFAULT_MODEL, Settings, settings_for
from handoff_lens.text.words import counted, listed

from . import inputs, intake, library, menus, text, url
from .conversation import Conversation
from .selection import (
    ANY_FRAMEWORK,
    OWN_MODELS,
    WINDOW_RANGE,
    Selection,
    default_modes,
    linked_ids,
    monthly_runs,
    typed_rate,
)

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
    bar = st.container(key="toolbar", horizontal=True, vertical_alignment="center")
    with bar:
        pick_conversation(selection.conversation)
        pick_framework(selection.framework)
        modes = counted(len(selection.modes), "mode")
        menus.add(modes, partial(_pick_modes, selection), key="modes-menu")
        settings = selection.settings
        model = (
            f"{settings.model} +{len(settings.all_models) - 1}"
            if settings.models
            else settings.model
        )
        own = settings_for(selection.conversation.scenario)
        label = text.literal(f"{model} · {APIS[settings.api]}")
        menus.add(label, partial(_pick_settings, settings, own), key="model-menu")
        menus.add("Upload", intake.uploader, icon=":material/upload:")
    intake.notes(selection.conversation)
    return bar


def pick_conversation(current: Conversation) -> None:
    """A list of conversations and, for a file of many, a list of that file's."""
    source = current.source
    lists = {"conversation": library.titles(current)}
    if len(source.entries) > 1:
        entries = enumerate(source.entries)
        lists["entry"] = {source.id_of(i): f"{i} · {entry.label}" for i, entry in entries}
    for key, labels in lists.items():
        st.selectbox(
            "Conversation" if key == "conversation" else "Conversation in this file",
            label_visibility="collapsed",
            width=220,
            **url.bound(
                "conversation", current.id, labels, key=key, clears=["at", "agent", "step"]
            ),
        )


def pick_framework(framework: FrameworkId | None) -> None:
    labels: dict[str, str] = {
        ANY_FRAMEWORK: "Any framework",
        **{str(each.id): f"I use {each.name}" for each in FRAMEWORKS.values()},
    }
    st.selectbox(
        "My framework",
        label_visibility="collapsed",
        width=165,
        **url.bound("framework", framework or ANY_FRAMEWORK, labels, clears=["modes", "set_modes"]),
    )


def pick_window(selection: Selection) -> None:
    bound = url.bound("window", selection.window)
    st.slider("Window, in tokens of history", *WINDOW_RANGE, step=50, width=320, **bound)


def pick_runs() -> None:
    bound = url.bound("runs", monthly_runs())
    st.number_input("Runs in a month", 1, 10**9, step=10_000, width=180, **bound)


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
            bound = url.bound(f"price_{kind}", typed_rate(kind))
            st.number_input(label, 0.0, 10_000.0, None, 0.05, "%g", width=160, **bound)


def set_modes(ids: list[str]) -> None:
    url.write(modes=",".join(ids))


def _pick_modes(selection: Selection) -> None:
    picked = [mode.id for mode in selection.modes]
    families = {
        each.name: [mode for mode in selection.available.values() if mode.framework == each.id]
        for each in FRAMEWORKS.values()
    }
    presets = {name: [mode.id for mode in modes] for name, modes in families.items()}
    presets = {
        "Default": default_modes(selection.conversation, selection.framework, selection.policy),
        **presets,
        "All": list(selection.available),
    }
    with st.container(horizontal=True):
        for name, ids in presets.items():
            st.button(name, size="small", on_click=inputs.click(set_modes, ids))
    for mode in selection.available.values():
        if mode.is_recorded:
            _mode_checkbox(mode, picked)
    with st.container(horizontal=True, width=640):
        for name, modes in families.items():
            with st.container(gap="xsmall"):
                st.markdown(f"**{name}**")
                for mode in modes:
                    _mode_checkbox(mode, picked)
    st.caption("Columns come in the order in which you tick them. The first is the baseline.")


def _mode_checkbox(mode: Mode, picked: list[str]) -> None:
    def toggle(is_ticked: bool) -> None:
        # Read again, since several boxes can be ticked before the page runs.
        now = picked if "all" in linked_ids() else linked_ids() or picked
        others = [name for name in now if name != mode.id]
        set_modes([*others, mode.id] if is_ticked else others or now)

    st.checkbox(
        f"{text.literal(mode.title)}  \n:small[:gray[{mode.gets}]]",
        disabled=picked == [mode.id],
        **inputs.field(f"mode-{mode.id}", mode.id in picked, toggle),
    )


def _pick_settings(settings: Settings, own: Settings) -> None:
    shown = OWN_MODELS if settings.models else settings.model
    st.selectbox(
        "Model",
        dict.fromkeys([*([OWN_MODELS] if own.models else []), *_MODELS, shown]),
        accept_new_options=True,
        help="Pick one, or type any name.",
        **url.bound("model", shown, clears=["price_in", "price_out", "price_cached"]),
    )
    st.segmented_control("API", required=True, **url.bound("api", settings.api, APIS))
