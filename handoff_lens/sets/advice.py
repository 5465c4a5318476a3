"""Which mode to ship, by a rule that is stated with the answer."""

from dataclasses import dataclass, replace
from typing import Literal

from ..analysis.best import NO_TRIALS, Candidate, Trials, choose, try_first
from ..analysis.verdict import KEEP
from ..text.words import counted, dollars, percent
from .totals import Cause, ModeTotal, Rate, Totals

TOLERANCE = 1.0
"""In percent of the conversations that were checked."""
# If the interval allows a failure rate above this, a clean result says little.
_TOO_WIDE = 0.1


@dataclass(frozen=True)
class Advice:
    """`lead` is the advice in a few words, and `rest` the reason.

    `best` has earned a recommendation. Those `to_try` cost less, and leave out what no check can
    show to be unneeded.
    """

    best: ModeTotal | None
    tone: Literal["good", "warn", "plain", "bad"]
    lead: str
    rest: str
    rule: str
    too_few: bool = False
    to_try: tuple[ModeTotal, ...] = ()

    @property
    def sentence(self) -> str:
        return f"{self.lead} {self.rest}"


def advise(totals: Totals, tolerance: float, runs: int, trials: Trials = NO_TRIALS) -> Advice:
    rule = (
        f"The rule: no leak, a lost fact or other failure in at most {tolerance:g}% of the "
        "conversations that were checked, and then the lowest cost as it is billed. To leave out "
        "more than secrets, a mode must keep stated needs or pass a trial on a real model. A "
        "change of recorded wiring must save 5% of its cost."
    )
    mine = [each for each in totals.modes if each.mode.is_open_to(totals.audit.plan.framework)]
    checked = [each for each in mine if each.lost.of or each.leaked.of]
    if not checked:
        why = "No fact is needed after a handoff, and nothing that is forbidden occurs."
        if any(each.depends for each in mine):
            why = "These modes depend on queries or summaries that the conversations do not have."
        return Advice(None, "plain", "Nothing was checked.", why, rule)
    candidates = {
        place: Candidate(each.mode, each.expense, each.lost.of > 0, each.left_out)
        for place, each in enumerate(checked)
        if _qualifies(each, tolerance)
    }
    choice = choose(candidates, trials)
    to_try = tuple(checked[place] for place in choice.to_try)
    if choice.best is not None:
        advice = _recommend(totals, checked[choice.best], runs, rule)
        cheaper = [try_first(t.mode.title, t.left_out, is_cheaper=True) for t in to_try[:1]]
        return replace(advice, rest=" ".join([advice.rest, *cheaper]), to_try=to_try)
    if to_try:
        first = to_try[0]
        is_cheaper = first.expense < totals.baseline.expense
        rest = (
            f"{try_first(first.mode.title, first.left_out, is_cheaper=is_cheaper)} {_today(totals)}"
        )
        return Advice(
            None, "warn", "No mode is shown to be safe.", rest.rstrip(), rule, to_try=to_try
        )
    rest = _today(totals) or "Fit a policy, or allow more lost facts."
    return Advice(None, "bad", "None of these modes is fit to ship.", rest, rule)


def _recommend(totals: Totals, best: ModeTotal, runs: int, rule: str) -> Advice:
    tested = best.lost if best.lost.of else best.leaked
    if (worst := Rate(0, tested.of).interval[1]) > _TOO_WIDE:
        doubt = (
            f"With {tested.of:,} checked, a clean result can hide failures in {percent(worst)} of "
            f"conversations. So far, {best.mode.title} is best."
        )
        return Advice(best, "plain", "Too few conversations to tell.", doubt, rule, too_few=True)
    today = _today(totals) if best is not totals.baseline else ""
    personal = _personal_data(totals, best)
    rest = " ".join(filter(None, [today, _result(totals, best, runs), personal]))
    if best.left_open:
        rest += (
            f" Not checked: {counted(best.left_open, 'conversation')} with a result that could not "
            "be read or a summary that drops an id."
        )
    if not best.lost.of or best.left_open:
        return Advice(best, "plain", _lead(best), rest, rule)
    return Advice(best, "warn" if personal else "good", _lead(best), rest, rule)


def cause_words(cause: Cause) -> str:
    """What goes wrong, in words that hold no conversation's text."""
    finding = cause.example
    return {
        "missing": f"{finding.agent} lacks {_value(finding.about)}",
        "leak": f"{finding.agent} sees {finding.about}",
        "personal-data": f"{finding.agent} sees {finding.about}",
        "forgot": f"{finding.agent} forgets {finding.about}",
        "invalid": f"{finding.agent} gets an invalid request",
    }.get(finding.kind, f"the run fails at {finding.agent}")


def _value(source: str) -> str:
    return f"a value from {source}" if source.startswith(("the user", "an answer")) else source


def _qualifies(total: ModeTotal, tolerance: float) -> bool:
    failures = Rate(total.lost.count + total.broken, total.lost.of or total.conversations)
    return not total.leaked.count and not total.depends and failures.share * 100 <= tolerance + 1e-9


def _lead(best: ModeTotal) -> str:
    if best.mode.is_recorded:
        return "Keep your wiring and add the policy." if best.mode.policy else f"{KEEP}."
    return f"Ship {best.mode.title}."


def _today(totals: Totals) -> str:
    """The commonest failure of the baseline."""
    base = totals.baseline.mode
    causes = [c for c in totals.causes if c.example.blocking and base.title in c.modes]
    if not causes:
        return ""
    cause = max(causes, key=lambda each: each.modes[base.title])
    when = "Today" if base.is_recorded else f"Under {base.title},"
    among = counted(totals.conversations, "conversation")
    return f"{when} {cause_words(cause)} in {cause.modes[base.title]:,} of {among}."


def _personal_data(totals: Totals, best: ModeTotal) -> str:
    """It blocks no mode, but no tick is green over it."""
    title = best.mode.title
    causes = [c for c in totals.causes if c.example.kind == "personal-data" and title in c.modes]
    if not causes:
        return ""
    cause = max(causes, key=lambda each: each.modes[title])
    among = counted(totals.conversations, "conversation")
    return f"But {cause_words(cause)} in {cause.modes[title]:,} of {among}, and no rule forbids it."


def _result(totals: Totals, best: ModeTotal, runs: int) -> str:
    leaks = "nothing leaks" if best.leaked.of else "leaks were not checked"
    lost = (
        f"{best.lost.count:,} of {best.lost.of:,} lose a fact"
        if best.lost.count
        else "no fact is lost"
    )
    parts = [leaks, lost if best.lost.of else "facts were not checked"]
    if best.mode.policy and best.left_out.is_harmless and not best.lost.count:
        parts[1] = "only secrets are removed" if best.left_out.losses else "nothing is removed"
    base, saved = totals.baseline, totals.saving(best, runs)
    if best is not base and saved:
        rounded = f"${abs(saved):,.0f}" if abs(saved) >= 10 else dollars(abs(saved))
        amount = f"about {rounded}{' (rough)' if totals.is_rough else ''} a month"
        against = "today" if base.mode.is_recorded else base.mode.title
        more = f"it costs {amount} more than {against}"
        less = f"you save {amount}" + ("" if base.mode.is_recorded else f" against {against}")
        parts.append(less if saved > 0 else more)
    words = f"{', '.join(parts[:-1])}, and {parts[-1]}."
    return f"With the policy {words}" if best.mode.policy else words[0].upper() + words[1:]
