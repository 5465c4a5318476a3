"""Runs a scenario through a real framework and captures every request."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import import_module
from importlib.metadata import version
from typing import Any

from ..run import Run, Settings
from ..timeline import Moment, Timeline
from .modes import Mode
from .script import Script

_LIBRARIES = (
    "openai-agents",
    "langgraph",
    "langchain",
    "langchain-openai",
    "langgraph-supervisor",
    "langgraph-swarm",
    "openai",
)


def replay(timeline: Timeline, mode: Mode, settings: Settings) -> Run:
    """A framework's failure is a result and not an exception: it is the run's `error`."""
    # Imported here because the frameworks take seconds to load.
    from .wire import Wire

    play = getattr(import_module(f"{__name__}.{mode.framework}"), mode.builder)
    script = Script(timeline, mode)
    wire = Wire(script, settings)
    try:
        _run_to_end(play(wire))
        error = " ".join(_never_ran(moment, mode) for moment in script.unplayed()) or None
    except Exception as raised:
        error = f"{mode.framework_name} {wire.fault or _describe(raised)}."
    return Run(mode.id, script.exchanges(), mode.query_argument is not None, error)


@cache
def versions() -> dict[str, str]:
    """The installed versions of the libraries that build the requests."""
    return {name: version(name) for name in _LIBRARIES}


def _run_to_end(work: Coroutine[Any, Any, None]) -> None:
    # In a thread of its own, because a notebook or an async app already has a loop in this one.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, work).result()


def _describe(error: Exception) -> str:
    first_paragraph = str(error).strip().split("\n\n")[0]
    return f"raised {type(error).__name__}: {first_paragraph[:300].rstrip('.')}"


def _never_ran(moment: Moment, mode: Mode) -> str:
    visit = moment.visit
    if moment.number > 1 or visit.called_at is None:
        return f"{mode.framework_name} ended turn {visit.turn} before {visit.agent} had finished."
    what = f"Delegation {visit.delegation} to {visit.agent} never ran"
    if len(visit.called_at.children) > 1:
        return f"{what}: of several handoffs in one reply, this mode runs only one."
    return f"{what}."
