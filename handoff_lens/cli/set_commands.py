"""The commands for many conversations, and for policies. Each returns its exit code."""

import json
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import replace

from ..analysis.column import Column
from ..comparison import compare, default_modes, verdict_framework
from ..core.errors import InputError
from ..importers import Imported
from ..importers.formats import call_log
from ..modes import DEFAULT_FRAMEWORK, FRAMEWORKS, RECORDED, Mode, pick_modes
from ..modes.mode import WITH_POLICY
from ..policy import Policy
from ..sets.advice import advise, cause_words
from ..sets.audit import audit_as_read, run_audit, sample_of, start, takes_minutes
from ..sets.check import Check
from ..sets.difference import difference_of, plan_for_older
from ..sets.examine import Plan
from ..sets.export import exported_files
from ..sets.files import Listed, conversations_in
from ..sets.fit import LIMIT, SAFE, Fit, fit_one, whole_modes
from ..sets.fit.whole_set import Fitter
from ..sets.split import Split
from ..sets.totals import Totals, totals_of
from ..sets.workers import MOST_JOBS, Workers, usual_jobs
from ..text.words import one_line
from ..views.audit_data import audit_csv, audit_json, audit_text
from ..views.check import check_json, check_junit, check_text
from ..views.policy_file import policy_yaml
from .commands import load_policy, picked_modes
from .console import Progress, say, tell
from .outputs import write_outputs

# Below this many conversations, starting workers takes longer than it saves.
_WORTH_WORKERS = 12
_INTERRUPTED = 130


def audit(options: Namespace) -> int:
    if not (options.runs >= 1 and 0 <= options.tolerance <= 100):
        raise InputError("--runs must be at least 1, and --tolerance from 0 to 100.")
    named, extra = picked_modes(options)
    conversations, plan, first = prepare_set(options)
    if not (first.recorded or plan.splits):
        first = _answered_one(conversations) or first
    usual = default_modes(first, plan.framework, with_policy=bool(plan.policy))
    modes = named or pick_modes([*usual, *extra], options.window, plan.policy, options.threshold)
    plan = replace(plan, framework=verdict_framework(modes, options.framework, plan.framework))
    plan = replace(plan, modes=tuple(modes))
    older, difference = None, None
    # First, so that an older log that cannot be read is refused before the long part.
    if options.against is not None:
        listed = list(conversations_in([options.against]))
        older, was_stopped = _audited(listed, plan_for_older(plan), options)
        if was_stopped:
            return _INTERRUPTED
    totals, was_stopped = _audited(conversations, plan, options)
    if older:
        difference = difference_of(older, totals)
    advice = advise(totals, options.tolerance, options.runs)
    texts = {}
    if options.csv:
        texts[options.csv.path] = audit_csv(totals, options.runs).decode()
    if options.output:
        # Only a report needs Plotly, which is slow to load.
        from ..views.audit import audit_report

        report = audit_report(
            totals, advice, options.runs, with_text=options.with_text, difference=difference
        )
        texts[options.output.path] = report
    write_outputs(texts)
    say(
        json.dumps(audit_json(totals, advice, options.runs, difference))
        if options.json
        else audit_text(totals, advice, options.runs, difference)
    )
    return _INTERRUPTED if was_stopped else 0


def _audited(conversations: list[Listed], plan: Plan, options: Namespace) -> tuple[Totals, bool]:
    """The totals of what was done, and whether Ctrl-C ended the work early."""
    places = sample_of(len(conversations), options.sample)
    workers = _workers(options, conversations, plan.modes)
    if takes_minutes(len(places), plan.modes, workers.jobs or 1) and not options.scheduler:
        tell(
            "note",
            "This will take minutes. --sample 100 is quicker, and Ctrl-C prints what is done.",
        )
    result, progress, was_stopped = start(conversations, plan, places), Progress(), False
    try:
        run_audit(
            result,
            conversations,
            places,
            workers,
            lambda audit: progress("Auditing", audit.done, audit.planned),
        )
    except KeyboardInterrupt:
        was_stopped = True
    progress.end()
    totals = totals_of(result)
    if totals.unreadable and not totals.conversations:
        raise InputError("{}: {}".format(*totals.unreadable[0]))
    return totals, was_stopped


def check(options: Namespace) -> int:
    if options.modes is None and not [*options.app_custom, *options.custom]:
        raise InputError("check needs --mode ID or --custom MODULE:FUNCTION.")
    if options.max_tokens is not None and options.max_tokens < 1:
        raise InputError(f"--max-tokens must be at least 1, not {options.max_tokens}.")
    named, extra = picked_modes(options)
    modes = tuple(named or extra)
    plan = replace(_plan(options), modes=modes, details=True, max_tokens=options.max_tokens)
    # What a user's filter prints must not end up in the JSON.
    with redirect_stdout(sys.stderr):
        audited = audit_as_read(conversations_in(options.files, options.index), plan)
    result = Check(totals_of(audited), options.strict)
    for note in dict.fromkeys(note for _, details in result.details for note in details.notes):
        tell("note", note)
    for name, why in result.totals.unreadable:
        tell("handoff-lens", f"{name}: {why}")
    if options.junit:
        write_outputs({options.junit.path: check_junit(result)})
    if options.json or result.results:
        say(json.dumps(check_json(result)) if options.json else check_text(result))
    return result.exit_code


def fit(options: Namespace) -> int:
    options.modes = [options.mode.removesuffix(WITH_POLICY)] if options.mode else None
    named, extra = picked_modes(options)
    if named and len(named) > 1:
        raise InputError("fit takes one mode.")
    conversations, plan, first = prepare_set(options)
    base = (named or extra or [_usual_base(first, plan, alone=len(conversations) == 1)])[0]
    progress = Progress()
    fitter = Fitter(conversations, plan, _workers(options, conversations, [base]), progress)
    fitter.read(sample_of(len(conversations), options.sample))
    result = fitter.fit(base, trim=options.trim)
    progress.end()
    totals = result.confirmed
    if not totals.conversations:
        raise InputError("{}: {}".format(*totals.unreadable[0]))
    summary = [*result.lines(), _promise(result.fit, trim=options.trim)]
    text = policy_yaml(result.fit.policy, result.fit, summary)
    write_outputs({options.output.path: text})
    title = totals.modes[1].mode.title
    left = [c for c in totals.causes if c.example.blocking and title in c.modes]
    lines = [
        *result.fit.lines(),
        *(f"Still failing in {c.modes[title]:,}: {cause_words(c)}." for c in left),
        *(f"unreadable: {name}: {why}" for name, why in totals.unreadable),
        *summary,
        f"Wrote {options.output.name}.",
    ]
    say("\n".join(map(one_line, lines)))
    return 1 if result.fails else 0


def _promise(fit: Fit, *, trim: bool) -> str:
    if not trim:
        return SAFE
    return LIMIT if fit.tool_reasons else "No long text or list is unused, so nothing is trimmed."


def export(options: Namespace) -> int:
    policy, folder = Policy.load(options.policy), options.output.path
    write_outputs({folder / name: text for name, text in exported_files(policy).items()})
    package = folder.resolve().name
    loading = f"from {package if package.isidentifier() else 'agent_policy'} import policy"
    say(one_line(f"Wrote {folder}. Copy it into your app."))
    if not package.isidentifier():
        say("Python cannot import a folder of that name, so call the copy agent_policy.")
    for framework in FRAMEWORKS.values():
        say(f"\n# {framework.name}\n{framework.policy_code(loading)}")
    return 0


def _plan(options: Namespace) -> Plan:
    if options.model is not None and not options.model.strip():
        raise InputError("the model's name is empty.")
    return Plan(policy=load_policy(options), model=options.model, api=options.api)


def prepare_set(options: Namespace) -> tuple[list[Listed], Plan, Imported]:
    """The conversations, what to do with them, and the first, from which defaults are taken."""
    if options.sample is not None and options.sample < 1:
        raise InputError(f"--sample must be at least 1, not {options.sample}.")
    plan = replace(_plan(options), splits=tuple(map(Split.parse, options.split)))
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
    bases = whole_modes(plan.framework or DEFAULT_FRAMEWORK)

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
