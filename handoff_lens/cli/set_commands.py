"""The commands for many conversations, and for policies. Each returns its exit code."""

import json
import math
import sys
import time
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..analysis.column import Column
from ..comparison import compare, default_modes, verdict_framework
from ..errors import InputError
from ..importers import Imported
from ..importers.formats import call_log
from ..modes import FRAMEWORKS, RECORDED, Mode, pick_modes
from ..modes.mode import WITH_POLICY
from ..policy import Policy
from ..sets.advice import advise, cause_words
from ..sets.audit import run_audit, sample_of, start, takes_minutes
from ..sets.examine import Plan
from ..sets.export import MARK, exported_files
from ..sets.files import Listed, conversations_in
from ..sets.fit import LIMIT, fit_one, whole_modes
from ..sets.fit_set import Fitter
from ..sets.split import Split
from ..sets.totals import totals_of
from ..sets.workers import MOST_JOBS, Workers, usual_jobs
from ..text.words import one_line
from ..views.audit_data import audit_csv, audit_json, audit_text
from ..views.policy_file import policy_yaml, usage_code
from .commands import load_policy, picked_modes
from .output import refuse_to_overwrite, say, tell, write_file

# Below this many conversations, starting workers takes longer than it saves.
_WORTH_WORKERS = 12


def audit(options: Namespace) -> int:
    if not (options.runs >= 1 and 0 <= options.tolerance <= 100):
        raise InputError("--runs must be at least 1, and --tolerance from 0 to 100.")
    for output in (options.output, options.csv):
        refuse_to_overwrite(output, [*options.files, options.policy], "the report")
    named, extra = picked_modes(options)
    conversations, plan, first = _prepare(options)
    if not (first.recorded or plan.splits):
        first = _answered_one(conversations) or first
    usual = default_modes(first, plan.framework, with_policy=bool(plan.policy))
    modes = named or pick_modes([*usual, *extra], options.window, plan.policy)
    plan = replace(plan, framework=verdict_framework(modes, options.framework, plan.framework))
    places, workers = (
        sample_of(len(conversations), options.sample),
        _workers(options, conversations, modes),
    )
    if takes_minutes(len(places), modes, workers.jobs or 1) and not options.scheduler:
        tell(
            "note",
            "This will take minutes. --sample 100 is quicker, and Ctrl-C prints what is done.",
        )
    result, progress, code = (
        start(conversations, replace(plan, modes=tuple(modes)), places),
        _Progress(),
        0,
    )
    try:
        run_audit(
            result,
            conversations,
            places,
            workers,
            lambda a: progress("Auditing", a.done, a.planned),
        )
    except KeyboardInterrupt:
        code = 130
    progress.end()
    totals = totals_of(result)
    if totals.unreadable and not totals.conversations:
        raise InputError("{}: {}".format(*totals.unreadable[0]))
    advice = advise(totals, options.tolerance, options.runs)
    if options.csv:
        write_file(options.csv, audit_csv(totals, options.runs).decode())
    if options.output:
        # Plotly is slow to load, and only the report draws.
        from ..views.audit import audit_report

        write_file(
            options.output, audit_report(totals, advice, options.runs, with_text=options.with_text)
        )
    say(
        json.dumps(audit_json(totals, advice, options.runs))
        if options.json
        else audit_text(totals, advice, options.runs)
    )
    return code


def fit(options: Namespace) -> int:
    refuse_to_overwrite(options.output, options.files, "the policy")
    options.modes = [options.mode.removesuffix(WITH_POLICY)] if options.mode else None
    named, extra = picked_modes(options)
    if named and len(named) > 1:
        raise InputError("fit takes one mode.")
    conversations, plan, first = _prepare(options)
    base = (named or extra or [_usual_base(first, plan, alone=len(conversations) == 1)])[0]
    progress = _Progress()
    fitter = Fitter(conversations, plan, _workers(options, conversations, [base]), progress)
    fitter.read(sample_of(len(conversations), options.sample))
    result = fitter.fit(base)
    progress.end()
    totals = result.confirmed
    if not totals.conversations:
        raise InputError("{}: {}".format(*totals.unreadable[0]))
    write_file(options.output, policy_yaml(result.fit.policy, result.fit, [*result.lines(), LIMIT]))
    title = totals.modes[1].mode.title
    left = [c for c in totals.causes if c.example.blocking and title in c.modes]
    lines = [
        *(f"{agent}, {tool}: {why}" for (agent, tool), why in result.fit.tool_reasons.items()),
        *result.fit.conflicts,
        *(f"Still failing in {c.modes[title]:,}: {cause_words(c)}." for c in left),
        *(f"unreadable: {name}: {why}" for name, why in totals.unreadable),
        *result.lines(),
        LIMIT,
        f"Wrote {options.output}.",
    ]
    say("\n".join(map(one_line, lines)))
    return 0


def export(options: Namespace) -> int:
    policy, folder = Policy.load(options.policy), Path(options.output)
    try:
        ours = folder / "__init__.py"
        is_ours = ours.is_file() and MARK in ours.read_text("utf-8", "replace")
        files = exported_files(policy)
        if not is_ours and (taken := [name for name in files if (folder / name).exists()]):
            raise InputError(f"{folder}: {taken[0]} is there already. Name a new folder.")
        (folder / "runtime").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot be written: {error.strerror}.") from None
    for name, text in files.items():
        write_file(folder / name, text)
    package = folder.resolve().name
    loading = f"from {package if package.isidentifier() else 'agent_policy'} import policy"
    say(one_line(f"Wrote {folder}. Copy it into your app."))
    if not package.isidentifier():
        say("Python cannot import a folder of that name, so call the copy agent_policy.")
    agents = [name for name in policy.agents if name != "*"] or ["my_agent"]
    for framework, name in FRAMEWORKS.items():
        say(f"\n# {name}\n{usage_code(framework, agents, supervisor=False, loading=loading)}")
    say("# create_supervisor takes pre_model_hook=policy.pre_model_hook(NAME) in its place.")
    return 0


def _prepare(options: Namespace) -> tuple[list[Listed], Plan, Imported]:
    """The conversations, what to do with them, and the first, from which defaults are taken."""
    if options.sample is not None and options.sample < 1:
        raise InputError(f"--sample must be at least 1, not {options.sample}.")
    splits = tuple(map(Split.parse, options.split))
    plan = Plan((), load_policy(options), splits, options.model, options.api)
    conversations, errors = list(conversations_in(options.files)), []
    for listed in conversations:
        try:
            first = plan.prepared(listed.load())[0]
        except InputError as error:
            errors.append(f"{listed.name}: {error}")
        else:
            return (
                conversations,
                replace(plan, framework=options.framework or first.framework),
                first,
            )
    raise InputError(errors[0])


def _answered_one(conversations: Sequence[Listed]) -> Imported | None:
    """A log may begin with conversations whose calls all failed, and so were not recorded."""
    for listed in conversations:
        with suppress(InputError):
            imported = listed.load()
            if imported.recorded or imported.format != call_log.NAME:
                return imported
    return None


def _usual_base(first: Imported, plan: Plan, *, alone: bool) -> Mode:
    """The app as it is, or else a mode that loses nothing: for one conversation, one that works."""
    if first.recorded:
        return RECORDED
    bases = whole_modes(plan.framework or "sdk")

    def run(mode: Mode, policy: Policy) -> Column:
        return compare(first, [mode], model=plan.model, api=plan.api, policy=policy).columns[0]

    if not alone:
        return bases[0]
    column = fit_one(replace(plan, splits=()).prepared(first)[1], bases, run)[1]
    return next(base for base in bases if base.id == column.mode.base_id)


def _workers(options: Namespace, conversations: Sequence[Listed], modes: Sequence[Mode]) -> Workers:
    if options.jobs is not None and not 1 <= options.jobs <= MOST_JOBS:
        raise InputError(f"--jobs must be from 1 to {MOST_JOBS}, not {options.jobs}.")
    has_filter = bool([*options.app_custom, *options.custom])
    replays = any(not mode.is_recorded for mode in modes)
    is_worth_it = has_filter or len(conversations) >= (
        _WORTH_WORKERS if replays else 20 * _WORTH_WORKERS
    )
    return Workers(options.jobs or (usual_jobs() if is_worth_it else None), options.scheduler)


class _Progress:
    """One line that is rewritten on a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._told = time.monotonic()

    def __call__(self, what: str, done: int, total: int) -> None:
        if time.monotonic() - self._told >= (0.2 if self._is_terminal else 10):
            self._told = time.monotonic()
            line = f"{what}: {done:,} of {total:,} ({math.floor(100 * done / total)}%)"
            self._write(f"\r\x1b[K{line}" if self._is_terminal else f"{line}\n")

    def end(self) -> None:
        self._write("\r\x1b[K" if self._is_terminal else "")

    def _write(self, text: str) -> None:
        with suppress(OSError):
            print(text, end="", file=sys.stderr, flush=True)
