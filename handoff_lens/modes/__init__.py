"""The modes, by id. No framework is loaded here, so listing them is instant."""

import re
from collections.abc import Iterable
from dataclasses import replace

from ..core.errors import InputError, unknown
from ..policy import Policy
from . import graph, sdk, shortening
from .frameworks import DEFAULT_FRAMEWORK, FRAMEWORKS
from .mix import read_mix
from .mode import WITH_POLICY, Mode
from .wiring import DEFAULT_THRESHOLD, DEFAULT_WINDOW, FrameworkId, Recorded

__all__ = [
    "DEFAULT_FRAMEWORK",
    "DEFAULT_THRESHOLD",
    "DEFAULT_WINDOW",
    "FRAMEWORKS",
    "MODES",
    "FrameworkId",
    "Mode",
    "modes_of",
    "pick_modes",
]

MODES = {
    mode.id: mode
    for mode in (*sdk.MODES, *shortening.SDK_MODES, *graph.MODES, *shortening.GRAPH_MODES)
}
RECORDED = Mode(
    id="as-recorded",
    title="As recorded",
    built_with="from the log",
    gets="what was really sent",
    wiring=Recorded(),
    color="#64748b",
)
# One mode for each way to cut a history: not at all, to the parent's own view, to the query, and to
# the words. Most conversations have a mode that works among them, and every example has.
DEFAULT_MODES = (
    "sdk-handoff",
    "sdk-tool-history",
    "graph-supervisor-query",
    "sdk-handoff-no-tools",
)


def modes_of(framework: FrameworkId) -> list[Mode]:
    return [mode for mode in MODES.values() if mode.framework == framework]


def pick_modes(
    names: str | Iterable[str | Mode],
    window: int = DEFAULT_WINDOW,
    policy: Policy | None = None,
    threshold: int = DEFAULT_THRESHOLD,
) -> list[Mode]:
    """Modes from ids, a comma-separated list of them, or "all". Repeats count once.

    `window` is for ids that name no budget of their own, as `sdk-handoff-window:200` does.
    `threshold` is the same for the modes that have one.
    An id such as `sdk-handoff/translator=sdk-tool` gives one sub-agent a mode of its own.
    `policy` is for ids that end in `+policy`.
    """
    if isinstance(names, str):
        names = [name.strip() for name in names.split(",") if name.strip()]
    picked = list(
        dict.fromkeys(mode for name in names for mode in _named(name, window, policy, threshold))
    )
    if not picked:
        raise InputError("name at least one mode.")
    return picked


def _part(name: str, window: int, threshold: int) -> Mode:
    """One mode of a mix."""
    if name.endswith(WITH_POLICY):
        raise InputError(f"a policy covers the whole mix, so {WITH_POLICY} comes once, and last.")
    if name == "all":
        raise InputError(unknown("mode", name, MODES))
    return _named(name, window, None, threshold)[0]


def _named(name: str | Mode, window: int, policy: Policy | None, threshold: int) -> list[Mode]:
    if isinstance(name, Mode):
        return [name]
    if name.endswith(WITH_POLICY):
        modes = _named(name.removesuffix(WITH_POLICY), window, policy, threshold)
        if policy is None:
            raise InputError(f"'{name}' needs a policy. Give one with --policy.")
        return [mode.with_policy(policy) for mode in modes]
    if "/" in name:
        return [read_mix(name, lambda part: _part(part, window, threshold))]
    if name == "all":
        return [mode.with_budget(window).with_threshold(threshold) for mode in MODES.values()]
    sized = re.fullmatch(r"(.+):([0-9]{1,9})", name)
    if sized and sized[1] in MODES and MODES[sized[1]].budget:
        mode = MODES[sized[1]].with_budget(int(sized[2]))
        return [replace(mode, id=name, title=f"{mode.title} of {mode.budget:,}")]
    if sized and sized[1] in MODES and MODES[sized[1]].threshold:
        mode = MODES[sized[1]].with_threshold(int(sized[2]))
        return [replace(mode, id=name, title=f"{mode.title} past {mode.threshold:,}")]
    known = RECORDED if name == RECORDED.id else MODES.get(name)
    if known is None:
        raise InputError(unknown("mode", name, MODES))
    return [known.with_budget(window).with_threshold(threshold)]
