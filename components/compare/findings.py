"""The verdict above the columns, and the findings below them."""

import streamlit as st

from components.frame import mode_picker, shell
from components.frame.selection import Selection
from components.policy import fitting
from components.storage import policies
from components.widgets import address, fields, text
from handoff_lens.comparison import Comparison
from handoff_lens.modes.mode import WITH_POLICY
from handoff_lens.policy.kinds import KINDS
from handoff_lens.policy.secrets import Secret
from handoff_lens.text.words import counted, listed, shortlist
from handoff_lens.views.findings import Shared, finding_line, shared_findings, verdict

# Each button is a widget, and hundreds of them would slow every click.
_MOST_BUTTONS = 12


def show_verdict(selection: Selection, comparison: Comparison) -> None:
    can_mend = any(column.blocking for column in comparison.columns)
    if selection.policy and comparison.best:
        can_mend = False
    with st.container(key="verdict", horizontal=True, vertical_alignment="center", gap="xsmall"):
        text.show(verdict(comparison, one_of_many=selection.conversation.is_one_of_many))
        if not comparison.timeline.delegations:
            shell.link_button("Conversations", "Choose a handoff", "handoff", open="1")
        elif len(selection.ranked_modes) > len(selection.modes):
            # A mode that was not picked may be cheaper still.
            shell.link_button("Whole run", "Rank all modes", "rank", rank="all")
        about = "Writes a policy that says what each agent sees, and replays it."
        clicked = can_mend and st.button("Fit a policy", type="primary", size="small", help=about)
    if clicked:
        fitting.fit_for_me(selection)


def show_list(selection: Selection, comparison: Comparison) -> None:
    shared = shared_findings(comparison)
    blocking = [each for each in shared if each.finding.blocking]
    if blocking:
        text.section("What goes wrong, over the whole conversation")
        _lines(selection, comparison, blocking, "blocking")
    if personal := [each for each in shared if each.finding.kind == "personal-data"]:
        agents = shortlist(each.finding.agent for each in personal)
        kinds = listed(list(dict.fromkeys(each.finding.about for each in personal)))
        title = f"**Personal data** reaches {text.literal(agents)}: {kinds}"
        _folded(title, selection, comparison, personal, "personal")
    if advisory := [each for each in shared[len(blocking) :] if each not in personal]:
        title = f"{counted(len(advisory), 'advisory finding')}: worth knowing, but blocking no mode"
        _folded(title, selection, comparison, advisory, "advisory")


def _folded(
    title: str, selection: Selection, comparison: Comparison, findings: list[Shared], name: str
) -> None:
    expander = st.expander(title, key=name, on_change="rerun")
    if expander.open:
        with expander:
            _lines(selection, comparison, findings, name)


def _lines(selection: Selection, comparison: Comparison, findings: list[Shared], name: str) -> None:
    for index, shared in enumerate(findings[:_MOST_BUTTONS]):
        with st.container(
            key=f"once-{name}-{index}", horizontal=True, vertical_alignment="center", wrap=False
        ):
            text.show(finding_line(comparison, shared))
            request, agent = shared.finding.request, shared.finding.agent
            if shared.finding.kind == "personal-data":
                kind = next(
                    kind for kind, each in KINDS.items() if each.one == shared.finding.about
                )
                rule = selection, agent, Secret(kind=kind)
                st.button(
                    "Forbid it",
                    f"forbid-{index}-{agent}-{kind}",
                    on_click=fields.click(_forbid, *rule),
                    size="small",
                )
            st.button(
                "Show the request",
                key=f"show-{name}-{index}-{request}",
                size="small",
                on_click=fields.click(address.write, at=request),
            )
    if rest := findings[_MOST_BUTTONS:]:
        text.show(finding_line(comparison, shared) for shared in rest)


def _forbid(selection: Selection, agent: str, rule: Secret) -> None:
    """The columns stay, though a policy has other default modes. One with the policy joins them."""
    policies.forbid(selection.conversation.source, agent, rule)
    ids = [*(mode.id for mode in selection.modes), fitting.base_of(selection).id + WITH_POLICY]
    mode_picker.set_modes(ids)
