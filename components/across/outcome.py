"""What the page shows: progress, the totals, the causes, and the files to take away."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from components.frame import selection, shell
from components.frame.share import Files, download_row, link
from components.storage import library, policies
from components.widgets import address, fields, text
from handoff_lens.modes import RECORDED, Mode
from handoff_lens.policy.kinds import KINDS
from handoff_lens.policy.secrets import Secret
from handoff_lens.sets import example
from handoff_lens.sets.advice import Advice
from handoff_lens.sets.audit import takes_minutes, why_it_failed
from handoff_lens.sets.difference import Difference
from handoff_lens.sets.examine import Plan
from handoff_lens.sets.fit.whole_set import SetFit
from handoff_lens.sets.split import with_splits
from handoff_lens.sets.totals import Cause, Totals, totals_of
from handoff_lens.sets.trial.results import ChangedAction, advise_after
from handoff_lens.sets.workers import usual_jobs
from handoff_lens.text.words import counted
from handoff_lens.views import audit
from handoff_lens.views.audit_data import audit_csv, audit_json
from handoff_lens.views.audit_trial import change_line, verdicts
from handoff_lens.views.findings import caution
from handoff_lens.views.markup import Html, div, tag

from . import jobs, older, toolbar, trials
from .choice import Choice
from .jobs import SetJob

SAMPLE = 100
_MOST_CAUSES = 7
_REDRAW_SECONDS = 1


def say_that_edits_are_left_out(choice: Choice) -> None:
    """An edited conversation has no recorded requests, so an audit keeps to the files."""
    in_the_set = {source.id for source, _ in choice.origins}
    if edited := sum(each.source.id in in_the_set for each in library.edits().values()):
        text.show(
            caution(
                f"You have edited {counted(edited, 'conversation')} of this set. This page audits "
                "the files as they were loaded, without your edits."
            )
        )


def offer_a_sample(choice: Choice, places: Sequence[int]) -> bool:
    """Ask before work that takes minutes. True if the visitor has yet to answer."""
    is_long = takes_minutes(len(places), choice.plan.modes, usual_jobs())
    if address.read("sample", "") or not is_long or jobs.is_known(choice, places):
        return False
    text.show(f"Replaying all {len(places):,} conversations will take minutes.")
    with st.container(horizontal=True):
        st.button(
            f"Audit a sample of {SAMPLE}",
            type="primary",
            on_click=fields.click(address.write, sample=SAMPLE),
        )
        st.button("Audit them all", on_click=fields.click(address.write, sample="all"))
    return True


def finish_the_fit(choice: Choice, work: SetJob, places: Sequence[int]) -> None:
    """Follow a fit, and take its policy once it is done."""
    if work.is_running:
        follow(choice, work)
        st.stop()
    assert work.job is not None
    error, was_stopped = work.job.exception(), work.stopped.is_set()
    jobs.forget()
    if error and not was_stopped:
        text.error(f"No policy was fitted: {why_it_failed(error)}")
    elif not was_stopped:
        result: SetFit = work.job.result()
        policies.save_fit(choice.source, result.fit)
        base, _ = result.confirmed.modes
        plan = replace(choice.plan, policy=result.fit.policy)
        basis = _basis_of_a_fit(plan, base.mode.id, len(places))
        st.session_state[f"fit-lines-{choice.source.id}"] = basis, result.lines()
        toolbar.show_the_policy(choice)
        st.rerun()


@st.fragment(run_every=_REDRAW_SECONDS)
def follow(choice: Choice, work: SetJob) -> None:
    if not work.is_running:
        st.rerun()
    what, done, total = work.status
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.progress(done / total, f"{what}: {done:,} of {counted(total, 'conversation')}")
        st.button("Stop", on_click=work.stopped.set, disabled=work.stopped.is_set())
    if work.audit and work.audit.examined:
        totals, runs = totals_of(work.audit), selection.monthly_runs()
        pending = Advice(None, "plain", "", "", "")
        text.show(div("hl-sub", "So far:"), audit.totals_table(totals, pending, runs))


def show(choice: Choice, totals: Totals, places: Sequence[int]) -> tuple[Advice, Difference | None]:
    runs = selection.monthly_runs()
    trial = trials.result(choice)
    advice = advise_after(trial, totals, toolbar.tolerance(), runs)
    with st.container(key="verdict", horizontal=True, vertical_alignment="center", gap="xsmall"):
        text.show(audit.advice_line(totals, advice))
        if totals.is_partial:
            st.button("Audit the rest", size="small", on_click=fields.click(_audit_all))
        toolbar.use_it(choice, advice.best.mode if advice.best else None)
    with st.container(key="totals", gap="xsmall"):
        table = st.container()
        to_try = trials.controls(choice, totals, advice)
        with table:
            text.show(audit.totals_table(totals, advice, runs, trial, to_try), verdicts(trial))
    text.show(audit.basis(totals, advice, runs))
    difference = older.show(choice, totals)
    money, causes = st.columns(2, gap="medium")
    with money:
        text.show(audit.money_table(totals, runs), _about_the_fit(choice, places))
    with causes:
        _causes(choice, totals, trial.changes if trial else [])
    return advice, difference


def unreadable(totals: Totals) -> None:
    if totals.unreadable:
        title = f"{counted(len(totals.unreadable), 'conversation')} could not be read"
        with st.expander(title, expanded=not totals.conversations):
            text.show(audit.unreadable_list(totals))


def share(choice: Choice, totals: Totals, advice: Advice, difference: Difference | None) -> None:
    runs = selection.monthly_runs()
    with st.container(width=420, gap="xsmall"):
        if choice.source.shipped:
            link(choice.source, address.choices())
        st.markdown("**Files**")
        st.caption("These files name agents, tools and fields, and hold no conversation's text.")
        quotes = st.checkbox("Let the report quote an example of each cause")
        trial = trials.result(choice)
        report = partial(audit.audit_report, with_text=quotes, difference=difference, trial=trial)
        data = partial(audit_json, difference=difference, trial=trial)
        files: Files = {
            "Report": ("html", lambda: report(totals, advice, runs)),
            "JSON": ("json", lambda: json.dumps(data(totals, advice, runs))),
            "CSV": ("csv", lambda: audit_csv(totals, runs)),
        }
        download_row(f"audit of {choice.source.name}", files)


def _audit_all() -> None:
    jobs.forget()
    address.write(sample="all")


def _causes(choice: Choice, totals: Totals, changes: list[ChangedAction]) -> None:
    note = "" if totals.causes or changes else "No check found anything."
    text.section("What goes wrong, most often first", note)
    for number, change in enumerate(changes[:_MOST_CAUSES]):
        _change(choice, change, number)
    if len(changes) > _MOST_CAUSES:
        with st.expander(f"{len(changes) - _MOST_CAUSES:,} more from trials", type="compact"):
            for number, change in enumerate(changes[_MOST_CAUSES:100], _MOST_CAUSES):
                _change(choice, change, number)
    # A rare failure matters more than a common piece of advice, so it is never pushed out.
    first = sorted(totals.causes, key=lambda cause: not cause.example.blocking)[:_MOST_CAUSES]
    for number, cause in enumerate(totals.causes):
        if cause in first:
            _cause(choice, cause, number)
    if rest := [(n, cause) for n, cause in enumerate(totals.causes) if cause not in first]:
        more = st.expander(
            f"{len(rest):,} more", key="more-causes", on_change="rerun", type="compact"
        )
        with more:
            for number, cause in rest[:100] if more.open else ():
                _cause(choice, cause, number)


def _change(choice: Choice, change: ChangedAction, number: int) -> None:
    pair = change.cases[0].pair
    place = pair.conversation.place
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        text.show(change_line(change))
        key = f"open-change-{number}-{place}-{pair.moment}"
        if st.button("Open one", key, size="small", width=84):
            _open(choice, place, change.mode, pair.moment)


def _cause(choice: Choice, cause: Cause, number: int) -> None:
    finding = cause.example
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        text.show(audit.cause_line(cause))
        if finding.kind == "personal-data":
            kind = next(kind for kind, each in KINDS.items() if each.one == finding.about)
            st.button(
                "Forbid it",
                f"once-hide-{number}-{finding.agent}-{kind}",
                on_click=fields.click(_hide, choice, finding.agent, Secret(kind=kind)),
                size="small",
                width=84,
            )
        elif st.button(
            "Open one", f"open-{number}-{cause.place}-{finding.request}", size="small", width=84
        ):
            _open(choice, cause.place, cause.mode, finding.request)


def _hide(choice: Choice, agent: str, rule: Secret) -> None:
    policies.forbid(choice.source, agent, rule)
    toolbar.show_the_policy(choice)


def _open(choice: Choice, place: int, mode: Mode, request: str) -> None:
    """Opens the conversation as it was audited, in a copy if that would displace any edits."""
    source, index = choice.origins[place]
    conversation = source.open(index)
    if choice.plan.splits:
        split = with_splits(conversation.imported, choice.plan.splits).scenario
        conversation = library.add_copy(conversation, split, "split")
    elif library.latest(conversation).edited:
        conversation = library.add_copy(conversation, conversation.scenario, "as loaded")
    if conversation.source is not choice.source:
        policies.save(conversation.source, choice.plan.policy)
    with_policy = (each.id for each in choice.plan.modes if each.policy)
    modes = ",".join(dict.fromkeys([choice.plan.modes[0].id, mode.id, *with_policy]))
    # The set is named, so that Back and the page's link lead to this one again.
    where = {"conversation": conversation.id, "at": request, "set": choice.picked}
    shell.go("Compare", modes=modes, **where)


def _about_the_fit(choice: Choice, places: Sequence[int]) -> list[Html]:
    """A fit's figures, for as long as all that they were measured on is still chosen."""
    basis, lines = st.session_state.get(f"fit-lines-{choice.source.id}", (None, []))
    now = _basis_of_a_fit(choice.plan, toolbar.base_of(choice).id, len(places))
    if basis != now and choice.source.id == example.NAME:
        basis = _basis_of_a_fit(example.plan(), RECORDED.id, len(choice.conversations))
        lines = jobs.example_fit_lines()
    if basis != now or not lines:
        return []
    fit = policies.last_fit(choice.source)
    return [
        tag("h3", "", "How the fit was checked"),
        *(tag("p", "", each) for each in lines),
        *map(caution, fit.conflicts[:5] if fit else ()),
    ]


def _basis_of_a_fit(plan: Plan, mode_id: str, conversations: int) -> object:
    return plan.policy, plan.splits, plan.model, plan.api, mode_id, conversations
