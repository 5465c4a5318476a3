"""Takes a policy out of the page: as a file, as lines of code, and as a package."""

import io
import zipfile
from collections.abc import Callable
from functools import partial

import streamlit as st

from components.frame.selection import Selection
from components.policy import fitting
from components.storage import policies
from components.storage.conversation import Source
from components.widgets import fields, text
from handoff_lens.comparison import Comparison
from handoff_lens.modes import FrameworkId, Mode
from handoff_lens.policy import Policy, PolicyError
from handoff_lens.sets.export import exported_files
from handoff_lens.views.policy_file import policy_yaml
from handoff_lens.views.use_it import use_it

_PACKAGE = "agent_policy"


def buttons(selection: Selection, comparison: Comparison) -> None:
    source, policy = selection.conversation.source, selection.policy
    with st.container(horizontal=True, gap="xsmall"):
        if st.button("Use it in my app", disabled=policy is None) and policy:
            best = comparison.verdict.best
            mode = best.mode if best and best.mode.policy else fitting.base_of(selection)
            mode = mode.with_policy(policy)
            dialog(source, mode, selection.framework, _doubt(comparison, mode))
        st.button(
            "Undo",
            "policy-undo",
            disabled=not policies.can_undo(source),
            on_click=fields.click(policies.undo, source),
        )
        with st.popover("File", key="policy-file-menu"):
            file_controls(
                source, lambda: fitting.show_with_policy(selection, fitting.base_of(selection))
            )


def _doubt(comparison: Comparison, mode: Mode) -> str:
    """Why the policy is not yet fit to ship, if it is not."""
    column = next((each for each in comparison.columns if each.mode.id == mode.id), None)
    if column is None:
        return f"{mode.title} is not among the columns, so it has not been checked."
    if column.blocking:
        return f"{mode.title} fails a check on this conversation. Mend that first."
    if column.left_out.unstated:
        return f"{mode.title} leaves out {column.left_out.words}. Try it on a real model first."
    return ""


def file_controls(source: Source, loaded: Callable[[], None] = lambda: None) -> None:
    """`loaded` is called once a policy has been uploaded."""
    is_empty = policies.shown(source) is None
    download(source, "panel", disabled=is_empty)
    st.file_uploader(
        "Load a policy",
        key="policy-upload",
        max_upload_size=1,
        on_change=fields.click(_uploaded, source, loaded),
    )
    st.button(
        "Remove the policy", disabled=is_empty, on_click=fields.click(policies.save, source, None)
    )


def download(source: Source, where: str, *, disabled: bool = False) -> None:
    st.download_button(
        "Download policy.yaml",
        partial(policy_yaml, policies.latest(source), policies.last_fit(source)),
        "policy.yaml",
        "application/yaml",
        key=f"policy-download-{where}",
        on_click="ignore",
        icon=":material/download:",
        disabled=disabled,
    )


def _uploaded(source: Source, loaded: Callable[[], None]) -> None:
    if not (file := st.session_state.get("policy-upload")):
        return
    try:
        policies.save(source, Policy.parse(file.getvalue()))
    except PolicyError as error:
        st.session_state["policy-problem"] = f"{file.name} was not loaded.\n{error}"
    else:
        loaded()


@st.dialog("Use it in my app", width="medium")
def dialog(source: Source, mode: Mode, framework: FrameworkId | None, doubt: str = "") -> None:
    if doubt:
        text.warning(doubt)
    policy = policies.latest(source)
    told = use_it(mode, framework)
    st.markdown("**1. Save the policy beside your code.**")
    st.code(policy_yaml(policy, policies.last_fit(source)), "yaml", height=200, wrap_lines=True)
    download(source, "dialog")
    st.markdown("**2. Check your wiring.**")
    text.show(told.wiring.words)
    if told.wiring.code:
        with st.expander("Its code", type="compact"):
            st.code(told.wiring.code, wrap_lines=True)
    st.markdown("**3. Add the policy.** Your agents' names must be those in it.")
    for step in told.adding:
        text.show(step.words)
        st.code(step.code, wrap_lines=True)
    st.markdown(
        "To ship it without Handoff Lens, unpack this package into your app and write "
        f"`from {_PACKAGE} import policy`."
    )
    st.download_button(
        f"Download {_PACKAGE}.zip", lambda: _zipped(policy), f"{_PACKAGE}.zip", on_click="ignore"
    )


def _zipped(policy: Policy) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in exported_files(policy).items():
            archive.writestr(f"{_PACKAGE}/{name}", content)
    return out.getvalue()
