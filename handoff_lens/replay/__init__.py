"""Runs a scenario through a real framework and captures every request."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from importlib import import_module
from importlib.metadata import version
from threading import Lock

from ..run import Run, Settings
from ..timeline import Moment, Timeline
from .modes import Mode
from .script import Script

_WATCH_SECONDS = 0.25
_importing = Lock()
_LIBRARIES = (
    "openai-agents",
    "langgraph",
    "langchain",
    "langchain-core",
    "langchain-openai",
    "langgraph-supervisor",
    "langgraph-swarm",
    "openai",
)


def replay(
    timeline: Timeline,
    mode: Mode,
    settings: Settings,
    watch: Callable[[float], None] = lambda played: None,
) -> Run:
    """A framework's failure is a result and not an exception: it is the run's `error`.

    `watch` is told a few times a second how much is done. If it raises, the replay is abandoned.
    """
    script = Script(timeline, mode)
    # In a thread of its own, because a notebook or an async app already has a loop in this one.
    pool = ThreadPoolExecutor(1, "replay")
    try:
        playing = pool.submit(_play, script, settings)
        while not wait([playing], _WATCH_SECONDS).done:
            watch(script.played)
    finally:
        script.abandoned = True
        pool.shutdown(wait=False)
    return Run(
        mode.id, tuple(script.exchanges.values()), mode.query_argument is not None, playing.result()
    )


@cache
def versions() -> dict[str, str]:
    """The installed versions of the libraries that build the requests."""
    return {name: version(name) for name in _LIBRARIES}


def _play(script: Script, settings: Settings) -> str | None:
    """Play the script to its end, and say what went wrong, if anything did."""
    mode = script.mode
    # The frameworks take seconds to load, so they load late. Two threads that did it at once could
    # each see the other's half-imported modules.
    with _importing:
        from .wire import Wire

        play = getattr(import_module(f"{__name__}.{mode.framework}"), mode.builder)
    wire = Wire(script, settings)
    try:
        asyncio.run(play(wire))
    except (Exception, SystemExit) as raised:  # A user's filter may call `exit`.
        return f"{mode.framework_name} {wire.fault or _describe(raised)}."
    return " ".join(_never_ran(moment, mode) for moment in script.unplayed()) or None


def _describe(error: BaseException) -> str:
    first_paragraph = str(error).strip().split("\n\n")[0]
    return f"raised {type(error).__name__}: {first_paragraph[:300].rstrip('.')}"


def _never_ran(moment: Moment, mode: Mode) -> str:
    visit = moment.visit
    if moment.number > 1 or visit.called_at is None:
        return f"{mode.framework_name} ended turn {visit.turn} before {visit.agent} had finished."
    what = f"Delegation {visit.delegation} to {visit.agent} never ran"
    if mode.query_argument and mode.shape == "supervisor" and not visit.query.strip():
        return f"{what}: its query is empty, which the handoff tool refuses."
    if len(visit.called_at.children) > 1:
        return f"{what}: of several handoffs in one reply, this mode runs only one."
    return f"{what}."
