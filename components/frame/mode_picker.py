"""The menu of modes: grouped by what a sub-agent gets, with a mode for each agent below."""

from functools import partial

import streamlit as st

from components.frame.selection import Selection, default_modes, linked_ids
from components.widgets import address, fields, text
from handoff_lens.core.errors import InputError
from handoff_lens.modes import FRAMEWORKS, MODES, Mode, pick_modes
from handoff_lens.modes.groups import grouped
from handoff_lens.modes.mix import check_delegations, mixed, why_not_together

_WIDTH = 760
_SHARES = [1, *[3.4] * len(FRAMEWORKS)]


def menu(selection: Selection) -> None:
    picked, offered = [mode.id for mode in selection.modes], selection.available
    stock = [offered[name] for name in MODES]
    with st.container(width=_WIDTH, gap="xsmall"):
        _presets(selection)
        for mode in offered.values():
            if mode.id not in MODES:
                _checkbox(mode, picked)
        label, *heads = st.columns(_SHARES)
        label.caption("It gets")
        for head, framework in zip(heads, FRAMEWORKS.values(), strict=True):
            head.markdown(f"**{framework.name}**")
        for number, (name, modes) in enumerate(grouped(stock).items()):
            with st.container(key=f"mode-group-{number}"):
                _group(name, modes, picked)
        st.caption("Columns come in the order in which you tick them. The first is the baseline.")
        if selection.conversation.timeline.delegations:
            with st.expander("A mode for each agent"):
                _mix_builder(selection, stock)


def set_modes(ids: list[str]) -> None:
    address.write(modes=",".join(dict.fromkeys(ids)))


def _group(name: str, modes: list[Mode], picked: list[str]) -> None:
    label, *cells = st.columns(_SHARES)
    label.markdown(f"**{name}**")
    for cell, framework in zip(cells, FRAMEWORKS, strict=True):
        with cell, st.container(gap="xxsmall"):
            for mode in modes:
                if mode.framework == framework:
                    _checkbox(mode, picked)


def _presets(selection: Selection) -> None:
    offered = selection.available.values()
    presets = {
        "Default": default_modes(selection.conversation, selection.framework, selection.policy),
        **{
            framework.name: [mode.id for mode in offered if mode.framework == framework.id]
            for framework in FRAMEWORKS.values()
        },
        "All": list(selection.available),
    }
    with st.container(horizontal=True):
        for name, ids in presets.items():
            st.button(name, size="small", on_click=fields.click(set_modes, ids))


def _checkbox(mode: Mode, picked: list[str]) -> None:
    def toggle(is_ticked: bool) -> None:
        # Read again, since several boxes can be ticked before the page runs.
        now = picked if "all" in linked_ids() else linked_ids() or picked
        others = [name for name in now if name != mode.id]
        set_modes([*others, mode.id] if is_ticked else others or now)

    st.checkbox(
        text.literal(f"{mode.title} · {mode.gets[:1].lower()}{mode.gets[1:]}"),
        disabled=picked == [mode.id],
        **fields.field(f"mode-{mode.id}", mode.id in picked, toggle),
    )


def _mix_builder(selection: Selection, stock: list[Mode]) -> None:
    """Each list offers only what can run with the other choices."""
    agents = selection.conversation.timeline.sub_agents
    bases = {mode.id: mode for mode in stock if not why_not_together([mode])}
    base, own = _draft(selection, bases)

    def save(agent: str, name: str) -> None:
        others = {each: mode for each, mode in _draft(selection, bases)[1].items() if each != agent}
        address.write(mix=mixed(base, {**others, agent: bases[name]} if name else others).id)

    labels = {name: f"{mode.title} ({mode.framework_name})" for name, mode in bases.items()}
    with st.container(horizontal=True):
        choice = fields.select("mix", labels, base.id, address.saver("mix"))
        st.selectbox("Base mode", width=200, **choice)
        for agent in agents:
            options = {"": "The base mode"} | {
                name: mode.title
                for name, mode in bases.items()
                if mode != base and _can_run(selection, base, {**own, agent: mode})
            }
            chosen = own[agent].id if agent in own else ""
            choice = fields.select(f"mix-of-{agent}", options, chosen, partial(save, agent))
            st.selectbox(text.literal(agent), width=200, **choice)

    def add() -> None:
        set_modes([*(mode.id for mode in selection.modes), mixed(*_draft(selection, bases)).id])
        address.write(mix=None)

    st.button("Add this mix", disabled=not own, on_click=fields.click(add))


def _draft(selection: Selection, bases: dict[str, Mode]) -> tuple[Mode, dict[str, Mode]]:
    """The mix that is being built, as far as it suits this conversation."""
    first = next(
        (bases[m.id] for m in selection.modes if m.id in bases), next(iter(bases.values()))
    )
    try:
        draft = pick_modes([address.read("mix", first.id)])[0]
    except InputError:
        return first, {}
    base, agents = bases.get(draft.parts[0].id, first), selection.conversation.timeline.sub_agents
    own = {agent: bases.get(mode.id, base) for agent, mode in draft.own if agent in agents}
    own = {agent: mode for agent, mode in own.items() if mode != base}
    return base, own if _can_run(selection, base, own) else {}


def _can_run(selection: Selection, base: Mode, own: dict[str, Mode]) -> bool:
    try:
        check_delegations(mixed(base, own), selection.conversation.timeline.pairs)
    except InputError:
        return False
    return True
