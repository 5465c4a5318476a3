"""An audit as HTML, for the page and for the report."""

from ..analysis.spending import CONVERSATION, DEFINITIONS, INSTRUCTIONS, OUTPUT
from ..modes import Mode
from ..sets.advice import Advice, cause_words
from ..sets.difference import Difference
from ..sets.money_flow import parts_of_the_bill, small_results_joined
from ..sets.totals import Cause, ModeTotal, Rate, Totals
from ..sets.trial.results import Result
from ..text.words import counted, percent, shortlist
from .audit_data import (
    against,
    money_title,
    monthly_costs,
    other_cost_title,
    rate_words,
    reading_line,
    scope_line,
    subject_lines,
)
from .audit_difference import difference_html
from .audit_trial import COLUMN, change_line, trial_cell, verdicts
from .chips import chip, kind_chip
from .findings import caution, headline
from .headers import mode_name
from .markup import Html, div, join, span, table, tag
from .money import money
from .policy_file import policy_yaml, without_texts
from .report import page, section

_MOST_UNREADABLE = 200
_MOST_WARNINGS = 12
# Each source of cost borrows the colour that its tokens have on the other pages.
_COLORS = {
    INSTRUCTIONS: "instructions",
    DEFINITIONS: "schemas",
    CONVERSATION: "user",
    OUTPUT: "answers",
}


def advice_line(totals: Totals, advice: Advice) -> Html:
    return join(
        headline(advice.tone, advice.sentence, advice.lead),
        map(caution, totals.warnings[:_MOST_WARNINGS]),
    )


def totals_table(
    totals: Totals,
    advice: Advice,
    runs: int,
    trial: Result | None = None,
    to_try: Mode | None = None,
) -> Html:
    """The page's button for a trial goes in the row of `to_try`."""
    checks = ["Mode", "Leaks", "Loses a value", "Leaves out", COLUMN]
    costs = ["Billed a month", other_cost_title(totals)]
    if totals.baseline.billed is None:
        costs = ["Tokens, mean"]
    head = [*checks, *costs, f"Against {_baseline_word(totals)}"]
    first = [advice.best, *advice.to_try, totals.baseline]
    ranked = sorted(totals.modes, key=lambda each: [*first, each].index(each))
    cells = [trial_cell(trial, each.mode, has_button=each.mode == to_try) for each in ranked]
    rows = [_row(totals, t, advice, runs, cell) for t, cell in zip(ranked, cells, strict=True)]
    classes = "hl-totals hl-first-is-best" if advice.tone == "good" else "hl-totals"
    return div(classes, table(head, rows, numeric=range(len(checks), len(head))))


def money_table(totals: Totals, runs: int) -> Html:
    """The baseline's bill by source."""
    parts = small_results_joined(parts_of_the_bill(totals.baseline, runs))
    largest = max((part.share for part in parts), default=1)
    rows = [
        div(
            f"hl-money-row hl-{_COLORS.get(part.source, 'tools')}",
            div("", part.title),
            div("hl-money-bar", style=f"width:{part.share / largest:.1%}"),
            div("hl-number", percent(part.share)),
            div("hl-number", money(totals, part.monthly)),
            div("hl-sub", part.hint),
        )
        for part in parts
    ]
    return join(
        tag("h3", "", money_title(totals)),
        div("hl-money", rows) if rows else div("hl-sub", "This needs a price for each model."),
    )


def cause_line(cause: Cause, *, with_text: bool = False) -> Html:
    return div(
        "hl-cause",
        div("", kind_chip(cause.example)),
        div(
            "",
            cause_words(cause),
            div("hl-sub", shortlist(cause.modes)),
            div("hl-sub", cause.example.detail) if with_text else "",
        ),
        tag("b", "", f"{len(cause.places):,}", title=counted(len(cause.places), "conversation")),
    )


def unreadable_list(totals: Totals, *, with_text: bool = True) -> Html:
    """A reason may quote the file."""
    shown = totals.unreadable[:_MOST_UNREADABLE]
    items = [tag("li", "", f"{name}: {why}" if with_text else name) for name, why in shown]
    if len(totals.unreadable) > len(shown):
        items.append(tag("li", "", "The JSON lists the rest."))
    return tag("ul", "hl-notes", items)


def basis(totals: Totals, advice: Advice, runs: int) -> Html:
    return div(
        "hl-sub hl-basis", f"{scope_line(totals)} {reading_line(totals, runs)} {advice.rule}"
    )


def audit_report(
    totals: Totals,
    advice: Advice,
    runs: int,
    *,
    with_text: bool = False,
    difference: Difference | None = None,
    trial: Result | None = None,
) -> str:
    """One file that opens offline. Only `with_text` does it quote any conversation."""
    causes = [cause_line(cause, with_text=with_text) for cause in totals.causes]
    causes = [*map(change_line, trial.changes if trial else ()), *causes]
    wrong = causes or div("hl-sub", "No check found anything.")
    unreadable = unreadable_list(totals, with_text=with_text)
    return page(
        "Which should you ship?",
        div("hl-sub", "Handoff Lens report, across conversations"),
        tag("h1", "", "Which should you ship?"),
        div("hl-faint", " ".join(subject_lines(totals))),
        advice_line(totals, advice),
        totals_table(totals, advice, runs, trial),
        verdicts(trial),
        basis(totals, advice, runs),
        difference_html(difference, runs, folded=False) if difference else "",
        div(
            "hl-beside",
            div("hl-unbroken", money_table(totals, runs)),
            div("", tag("h3", "", "What goes wrong, most often first"), wrong),
        ),
        join(tag("h3", "", "Could not be read"), unreadable) if totals.unreadable else "",
        _policy(totals, with_text=with_text),
    )


def _policy(totals: Totals, *, with_text: bool) -> Html:
    policy = totals.audit.plan.policy
    if policy is None:
        return Html()
    shown = policy if with_text else without_texts(policy)
    return section("The policy", div("hl-text hl-code", policy_yaml(shown)))


def _baseline_word(totals: Totals) -> str:
    return "today" if totals.baseline.mode.is_recorded else "baseline"


def _row(totals: Totals, total: ModeTotal, advice: Advice, runs: int, tried: Html) -> list[str]:
    billed, other = monthly_costs(totals, total, runs)
    costs = [billed, span("hl-faint", other)]
    depends = total.depends and not total.lost.count
    return [
        div("hl-chips", mode_name(total.mode), _labels(totals, total, advice)),
        _rate(total.leaked),
        span("hl-faint", f"depends on the {total.depends_on}") if depends else _rate(total.lost),
        total.left_out.words,
        tried,
        *([f"{total.mean_tokens:,}"] if totals.baseline.billed is None else costs),
        against(totals, total),
    ]


def _labels(totals: Totals, total: ModeTotal, advice: Advice) -> list[Html]:
    labels = []
    if total is advice.best and advice.tone != "plain":
        labels.append(chip("needed", "recommended"))
    if total in advice.to_try:
        labels.append(chip("warn", "try it first"))
    if total is totals.baseline:
        labels.append(span("hl-faint", _baseline_word(totals)))
    if total.broken:
        why = "Conversations that fail in another way, such as an invalid request"
        labels.append(chip("bad", counted(total.broken, "other failure"), why))
    return labels


def _rate(rate: Rate) -> Html:
    share, interval = rate_words(rate)
    shown = chip("bad", share) if rate.count else span("" if rate.of else "hl-faint", share)
    return span("", shown, " ", span("hl-sub", interval), title=f"{rate.count:,} of {rate.of:,}")
