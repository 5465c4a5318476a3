"""The toolbar: which conversation, which modes, which model."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from handoff_lens.analysis.prices import price_of
from handoff_lens.comparison import APIS
from handoff_lens.modes import FRAMEWORKS, RECORDED, Mode
from handoff_lens.run import DEFAULT_MODEL, Settings

from . import intake, library, text, url
from .conversation import Conversation
from .selection import WINDOW_RANGE, Selection, default_modes, monthly_runs, typed_rate

_MODELS = [DEFAULT_MODEL, "gpt-5.6", "gpt-5.4-mini", "gpt-5", "gpt-4.1", "gpt-4o", "o3"]


def toolbar(selection: Selection) -> DeltaGenerator:
    """Returns the bar, for a page to add its own controls to."""
    intake.follow_up()
    bar = st.container(horizontal=True, vertical_alignment="center")
    with bar:
        pick_conversation(selection.conversation)
        count = f"{len(selection.modes)} of {len(selection.available)} modes"
        with st.popover(count, key="modes-menu"):
            _pick_modes(selection)
        settings = selection.settings
        with st.popover(text.literal(f"{settings.model} · {APIS[settings.api]}"), key="model-menu"):
            _pick_settings(settings)
        with st.popover("Upload", icon=":material/upload:"):
            intake.uploader()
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
            labels,
            format_func=labels.__getitem__,
            label_visibility="collapsed",
            width=250,
            **url.bound("conversation", current.id, key=key, clears=["at"]),
        )


def pick_window(selection: Selection) -> None:
    bound = url.bound("window", selection.window)
    st.slider("Window, in tokens of history", *WINDOW_RANGE, step=50, width=320, **bound)


def pick_runs() -> None:
    bound = url.bound("runs", monthly_runs())
    st.number_input("Runs in a month", 1, 10**9, step=10_000, width=180, **bound)


def ask_for_price(model: str) -> None:
    """Fields for a model that the price list does not have."""
    if price_of(model):
        return
    text.show(f"No price is known for {model}. Type its rates, in dollars per million tokens.")
    with st.container(horizontal=True):
        for kind, label in {"in": "Input", "out": "Output", "cached": "Cached input"}.items():
            bound = url.bound(f"price_{kind}", typed_rate(kind))
            st.number_input(label, 0.0, 10_000.0, None, 0.05, "%g", width=160, **bound)


def set_modes(ids: list[str]) -> None:
    url.write(modes=",".join(ids))


def _pick_modes(selection: Selection) -> None:
    picked = [mode.id for mode in selection.modes]
    families = {
        name: [mode for mode in selection.available.values() if mode.framework_name == name]
        for name in FRAMEWORKS.values()
    }
    presets = {name: [mode.id for mode in modes] for name, modes in families.items()}
    presets = {
        "Default": default_modes(selection.available),
        **presets,
        "All": list(selection.available),
    }
    with st.container(horizontal=True):
        for name, ids in presets.items():
            st.button(name, size="small", on_click=set_modes, args=[ids])
    if RECORDED.id in selection.available:
        _mode_checkbox(RECORDED, picked)
    with st.container(horizontal=True, width=640):
        for name, modes in families.items():
            with st.container(gap="xsmall"):
                st.markdown(f"**{name}**")
                for mode in modes:
                    _mode_checkbox(mode, picked)
    st.caption("Columns come in the order in which you tick them. The first is the baseline.")


def _mode_checkbox(mode: Mode, picked: list[str]) -> None:
    toggled = [n for n in picked if n != mode.id] if mode.id in picked else [*picked, mode.id]
    st.session_state[f"mode-{mode.id}"] = mode.id in picked
    st.checkbox(
        f"{text.literal(mode.title)}  \n:small[:gray[{mode.gets}]]",
        key=f"mode-{mode.id}",
        disabled=not toggled,
        on_change=set_modes,
        args=[toggled],
    )


def _pick_settings(settings: Settings) -> None:
    st.selectbox(
        "Model",
        dict.fromkeys([*_MODELS, settings.model]),
        accept_new_options=True,
        help="Pick one, or type any name.",
        **url.bound("model", settings.model, clears=["price_in", "price_out", "price_cached"]),
    )
    st.segmented_control(
        "API", APIS, format_func=APIS.__getitem__, required=True, **url.bound("api", settings.api)
    )
