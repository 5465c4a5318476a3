"""Fit for me: writes a policy for the conversation on the page, and replays it."""

from dataclasses import replace

import streamlit as st

from components.frame import mode_picker, results
from components.frame.selection import Selection, linked_ids
from components.storage import policies
from components.widgets import address
from handoff_lens.analysis.column import Column
from handoff_lens.analysis.expectations import Expectations
from handoff_lens.modes import DEFAULT_FRAMEWORK, RECORDED, Mode
from handoff_lens.modes.mode import WITH_POLICY
from handoff_lens.policy import Policy
from handoff_lens.sets.fit import fit_one, whole_modes


def fit_for_me(selection: Selection, *, trim: bool = False) -> None:
    conversation = selection.conversation

    def run(mode: Mode, policy: Policy) -> Column:
        checks = Expectations(conversation.timeline, policy, conversation.recorded)
        trial = replace(selection, policy=policy, expectations=checks)
        return results.comparison_of(trial, [mode]).columns[0]

    fit, column = fit_one(selection.expectations, _bases(selection), run, trim=trim)
    policies.save_fit(conversation.source, fit)
    show_with_policy(selection, selection.available[column.mode.base_id])
    address.write(panel="policy")
    st.rerun()


def base_of(selection: Selection) -> Mode:
    """The mode that the policy is applied to, or would be."""
    applied = (mode.base_id for mode in selection.modes if mode.policy)
    return selection.available.get(next(applied, ""), _bases(selection)[0])


def show_with_policy(selection: Selection, base: Mode) -> None:
    """Put a mode beside itself with the policy. The default modes do that for their baseline."""
    if not linked_ids() and base == selection.modes[0]:
        return
    shown = [mode.id for mode in selection.modes if not mode.policy]
    mode_picker.set_modes([*([] if base.id in shown else [base.id]), *shown, base.id + WITH_POLICY])


def _bases(selection: Selection) -> list[Mode]:
    """The modes to try: the app as it is, the one with the policy, and those that lose nothing."""
    frameworks = (selection.framework, *(mode.framework for mode in selection.modes))
    framework = next((each for each in frameworks if each), DEFAULT_FRAMEWORK)
    applied = [selection.available.get(mode.base_id) for mode in selection.modes if mode.policy]
    recorded = [RECORDED] if selection.conversation.recorded else []
    return list(dict.fromkeys([*filter(None, applied), *recorded, *whole_modes(framework)]))
