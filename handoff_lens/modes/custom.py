"""A user's own filter as a mode. Only the command line names one, never the browser."""

import asyncio
import inspect
import runpy
import sys
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import wait
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any
from zlib import crc32

from ..background import Job
from ..core import limits
from ..core.errors import InputError
from .frameworks import AGENTS_SDK, FRAMEWORKS, LANGGRAPH, Framework
from .mode import Mode
from .wiring import UserFilter

HistoryFilter = Callable[[Any], Any]

_COLORS = ["#64748b", "#b08968", "#5f7f7a", "#8b7f9e", "#a8a29e"]
_loaded: dict[UserFilter, HistoryFilter] = {}


def run_filter(keep: UserFilter, history: Any) -> Any:
    """What a user's function, plain or async, makes of a history, within the time limit."""
    function = _loaded.get(keep) or _load(keep)

    def work() -> Any:
        kept = function(history)
        return asyncio.run(_awaited(kept)) if inspect.isawaitable(kept) else kept

    job = Job(work)
    if not wait([job], limits.FILTER_SECONDS).done:
        job.interrupt()
        raise TimeoutError(f"{keep.name} gave no result in {limits.FILTER_SECONDS} seconds")
    return job.result()


async def _awaited(result: Awaitable[Any]) -> Any:
    return await result


def custom_modes(specs: Iterable[str]) -> list[Mode]:
    """Modes from `module:function` or `file.py:function`, with an optional `sdk:` or `graph:`."""
    modes: dict[str, Mode] = {}
    for spec in dict.fromkeys(specs):
        mode = _mode(spec)
        unique = f"{mode.id}-{len(modes) + 1}" if mode.id in modes else mode.id
        modes[unique] = replace(mode, id=unique)
    return list(modes.values())


def _mode(spec: str) -> Mode:
    prefix, _, rest = spec.partition(":")
    stated = next((each for each in FRAMEWORKS.values() if each.id == prefix and ":" in rest), None)
    source, _, name = (rest if stated else spec).rpartition(":")
    if not source or not name:
        raise InputError(f"--custom {spec}: expected module:function.")
    keep = UserFilter(source, name)
    try:
        function = _load(keep)
        framework = stated or _framework(keep, function)
    except InputError as error:
        raise InputError(f"--custom {spec}: {error}") from None
    mode_id = f"{framework.id}-custom-{name}"
    return Mode(
        id=mode_id,
        title=name,
        built_with=f"{source}:{name}",
        gets="what your function keeps",
        wiring=framework.filter_wiring(keep=keep),
        color=_COLORS[crc32(mode_id.encode()) % len(_COLORS)],
    )


def _load(keep: UserFilter) -> HistoryFilter:
    # A console script, unlike `python`, does not look in the current folder.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    source = keep.source
    try:
        names = runpy.run_path(source) if source.endswith(".py") else vars(import_module(source))
    except (Exception, SystemExit) as error:
        raise InputError(f"{type(error).__name__}: {error}") from None
    if not callable(names.get(keep.name)):
        raise InputError(f"{source} has no function '{keep.name}'.")
    _loaded[keep] = names[keep.name]
    return _loaded[keep]


def _framework(keep: UserFilter, function: HistoryFilter) -> Framework:
    """Tell whose filter a function is, by the name of its argument or else by a trial call."""
    argument = _argument(function).lower()
    # As in `HandoffInputData`, and in the `handoff_message_data` of the SDK's own examples.
    if "handoff" in argument and "data" in argument:
        return AGENTS_SDK
    if any(hint in argument for hint in ("message", "msg", "list")):
        return LANGGRAPH
    from agents import HandoffInputData

    try:
        result = run_filter(keep, HandoffInputData(({"role": "user", "content": "Hello"},), (), ()))
    except TypeError:
        return LANGGRAPH
    except (Exception, SystemExit) as error:
        return LANGGRAPH if "HandoffInputData" in str(error) else AGENTS_SDK
    return LANGGRAPH if isinstance(result, list) else AGENTS_SDK


def _argument(function: HistoryFilter) -> str:
    try:
        signature = inspect.signature(function)
        signature.bind(None)
    except (TypeError, ValueError):
        raise InputError("the function must take one argument.") from None
    return str(next(iter(signature.parameters.values())))
