"""The page's controls: the set, the modes, a split and the policy."""

from collections.abc import Sequence
from contextlib import suppress

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from components.frame import intake, pickers, selection
from components.policy import take_home
from components.storage import policies
from components.widgets import address, fields
from handoff_lens.core.errors import InputError
from handoff_lens.modes import DEFAULT_FRAMEWORK, RECORDED, Mode
from handoff_lens.modes.mode import WITH_POLICY
from handoff_lens.scenario import Call, Scenario
from handoff_lens.sets.advice import TOLERANCE
from handoff_lens.sets.fit import LIMIT, SAFE, whole_modes
from handoff_lens.sets.split import Split
from handoff_lens.text.words import counted

from . import jobs, older
from .choice import Choice


def toolbar(choice: Choice, places: Sequence[int]) -> DeltaGenerator:
    bar = st.container(key="toolbar", horizontal=True, vertical_alignment="center", gap="xsmall")
    with bar:
        save = address.saver("set", clears=["set_modes", "split", "sample", "policy", "against"])
        sets = fields.select("set", choice.sources, choice.picked, save)
        st.selectbox("Conversations", label_visibility="collapsed", width=230, **sets)
        with st.popover(counted(len(choice.plan.modes), "mode"), key="set-modes-menu"):
            pickers.pick_framework(choice.plan.framework)
            _pick_modes(choice)
        with st.popover("Policy", key="set-policy-menu"), st.container(width=380):
            _policy(choice, places)
        splitting = st.popover(
            "Split: on" if choice.plan.splits else "Split", key="set-split-menu", on_change="rerun"
        )
        if splitting.open:
            with splitting:
                _split(choice)
        older.menu(choice)
        with st.popover("Upload", key="upload-menu"):
            intake.uploader()
        st.space("stretch")
        with st.popover(f"{selection.monthly_runs():,} a month", key="set-rule-menu"):
            pickers.pick_runs()
            field = fields.field("tolerance", float(tolerance()), address.saver("tolerance"))
            label = "May lose a fact, in % of conversations"
            st.number_input(label, 0.0, 100.0, step=0.5, format="%g", width=260, **field)
    return bar


def tolerance() -> float:
    given = address.number("tolerance", 0, 100)
    return TOLERANCE if given is None else given


def base_of(choice: Choice) -> Mode:
    """The mode that the policy is applied to, or would be."""
    applied = next((mode.base_id for mode in choice.plan.modes if mode.policy), RECORDED.id)
    return (
        choice.available.get(applied) or whole_modes(choice.plan.framework or DEFAULT_FRAMEWORK)[0]
    )


def use_it(choice: Choice, best: Mode | None) -> None:
    if choice.plan.policy and st.button("Use it in my app", size="small"):
        mode = best if best and best.policy else base_of(choice)
        take_home.dialog(choice.source, mode, choice.plan.framework)


def show_the_policy(choice: Choice) -> None:
    """Modes that nobody picked take the policy's column by themselves."""
    if selection.linked_ids("set_modes"):
        ids = [*(mode.id for mode in choice.plan.modes), base_of(choice).id + WITH_POLICY]
        address.write(set_modes=",".join(dict.fromkeys(ids)))


def _pick_modes(choice: Choice) -> None:
    policy = choice.plan.policy
    modes = [
        *choice.available.values(),
        *(m.with_policy(policy) for m in choice.available.values() if policy),
    ]
    labels = {mode.id: mode.title for mode in (*modes, *choice.plan.modes)}
    picked = [mode.id for mode in choice.plan.modes]
    # A form, since each change would start an audit.
    with st.form("set-modes", border=False, width=420):
        key = fields.key("set-modes-picked", picked, _save_modes)
        st.multiselect("Modes to audit", labels, picked, labels.__getitem__, key=key, wrap=True)
        st.form_submit_button("Audit these")


def _save_modes(ids: list[str]) -> None:
    address.write(set_modes=",".join(ids))


def _policy(choice: Choice, places: Sequence[int]) -> None:
    base = base_of(choice)
    st.caption(f"{SAFE} It also keeps what the present policy forbids.")
    with st.container(horizontal=True, gap="xsmall"):
        st.button(
            "Fit across the set",
            type="primary",
            on_click=fields.click(jobs.start_fit, choice, places, base),
        )
        st.button(
            "Undo",
            disabled=not policies.can_undo(choice.source),
            on_click=fields.click(policies.undo, choice.source),
        )
    st.caption(LIMIT)
    trim = fields.click(jobs.start_fit, choice, places, base, trim=True)
    st.button("Fit and also trim", on_click=trim)
    take_home.file_controls(choice.source, lambda: show_the_policy(choice))


def _split(choice: Choice) -> None:
    now = choice.plan.splits[0] if choice.plan.splits else Split("specialist", ())
    # Keyed by the split, so that the form starts anew when Back or a link changes it.
    keys = f"split-agent-{now}", f"split-tools-{now}"
    with st.form("set-split", border=False, width=420):
        st.caption("It takes over at a turn's first call of one of its tools, until the turn ends.")
        st.text_input("The new sub-agent", now.agent, key=keys[0])
        st.multiselect(
            "Its tools",
            dict.fromkeys([*now.tools, *_tools(choice)]),
            list(now.tools),
            accept_new_options=True,
            key=keys[1],
            wrap=True,
        )
        st.form_submit_button("Split every conversation", on_click=fields.click(_save_split, *keys))
    st.button(
        "No split",
        disabled=not choice.plan.splits,
        on_click=fields.click(address.write, split=None),
    )


def _save_split(agent_key: str, tools_key: str) -> None:
    agent, tools = st.session_state[agent_key].strip(), st.session_state[tools_key]
    address.write(
        split=Split(agent or "specialist", tuple(tools)) if tools else None, set_modes=None
    )


def _tools(choice: Choice) -> list[str]:
    """Every tool of the first agent, which is the one that is split, in any conversation."""
    known: dict[str, list[str]] = st.session_state.setdefault("set-tools", {})
    if choice.source.id not in known:
        names: set[str] = set()
        with st.spinner("Looking for tools in every conversation"):
            for listed in choice.conversations:
                with suppress(InputError):
                    names.update(_tools_of_the_first_agent(listed.load().scenario))
        known[choice.source.id] = sorted(names)
    return known[choice.source.id]


def _tools_of_the_first_agent(scenario: Scenario) -> list[str]:
    first = scenario.agents[0]
    steps = (step for _, agent, step in scenario.walk() if agent == first.name)
    return [*first.tools, *(step.call for step in steps if isinstance(step, Call))]
