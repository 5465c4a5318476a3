"""Audits and fits, which run beside the page so that it can show them as they go."""

from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import wait
from dataclasses import dataclass, field
from threading import Event, Lock
from typing import Any

import streamlit as st
from cachetools import FIFOCache

from components.storage.conversation import Source
from handoff_lens.background import Job
from handoff_lens.modes import Mode
from handoff_lens.sets import example
from handoff_lens.sets.audit import Audit, recall, remember, run_audit, sample_of, start
from handoff_lens.sets.examine import Examined, Plan
from handoff_lens.sets.fit.whole_set import Fitter, SetFit
from handoff_lens.sets.workers import Workers, usual_jobs

from .choice import Choice, conversations_of

_MEMORY_BYTES = 200_000_000
_OUTCOME_BYTES = 6_000
# Up to this many conversations that need no replay are done before workers could have started.
_FEW = 100
_SHORT_WAIT_SECONDS = 1.5
# Each job takes every core, so visitors take turns.
_turn = Lock()
# Reading this kind of cache changes nothing in it, so the page may read while a job writes.
_Memory = FIFOCache[Hashable, Examined | bytes]


@dataclass
class SetJob:
    """`status` is what is being done, and how many conversations of how many are through."""

    key: Hashable
    stopped: Event = field(default_factory=Event)
    status: tuple[str, int, int] = ("Starting", 0, 1)
    audit: Audit | None = None
    job: Job[Any] | None = None

    @property
    def is_running(self) -> bool:
        return self.job is not None and not self.job.done()


def auditing(choice: Choice, places: Sequence[int]) -> SetJob:
    """The audit that the page asks for. One that is no longer wanted is stopped."""
    key = choice.source.id, choice.plan, len(places)
    work: SetJob | None = st.session_state.get("audit-work")
    if work and work.key == key:
        return work
    forget()
    audit, memory = start(choice.conversations, choice.plan, places), _memory(choice)
    work = st.session_state["audit-work"] = SetJob(key, audit=audit)

    def run(workers: Workers) -> Audit:
        def progress(_: Audit) -> None:
            work.status = "Auditing", audit.done, audit.planned

        return run_audit(audit, choice.conversations, places, workers, progress, memory)

    if is_known(choice, places):
        run(Workers())
    else:
        _start(work, run, len(places), choice.plan.modes)
    return work


def auditing_older(source: Source, plan: Plan, sample: int | None) -> SetJob:
    """The audit of the log that the set is compared with."""
    key = source.id, plan, sample
    work: SetJob | None = st.session_state.get("older-work")
    if work and work.key == key:
        return work
    forget_older()
    conversations = conversations_of([source])
    places = sample_of(len(conversations), sample)
    audit = start(conversations, plan, places)
    work = st.session_state["older-work"] = SetJob(key, audit=audit)

    def run(workers: Workers) -> Audit:
        def progress(_: Audit) -> None:
            work.status = "Auditing the older log", audit.done, audit.planned

        return run_audit(audit, conversations, places, workers, progress)

    _start(work, run, len(places), plan.modes)
    return work


def preparing_trial(
    key: Hashable, run: Callable[[Workers], object], choice: Choice, plan: Plan
) -> SetJob:
    """The work that finds a trial's calls. It sends nothing."""
    work: SetJob | None = st.session_state.get("trial-work")
    if work and work.key == key:
        return work
    if work:
        work.stopped.set()
    work = st.session_state["trial-work"] = SetJob(key)
    _start(work, run, len(choice.conversations), plan.modes)
    return work


def forget_older() -> None:
    if work := st.session_state.pop("older-work", None):
        work.stopped.set()


def is_known(choice: Choice, places: Sequence[int]) -> bool:
    memory = _memory(choice)
    return all(len(recall(memory, choice.plan, p)) == len(choice.plan.modes) for p in places)


def start_fit(choice: Choice, places: Sequence[int], base: Mode, *, trim: bool = False) -> None:
    forget()
    work, memory = SetJob(choice.source.id), _memory(choice)
    st.session_state["fit-work"] = work

    def run(workers: Workers) -> SetFit:
        def report(what: str, done: int, total: int) -> None:
            work.status = what, done, total

        fitter = Fitter(choice.conversations, choice.plan, workers, report, memory)
        fitter.read(places)
        return fitter.fit(base, trim=trim)

    _start(work, run, len(places), [base])


def fitting(choice: Choice) -> SetJob | None:
    work: SetJob | None = st.session_state.get("fit-work")
    return work if work and work.key == choice.source.id else None


def forget() -> None:
    for name in ("audit-work", "fit-work"):
        if work := st.session_state.pop(name, None):
            work.stopped.set()


def example_fit_lines() -> list[str]:
    return _example_results()[0]


def _start(
    work: SetJob, run: Callable[[Workers], object], size: int, modes: Sequence[Mode]
) -> None:
    is_small = size <= _FEW and all(mode.is_recorded for mode in modes)

    def in_turn() -> object:
        if is_small:
            return run(Workers(stopped=work.stopped))
        work.status = "Waiting for another audit", 0, size
        with _turn:
            work.status = "Loading the frameworks", 0, size
            return run(Workers(usual_jobs(), stopped=work.stopped))

    work.job = Job(in_turn)
    wait([work.job], _SHORT_WAIT_SECONDS if is_small else 0)


def _memory(choice: Choice) -> _Memory:
    """Work on one set is kept at a time."""
    kept: tuple[str, _Memory] = st.session_state.get("audit-memory", ("", _new_memory()))
    name, memory = kept
    if name != choice.source.id:
        memory = _new_memory()
        if choice.source.id == example.NAME:
            plan = example.plan()
            for place, examined in _example_results()[1].items():
                remember(memory, plan, place, examined)
        st.session_state["audit-memory"] = choice.source.id, memory
    return memory


def _new_memory() -> _Memory:
    return FIFOCache(_MEMORY_BYTES, getsizeof=_size)


@st.cache_resource(show_spinner=False)
def _example_results() -> tuple[list[str], dict[int, Examined]]:
    return example.results()


def _size(value: Examined | bytes) -> int:
    return len(value) if isinstance(value, bytes) else _OUTCOME_BYTES
