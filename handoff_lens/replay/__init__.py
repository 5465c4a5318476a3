"""Runs a scenario through a real framework and captures every request."""

import asyncio
import logging
import warnings
from collections.abc import Callable
from concurrent.futures import wait
from functools import cache
from importlib import import_module
from importlib.metadata import version
from threading import Lock
from typing import TYPE_CHECKING

from ..background import Job
from ..core.errors import InputError
from ..known_values import hiding_known_values
from ..modes import FRAMEWORKS, Mode
from ..modes.mix import check_delegations
from ..run import Run, Settings
from ..timeline import Moment, Timeline
from .script import Script

if TYPE_CHECKING:
    from .wire import Play, Wire

Watch = Callable[[float], None]

_logger = logging.getLogger(__name__)
_WATCH_SECONDS = 0.25
_building = Lock()


def replay(
    timeline: Timeline, mode: Mode, settings: Settings, watch: Watch = lambda played: None
) -> Run:
    """Capture one mode's requests. A framework's failure is not raised: it is the run's `error`.

    `watch` is told a few times a second how much is done. If it raises, the replay is abandoned.
    """
    script = Script(timeline, mode)
    # In a thread of its own, because a notebook or an async app already has a loop in this one.
    playing = Job(lambda: _play(script, settings))
    try:
        while not wait([playing], _WATCH_SECONDS).done:
            watch(script.played)
    finally:
        script.abandoned = True
    plain = frozenset(name for name in script.cast if not mode.wiring_for(name).query_argument)
    passes_query = any(part.wiring.query_argument for part in mode.parts)
    return Run(
        mode.id,
        tuple(script.exchanges.values()),
        passes_query,
        playing.result(),
        script.routing.transfers(),
        tuple(script.asides),
        plain if passes_query else frozenset(),
    )


@cache
def versions() -> dict[str, str]:
    """The installed versions of the libraries that build the requests."""
    packages = [name for framework in FRAMEWORKS.values() for name in framework.packages]
    return {name: version(name) for name in (*packages, "openai")}


def _play(script: Script, settings: Settings) -> str | None:
    """Play the script to its end, and say what went wrong, if anything did."""
    mode = script.mode
    # Two threads that load the frameworks at once can each see the other's half-imported modules.
    # Loading installs warning filters, and building warns of deprecations that no user can mend.
    with _building, warnings.catch_warnings(action="ignore"):
        from .wire import Wire

        wire = Wire(script, settings)
        try:
            check_delegations(mode, script.timeline.pairs)
            play = build(wire)
        except InputError as refusal:
            return str(refusal)
        except Exception as raised:
            _logger.exception("Could not set up %s", mode.id)
            return f"Handoff Lens could not set this mode up: it {_describe(raised)}."
    try:
        with hiding_known_values(mode.policy):
            asyncio.run(play())
    except (Exception, SystemExit) as raised:  # A user's filter may call `exit`.
        return f"{mode.framework_name} {wire.fault or _describe(raised)}."
    if wire.fault:  # The framework caught it, and went on.
        return f"{mode.framework_name} {wire.fault}."
    return " ".join(_never_ran(moment, mode) for moment in script.unplayed()) or None


def build(wire: "Wire") -> "Play":
    """Set up a mode's agents. Its framework takes seconds to load, so it loads only now."""
    play: Play = import_module(f"{__name__}.{wire.script.mode.framework}").build(wire)
    return play


def _describe(error: BaseException) -> str:
    first_paragraph = str(error).strip().split("\n\n")[0]
    return f"raised {type(error).__name__}: {first_paragraph[:300].rstrip('.')}"


def _never_ran(moment: Moment, mode: Mode) -> str:
    visit = moment.visit
    if moment.number > 1 or visit.called_at is None:
        return f"{mode.framework_name} ended turn {visit.turn} before {visit.agent} had finished."
    what = f"Delegation {visit.delegation} to {visit.agent} never ran"
    wiring = mode.wiring_for(visit.agent)
    if wiring.query_argument and wiring.shape == "supervisor" and not visit.query.strip():
        return f"{what}: its query is empty, which the handoff tool refuses."
    if len(visit.called_at.children) > 1:
        return f"{what}: of several handoffs in one reply, this mode runs only one."
    return f"{what}."
