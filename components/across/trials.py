"""Try it: a trial of one mode on a real model, which starts only on a click."""

from concurrent.futures import CancelledError
from dataclasses import dataclass, field, replace

import streamlit as st
from cachetools import LRUCache

from components.live import live_panel
from components.storage.visitor import may_use_disk
from components.widgets import text
from handoff_lens.analysis.prices import Price, price_of
from handoff_lens.live.budget import Budget
from handoff_lens.live.endpoint import Endpoints
from handoff_lens.live.sender import Batch, Sender
from handoff_lens.live.store import AnswerStore
from handoff_lens.modes import Mode
from handoff_lens.sets.advice import Advice
from handoff_lens.sets.audit import why_it_failed
from handoff_lens.sets.examine import Plan
from handoff_lens.sets.totals import Totals
from handoff_lens.sets.trial.evidence import FEWEST_CONVERSATIONS
from handoff_lens.sets.trial.pairs import SAMPLE, find_pairs
from handoff_lens.sets.trial.questions import AskedModels, Quote, Trial, prepare
from handoff_lens.sets.trial.results import Result, answers_of, result_of
from handoff_lens.sets.workers import Workers
from handoff_lens.views.findings import caution
from handoff_lens.views.markup import div
from handoff_lens.views.trial import calls_and_cost, quote_lines, quote_warnings

from . import jobs
from .choice import Choice

_RESULTS_KEPT = 8
_MOST_REQUESTS = 1000
_REDRAW_SECONDS = 0.5


@dataclass
class _State:
    """One visitor's trials. A result's key is all that it holds for: set, plan and model."""

    results: LRUCache[object, Result] = field(default_factory=lambda: LRUCache(_RESULTS_KEPT))
    sending: tuple[object, Trial, Batch] | None = None
    started: int = 0


def result(choice: Choice) -> Result | None:
    """The trials of the modes on the page, for its set, policy and model."""
    state = _state()
    if state.sending and state.sending[2].finished.is_set():
        key, trial, batch = state.sending
        state.results[key] = result_of(trial, answers_of(batch))
        state.sending = None
    keys = (_key(choice, mode) for mode in choice.plan.modes)
    found = [state.results[key] for key in keys if key in state.results]
    models = sorted({model for each in found for model in each.models})
    others = [other for each in found for other in each.others]
    return Result(choice.plan.baseline, others, models) if found else None


def controls(choice: Choice, totals: Totals, advice: Advice) -> Mode | None:
    """Draw the offer or the progress. Gives the mode whose cell is to hold the button."""
    wanted = [*advice.to_try, *([advice.best] if advice.best else []), *totals.modes]
    modes = {each.mode.id: each.mode for each in wanted if each is not totals.baseline}
    if sending := _state().sending:
        _follow(sending[2])
        return None
    if not modes:
        return None
    row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    with row, st.popover("Trial on a real model", key="trial-menu"), st.container(width=420):
        st.caption("It sends requests that differ to a real model, and compares its next step.")
        endpoints = live_panel.allowed_endpoints(live_panel.read_settings())
        if not endpoints:
            return None
        mode, size = _pick(modes)
    earlier = _state().results.get(_key(choice, mode))
    if earlier and earlier.others[0].state != "unchecked":
        return None
    with row:
        return mode if _offer(choice, mode, size, endpoints) else None


def _pick(modes: dict[str, Mode]) -> tuple[Mode, int]:
    titles = {name: mode.title for name, mode in modes.items()}
    picked = st.selectbox(
        "Mode to try", titles, format_func=titles.__getitem__, key=f"trial-mode-{sorted(modes)}"
    )
    st.text_input(
        "Model to ask",
        key="trial-model",
        placeholder=live_panel.read_settings()["OPENAI_MODEL"] or "each agent's own",
        max_chars=200,
        persist_state="session",
    )
    size = st.number_input(
        "Requests", FEWEST_CONVERSATIONS, _MOST_REQUESTS, SAMPLE, 10, key="trial-size"
    )
    return modes[picked], size


def _offer(choice: Choice, mode: Mode, size: int, endpoints: Endpoints) -> bool:
    """State the terms beside the button. False if there is no button yet, or nothing to ask."""
    key, plan, state = _key(choice, mode), _plan(choice, mode), _state()
    target, has_disk = _target(endpoints), may_use_disk()

    def price(model: str) -> Price | None:
        return price_of(model) or plan.price

    def get_ready(workers: Workers) -> tuple[Trial, Sender, Quote]:
        def stop_if_unwanted(*_: object) -> None:
            if workers.stopped.is_set():
                raise CancelledError

        sender = target.patient(Sender(AnswerStore() if has_disk else None, Budget(price=price)))
        found = find_pairs(choice.conversations, plan, size, stop_if_unwanted)
        trial = prepare(found, plan, target, size)
        return trial, sender, trial.quote(sender, price)

    # After a trial, fewer calls are left to pay for, so the count is a part of what was offered.
    offered = key, size, tuple(endpoints.values()), state.started
    work = jobs.preparing_trial(offered, get_ready, choice, plan)
    assert work.job is not None
    if work.is_running:
        _wait_for(work)
        return False
    if error := work.job.exception():
        text.error(f"No trial is possible: {why_it_failed(error)}")
        return False
    trial, sender, quote = work.job.result()
    if not trial.calls:
        why = next(iter(trial.skipped[mode.id]), "None of its requests differs.")
        text.show(div("hl-sub", f"{mode.title} cannot be tried. {why}"))
        return False
    # A click counts only for what was on the page, and a double click only once.
    with st.container(key="try-it", width="content"):
        label = f"Try it: {calls_and_cost(quote)}"
        clicked = st.button(label, f"try-it-{hash(offered)}", type="primary", size="small")
    terms = div("hl-sub", f"{mode.title}: ", " ".join(quote_lines(quote)))
    text.show(terms, map(caution, quote_warnings(quote)))
    if clicked:
        state.started += 1
        state.sending = key, trial, sender.start(trial.calls, watched=True)
        st.rerun()
    return True


@st.fragment(run_every=_REDRAW_SECONDS)
def _wait_for(work: jobs.SetJob) -> None:
    if not work.is_running:
        st.rerun()
    text.show(div("hl-sub", "Counting the calls of a trial. Nothing is sent."))


@st.fragment(run_every=_REDRAW_SECONDS)
def _follow(batch: Batch) -> None:
    if batch.finished.is_set():
        st.rerun()
    # Each further call waits for this, so none goes out once the visitor has left.
    batch.seen()
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.progress(batch.ended / batch.total, f"Trial: {batch.ended} of {batch.total} calls done")
        st.button("Stop", "trial-stop", disabled=batch.stopped.is_set(), on_click=batch.stopped.set)


def _target(endpoints: Endpoints) -> AskedModels:
    typed, usual = _models()
    return AskedModels(endpoints, dict.fromkeys(endpoints, typed) if typed else {"openai": usual})


def _models() -> tuple[str, str]:
    """The model that the visitor typed, and the one that the server is set up with."""
    typed: str = st.session_state.get("trial-model", "")
    return typed.strip(), live_panel.read_settings()["OPENAI_MODEL"]


def _plan(choice: Choice, mode: Mode) -> Plan:
    return replace(choice.plan, modes=(choice.plan.baseline, mode))


def _key(choice: Choice, mode: Mode) -> object:
    return choice.source.id, _plan(choice, mode), _models()


def _state() -> _State:
    state: _State = st.session_state.setdefault("trials", _State())
    return state
