"""A user's own filter as a mode. Only the command line names one, never the browser."""

import inspect
import runpy
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from ..errors import InputError
from .modes import FRAMEWORKS, Framework, Mode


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
    stated = next((name for name in FRAMEWORKS if name == prefix and ":" in rest), None)
    source, _, name = (rest if stated else spec).rpartition(":")
    if not source or not name:
        raise InputError(f"--custom {spec}: expected module:function.")
    function = _namespace(spec, source).get(name)
    if not callable(function):
        raise InputError(f"--custom {spec}: {source} has no function '{name}'.")
    framework = stated or _framework(spec, function)
    return Mode(
        f"{framework}-custom-{name}",
        name,
        f"{source}:{name}",
        "what your function keeps",
        "custom_filter",
        "handoff" if framework == "sdk" else "supervisor",
        function=function,
    )


def _namespace(spec: str, source: str) -> dict[str, Any]:
    # A console script, unlike `python`, does not look in the current folder.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return runpy.run_path(source) if source.endswith(".py") else vars(import_module(source))
    except (Exception, SystemExit) as error:
        raise InputError(f"--custom {spec}: {type(error).__name__}: {error}") from None


def _framework(spec: str, function: Callable[[Any], Any]) -> Framework:
    """By how the function names its argument or, failing that, by what it accepts."""
    argument = _argument(spec, function).lower()
    # As in `HandoffInputData`, and in the `handoff_message_data` of the SDK's own examples.
    if "handoff" in argument and "data" in argument:
        return "sdk"
    if any(hint in argument for hint in ("message", "msg", "list")):
        return "graph"
    from agents import HandoffInputData

    try:
        result = function(HandoffInputData(({"role": "user", "content": "Hello"},), (), ()))
    except TypeError:
        return "graph"
    except (Exception, SystemExit) as error:
        return "graph" if "HandoffInputData" in str(error) else "sdk"
    if inspect.iscoroutine(result):
        result.close()
    return "graph" if isinstance(result, list) else "sdk"


def _argument(spec: str, function: Callable[[Any], Any]) -> str:
    try:
        signature = inspect.signature(function)
        signature.bind(None)
    except (TypeError, ValueError):
        raise InputError(f"--custom {spec}: the function must take one argument.") from None
    return str(next(iter(signature.parameters.values())))
