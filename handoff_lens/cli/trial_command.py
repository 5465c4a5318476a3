"""The command that asks a real model, and so spends the user's money."""

import json
import math
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, replace

from ..analysis.prices import price_of
from ..comparison import MONTHLY_RUNS, verdict_framework
from ..core.dialects import Json
from ..core.errors import InputError
from ..live.budget import Budget
from ..live.call import LiveCall
from ..live.endpoint import endpoints_from
from ..live.sender import Sender
from ..live.store import AnswerStore
from ..modes import Mode
from ..sets.advice import TOLERANCE
from ..sets.audit import run_audit, sample_of, start, takes_minutes
from ..sets.examine import Plan
from ..sets.files import Listed
from ..sets.totals import Totals, totals_of
from ..sets.trial.mending import Mended, Mender, NotMendedError
from ..sets.trial.pairs import find_pairs
from ..sets.trial.questions import AskedModels, Quote, Trial, prepare
from ..sets.trial.results import Answers, ModeResult, Result, advise_after, answers_of, result_of
from ..sets.workers import Workers, usual_jobs
from ..text.words import counted, dollars, listed, one_line
from ..views.policy_file import policy_yaml
from ..views.trial import (
    calls_and_cost,
    mended_lines,
    mode_json,
    quote_lines,
    quote_warnings,
    trial_json,
    trial_sections,
)
from .commands import picked_modes
from .console import Progress, say, tell
from .outputs import write_outputs
from .set_commands import prepare_set

# Only these details are our own words. A server's may quote the request.
_OWN_FAULTS = ("No connection", "Timed out", "Not sent", "Over budget")


@dataclass
class _Asker:
    """Sends every call of one command, under one budget, and counts those that went out."""

    sender: Sender
    sent: int = 0

    def __call__(self, calls: Sequence[LiveCall]) -> Answers:
        progress = Progress()
        try:
            batch = self.sender.send(calls, lambda b: progress("Asking", b.ended, b.total or 1))
        finally:
            progress.end()
        self.sent += batch.sent
        answers = answers_of(batch)
        for fault, detail in {each.fault: each.detail for each in answers.values()}.items():
            if fault in _OWN_FAULTS:
                tell("note", f"{fault}: {detail}")
        return answers


def trial(options: Namespace) -> int:
    modes, target = _modes(options), _target(options)
    conversations, plan, _ = prepare_set(options)
    plan = replace(plan, modes=modes, framework=verdict_framework(modes, None, plan.framework))
    limit = math.inf if options.max_cost is None else options.max_cost
    ask = _Asker(target.patient(Sender(AnswerStore(), Budget(limit))))
    # What a user's filter prints must not end up in the JSON.
    with redirect_stdout(sys.stderr):
        prepared = _prepared(conversations, plan, target, options.sample)
        ask.sender.budget.check(prepared.calls)
        quote = prepared.quote(ask.sender, price_of)
        if prepared.calls:
            _agree(_terms(quote, options), options, is_free=not quote.calls)
        result = result_of(prepared, ask(prepared.calls))
        advice = advise_after(result, _totals(conversations, plan), TOLERANCE, MONTHLY_RUNS)
        mended, lines = None, list[str]()
        if options.output:
            mended, lines = _write_policy(prepared, result, conversations, ask, options)
    cost = None if quote.cost is None else round(ask.sender.budget.spent, 6)
    best = advice.best.mode.id if advice.best else None
    if options.json:
        closing = {"best": best, "reason": advice.sentence, "mended": _mended_json(mended)}
        say(json.dumps({"calls": ask.sent, "cost": cost, **trial_json(result), **closing}))
        for line in lines:
            tell("note", line)
    else:
        paid = "" if cost is None else f", for {dollars(cost)}"
        spent = f"Sent {counted(ask.sent, 'call')}{paid}."
        advised = [advice.sentence, f"best: {best or 'none'}"]
        sections = [*trial_sections(result), advised, lines, [spent]]
        say("\n\n".join("\n".join(map(one_line, each)) for each in sections if each))
    if result.ids("failed"):
        return 1
    return 2 if any(each.could_not_ask for each in result.others) else 0


def _modes(options: Namespace) -> tuple[Mode, ...]:
    if options.max_cost is not None and not 0 <= options.max_cost < math.inf:
        raise InputError("--max-cost must be a number of dollars, zero or more.")
    modes = picked_modes(options)[0] or []
    if len(modes) < 2:
        raise InputError("a trial needs two modes or more, as in as-recorded,as-recorded+policy.")
    if options.output and sum(bool(mode.policy) for mode in modes[1:]) != 1:
        raise InputError("-o mends a policy, so exactly one mode after the first must apply it.")
    return tuple(modes)


def _target(options: Namespace) -> AskedModels:
    endpoints = endpoints_from(os.environ)
    if not endpoints:
        raise InputError(
            "no model is set up. Set OPENAI_API_KEY, OPENAI_BASE_URL or ANTHROPIC_API_KEY."
        )
    if options.model:
        return AskedModels(endpoints, dict.fromkeys(endpoints, options.model))
    return AskedModels(endpoints, {"openai": os.environ.get("OPENAI_MODEL", "").strip()})


def _prepared(conversations: list[Listed], plan: Plan, target: AskedModels, size: int) -> Trial:
    progress = Progress()
    found = find_pairs(conversations, plan, size, progress)
    progress.end()
    for name, why in found.unreadable:
        tell("unreadable", f"{name}: {why}")
    return prepare(found, plan, target, size)


def _totals(conversations: list[Listed], plan: Plan) -> Totals:
    """An audit of the whole set, since the tick also takes the checks that need no model."""
    places, progress = sample_of(len(conversations)), Progress()
    workers = Workers(usual_jobs() if takes_minutes(len(places), plan.modes, 1) else None)
    audit = start(conversations, plan, places)
    run_audit(
        audit, conversations, places, workers, lambda a: progress("Auditing", a.done, a.planned)
    )
    progress.end()
    return totals_of(audit)


def _terms(quote: Quote, options: Namespace) -> list[str]:
    lines = [*quote_lines(quote), *quote_warnings(quote)]
    if options.output:
        lines.append("If the policy fails, mending it takes more calls, which are stated first.")
    if options.max_cost is not None:
        lines.append(f"It stops before the cost could pass {dollars(options.max_cost)}.")
    return lines


def _agree(terms: list[str], options: Namespace, *, is_free: bool = False) -> None:
    """State the terms, and raise InputError unless the user accepts them."""
    tell("trial", "\n".join(map(one_line, terms)))
    if options.yes or is_free:
        return
    if not sys.stdin.isatty():
        raise InputError("these calls were not sent. Pass --yes to send them.")
    tell("trial", "Type yes to send them.")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise InputError("these calls were not sent.")


def _write_policy(
    prepared: Trial, result: Result, conversations: list[Listed], ask: _Asker, options: Namespace
) -> tuple[Mended | None, list[str]]:
    """Write a policy only if it has passed. Gives it, and the lines that say what was done."""
    tried = next(each for each in result.others if each.mode.policy)
    assert tried.mode.policy is not None
    name, mended, policy = options.output.name, None, tried.mode.policy
    if tried.state == "unchecked":
        return None, [f"The policy was not checked, so {name} was not written."]
    lines = ["The policy passed, and needs no mending."]
    if tried.state == "failed":
        try:
            mended = _mend(prepared, tried, ask, options)
            _refuse_new_leaks(conversations, prepared.plan, tried.mode, mended)
        except (NotMendedError, InputError) as error:
            return None, [f"Not mended: {error}", f"{name} was not written."]
        policy, lines = mended.policy, mended_lines(mended)
    heading = [*lines, f"The trial was on {listed(result.models)}."]
    write_outputs({options.output.path: policy_yaml(policy, heading=heading)})
    return mended, [*lines, f"Wrote {name}."]


def _mend(prepared: Trial, failed: ModeResult, ask: _Asker, options: Namespace) -> Mended:
    mender, whole = Mender(prepared, failed, ask), prepared.quote(Sender(), price_of)
    calls = mender.calls_for_a_field
    cost = whole.cost and whole.cost / whole.calls * calls
    each = calls_and_cost(replace(whole, calls=calls, cost=cost))
    _agree(
        [f"The policy fails. Mending takes roughly {each}, for each field that matters."], options
    )
    return mender.mend()


def _refuse_new_leaks(conversations: list[Listed], plan: Plan, mode: Mode, mended: Mended) -> None:
    """The search saw only its sample, and a secret may stand elsewhere in the set."""
    before, after = (
        _totals(conversations, replace(plan, modes=(each,))).modes[0].leaked.count
        for each in (mode, mended.result.mode)
    )
    if after > before:
        raise NotMendedError("What matters holds something forbidden. Add it to must_not_see.")


def _mended_json(mended: Mended | None) -> Json | None:
    if mended is None:
        return None
    return {"put_back": [each.words for each in mended.back], **mode_json(mended.result)}
