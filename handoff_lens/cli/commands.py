"""The commands for one conversation or one file. Each returns its exit code."""

import json
import sys
from argparse import Namespace
from contextlib import redirect_stdout
from pathlib import Path

from .. import comparison
from ..analysis.tokens import TokenCounter
from ..core.errors import InputError
from ..importers import Imported, dump_scenario, load, read
from ..importers.requests import read_requests
from ..modes import Mode, pick_modes
from ..modes.custom import custom_modes
from ..modes.mode import WITH_POLICY
from ..policy import Policy
from ..text.words import one_line
from ..views import terminal
from .console import say, tell
from .outputs import write_outputs


def compare(options: Namespace) -> int:
    result = _compared(options)
    say(json.dumps(result.to_dict()) if options.json else terminal.summary(result))
    return 0


def report(options: Namespace) -> int:
    # Plotly is slow to load, and only this command draws.
    from ..views.report import report as draw

    if options.runs < 1:
        raise InputError(f"--runs must be at least 1, not {options.runs}.")
    write_outputs({options.output.path: draw(_compared(options), options.runs)})
    say(one_line(f"Wrote {options.output.name}. It holds the conversation's text."))
    return 0


def import_(options: Namespace) -> int:
    scenario = _load(options).scenario
    if options.json:
        say(json.dumps({"version": 1, **scenario.model_dump(exclude_defaults=True)}, indent=2))
    else:
        say(dump_scenario(scenario), end="")
    return 0


def count(options: Namespace) -> int:
    source = sys.stdin.buffer if options.file == "-" else Path(options.file)
    counter, damaged = TokenCounter(), list[str]()
    try:
        totals = [counter.count(request).total for request in read_requests(source, damaged)]
    except InputError as error:
        raise InputError(f"{options.file}: {error}") from None
    for sentence in damaged:
        tell("note", f"{sentence} It has no count.")
    say("".join(f"{total}\n" for total in totals), end="")
    return 0


def load_policy(options: Namespace) -> Policy | None:
    return Policy.load(options.policy) if options.policy else None


def picked_modes(options: Namespace) -> tuple[list[Mode] | None, list[Mode]]:
    """The modes that were named, or None if none was, and the user's own filters."""
    # What a user's filter prints must not end up in the JSON.
    with redirect_stdout(sys.stderr):
        custom = {mode.id: mode for mode in custom_modes([*options.app_custom, *options.custom])}
    if options.modes is None:
        return None, list(custom.values())
    policy = load_policy(options)
    own = dict(custom)
    if policy:
        own |= {mode.id + WITH_POLICY: mode.with_policy(policy) for mode in custom.values()}
    names = [name.strip() for name in ",".join(options.modes).split(",") if name.strip()]
    wanted = [*(own.get(name, name) for name in names), *custom.values()]
    return pick_modes(wanted, options.window, policy, options.threshold), []


def _compared(options: Namespace) -> comparison.Comparison:
    policy, (named, extra) = load_policy(options), picked_modes(options)
    imported = _load(options)
    framework = options.framework or imported.framework
    usual = comparison.default_modes(imported, framework, with_policy=bool(policy))
    with redirect_stdout(sys.stderr):
        return comparison.compare(
            imported,
            named or [*usual, *extra],
            model=options.model,
            api=options.api,
            window=options.window,
            threshold=options.threshold,
            policy=policy,
            framework=options.framework,
        )


def _load(options: Namespace) -> Imported:
    piped = options.file == "-"
    imported = read(sys.stdin.buffer, options.index) if piped else load(options.file, options.index)
    for note in imported.notes:
        tell("note", note)
    return imported
