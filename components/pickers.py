"""The toolbar: which conversation, which modes, which model."""

from dataclasses import dataclass

import streamlit as st

from handoff_lens.comparison import APIS
from handoff_lens.errors import InputError
from handoff_lens.importers import read_scenario
from handoff_lens.replay.modes import DEFAULT_MODES, FRAMEWORKS, MODES, Mode
from handoff_lens.run import DEFAULT_MODEL, Settings

from . import library, text, url

_MODELS = [DEFAULT_MODEL, "gpt-5.4-mini", "gpt-5", "gpt-4.1", "gpt-4.1-mini", "gpt-4o", "o3"]


@dataclass(frozen=True)
class Selection:
    conversation: library.Conversation
    modes: list[Mode]
    settings: Settings


def toolbar() -> Selection:
    bar = st.container(horizontal=True, vertical_alignment="center")
    selection = Selection(_conversation(), _modes(), _settings())
    with bar:
        _pick_conversation(selection.conversation)
        with st.popover(f"{len(selection.modes)} of {len(MODES)} modes", key="modes-menu"):
            _pick_modes([mode.id for mode in selection.modes])
        settings = selection.settings
        with st.popover(text.literal(f"{settings.model} · {APIS[settings.api]}"), key="model-menu"):
            _pick_settings(settings)
        with st.popover("Upload", icon=":material/upload:"):
            st.file_uploader("A scenario, as YAML or JSON", key="upload", on_change=_uploaded)
            st.caption("It stays in memory for your visit, and no one else sees it.")
    if problem := st.session_state.get("upload-problem"):
        text.error(problem)
    return selection


def _conversation() -> library.Conversation:
    known = library.conversations()
    name = url.read("conversation", library.DEFAULT)
    if name not in known:
        text.warning(
            f"The link names a conversation, '{name[:60]}', that is not here. An upload stays with "
            "the visit that made it, so upload it again. Showing an example instead."
        )
    return known.get(name, known[library.DEFAULT])


def _modes() -> list[Mode]:
    named = url.read("modes", ",".join(DEFAULT_MODES)).split(",")
    ids = list(MODES) if named == ["all"] else list(dict.fromkeys(named))
    if strangers := [name for name in ids if name not in MODES]:
        text.warning(f"The link names modes that are not here: {', '.join(strangers)[:200]}.")
    return [MODES[name] for name in [name for name in ids if name in MODES] or DEFAULT_MODES]


def _settings() -> Settings:
    api = url.read("api", "chat", APIS)
    model = url.read("model", DEFAULT_MODEL).strip()[:100] or DEFAULT_MODEL
    return Settings(model, "responses" if api == "responses" else "chat")


def _pick_conversation(current: library.Conversation) -> None:
    st.selectbox(
        "Conversation",
        (titles := library.titles()),
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        width=300,
        **url.bound("conversation", current.id, clears="at"),
    )


def _pick_modes(picked: list[str]) -> None:
    families = {
        name: [mode for mode in MODES.values() if mode.framework == framework]
        for framework, name in FRAMEWORKS.items()
    }
    presets = {name: [mode.id for mode in modes] for name, modes in families.items()}
    with st.container(horizontal=True):
        for name, ids in {"Default": list(DEFAULT_MODES), **presets, "All": list(MODES)}.items():
            st.button(name, size="small", on_click=_set_modes, args=[ids])
    with st.container(horizontal=True, width=640):
        for name, modes in families.items():
            with st.container(gap="xsmall"):
                st.markdown(f"**{name}**")
                for mode in modes:
                    _mode_checkbox(mode, picked)
    st.caption("Columns come in the order in which you tick them. The first is the baseline.")


def _mode_checkbox(mode: Mode, picked: list[str]) -> None:
    toggled = [name for name in picked if name != mode.id] + [mode.id] * (mode.id not in picked)
    st.session_state[f"mode-{mode.id}"] = mode.id in picked
    st.checkbox(
        f"{mode.title}  \n:small[:gray[{mode.gets}]]",
        key=f"mode-{mode.id}",
        disabled=not toggled,
        on_change=_set_modes,
        args=[toggled],
    )


def _set_modes(ids: list[str]) -> None:
    url.write(modes=",".join(ids))


def _pick_settings(settings: Settings) -> None:
    st.selectbox(
        "Model",
        dict.fromkeys([*_MODELS, settings.model]),
        accept_new_options=True,
        help="Pick one, or type any name.",
        **url.bound("model", settings.model),
    )
    st.segmented_control(
        "API", APIS, format_func=APIS.__getitem__, required=True, **url.bound("api", settings.api)
    )


def _uploaded() -> None:
    file, st.session_state["upload-problem"] = st.session_state["upload"], None
    if file is None:
        return
    try:
        url.write(conversation=library.add(read_scenario(file.getvalue())).id, at=None)
    except InputError as error:
        st.session_state["upload-problem"] = f"{file.name} was not loaded.\n{error}"
