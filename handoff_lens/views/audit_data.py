"""An audit as JSON, as CSV and as terminal text. None of them holds a conversation's text."""

from ..core.dialects import Json
from ..sets.advice import Advice, cause_words
from ..sets.difference import Difference
from ..sets.money_flow import parts_of_the_bill
from ..sets.totals import ModeTotal, Rate, Totals
from ..sets.trial.results import Result
from ..text.words import change, counted, listed, one_line, percent, shortlist
from .audit_difference import difference_json, difference_lines
from .csv_text import to_csv
from .money import money
from .terminal import table
from .trial import trial_json

_MOST_LINES = 10


def audit_json(
    totals: Totals,
    advice: Advice,
    runs: int,
    difference: Difference | None = None,
    trial: Result | None = None,
) -> Json:
    return {
        "conversations": totals.conversations,
        "unreadable": len(totals.unreadable),
        "best": advice.best.mode.id if advice.best else None,
        "try_first": [each.mode.id for each in advice.to_try],
        "reason": advice.sentence,
        "rule": advice.rule,
        "too_few": advice.too_few,
        "partial": totals.is_partial,
        "with_delegation": totals.delegating,
        "baseline": totals.baseline.mode.id,
        "runs_a_month": runs,
        "cost_is_rough": totals.is_rough,
        "modes": [
            {
                **_figures(totals, each, runs),
                "input_tokens_by_agent": dict(each.input_tokens_by_agent),
                "cost_by_source": each.cost_by_source,
                "hints": {p.source: p.hint for p in parts_of_the_bill(each, runs) if p.hint},
                "tool_calls": dict(sorted(each.tool_calls.items())),
            }
            for each in totals.modes
        ],
        "causes": [
            {
                "kind": cause.example.kind,
                "agent": cause.example.agent,
                "about": cause.example.about,
                "conversations": len(cause.places),
                "modes": cause.modes,
                "example": {
                    "conversation": totals.audit.names[cause.place],
                    "mode": cause.mode.id,
                    "request": cause.example.request,
                },
            }
            for cause in totals.causes
        ],
        "unreadable_conversations": [{"conversation": n, "error": e} for n, e in totals.unreadable],
        "warnings": totals.warnings,
        "against": difference_json(difference) if difference else None,
        "trial": trial_json(trial) if trial else None,
    }


def audit_csv(totals: Totals, runs: int) -> bytes:
    rows = [
        _figures(totals, each, runs) | {"cost_is_rough": totals.is_rough} for each in totals.modes
    ]
    return to_csv([rows[0], *(row.values() for row in rows)])


def audit_text(
    totals: Totals, advice: Advice, runs: int, difference: Difference | None = None
) -> str:
    head = ["mode", "pass", "fail", "not checked", "leaks", "loses a value", "leaves out"]
    rows = [
        [*head, "mean tokens", "p95", "billed a month", other_cost_title(totals).lower(), "change"],
        *(_row(totals, t, runs) for t in totals.modes),
    ]
    causes = [
        f"{len(cause.places):,}  {cause.example.kind}: {cause_words(cause)} "
        f"({shortlist(cause.modes)}), as in {totals.audit.names[cause.place]}"
        for cause in totals.causes[:_MOST_LINES]
    ]
    sections = [
        [scope_line(totals), *subject_lines(totals)],
        table(rows),
        [reading_line(totals, runs)],
        difference_lines(difference, runs) if difference else [],
        _money_lines(totals, runs),
        ["What goes wrong, most often first:", *causes] if causes else [],
        [f"unreadable: {name}: {why}" for name, why in totals.unreadable],
        [f"warning: {line}" for line in totals.warnings],
        [advice.sentence, advice.rule, f"best: {advice.best.mode.id if advice.best else 'none'}"],
    ]
    return "\n\n".join("\n".join(map(one_line, lines)) for lines in sections if lines)


def scope_line(totals: Totals) -> str:
    count = counted(totals.conversations, "conversation")
    line = (
        f"{count} of {len(totals.audit.names):,}, a random sample" if totals.is_partial else count
    )
    return (
        f"{line}, and {len(totals.unreadable):,} that could not be read."
        if totals.unreadable
        else f"{line}."
    )


def subject_lines(totals: Totals) -> list[str]:
    """Which set, split and policy the figures are about."""
    plan = totals.audit.plan
    splits = "; ".join(f"{each.agent} takes {listed(each.tools)}" for each in plan.splits)
    agents = ["every agent" if n == "*" else n for n in (plan.policy.agents if plan.policy else ())]
    return [
        f"Set: {shortlist(sorted(totals.audit.files) or ['unnamed'])}.",
        f"Split: {splits or 'none'}.",
        f"Policy: rules for {shortlist(agents, 6)}." if agents else "Policy: none.",
        *([f"Model: {plan.model}, for every agent."] if plan.model else []),
    ]


def reading_line(totals: Totals, runs: int) -> str:
    """What the table's figures are measured against."""
    line = (
        f"A month is {counted(runs, 'conversation')}. Rates are shares of the conversations that "
        f"were checked. Brackets are 95% intervals. Changes in "
        f"{'tokens' if totals.baseline.cost is None else 'cost'} are against "
        f"{totals.baseline.mode.title}"
    )
    if any(_has_bills(each) for each in totals.modes):
        return f"{line}, and compare our own estimates, never one with a bill."
    return f"{line}."


def money_title(totals: Totals) -> str:
    mode = totals.baseline.mode
    return f"Where the money goes {'today' if mode.is_recorded else f'under {mode.title}'}"


def other_cost_title(totals: Totals) -> str:
    return "With caching" if _is_billed_without_caching(totals) else "Without caching"


def rate_words(rate: Rate) -> tuple[str, str]:
    """A rate, and its interval."""
    if not rate.of:
        return "not checked", ""
    low, high = (percent(edge).removesuffix("%") for edge in rate.interval)
    return percent(rate.share), f"({low} to {high})" if rate.count else f"(under {high})"


def against(totals: Totals, total: ModeTotal) -> str:
    return "" if total is totals.baseline else change(total.expense, totals.baseline.expense)


def monthly_costs(totals: Totals, total: ModeTotal, runs: int) -> list[str]:
    """The billed figure and the other one. Beside a log's real bills, an estimate says so."""
    costs = total.monthly(runs), total.monthly(runs, caching=_is_billed_without_caching(totals))
    about = "about " if _has_bills(totals.baseline) and not _has_bills(total) else ""
    return ["no price" if cost is None else about + money(totals, cost) for cost in costs]


def _has_bills(total: ModeTotal) -> bool:
    return bool(total.set_cost and total.set_cost.has_bills)


def _is_billed_without_caching(totals: Totals) -> bool:
    """As on Claude, when the app does not ask for the cache."""
    return any(each.billed != each.cost_with_caching for each in totals.modes)


def _money_lines(totals: Totals, runs: int) -> list[str]:
    rows = [
        [part.title, percent(part.share), money(totals, part.monthly), part.hint]
        for part in parts_of_the_bill(totals.baseline, runs)
    ]
    return [f"{money_title(totals)}, a month:", *table(rows, left=(0, 3))] if rows else []


def _row(totals: Totals, total: ModeTotal, runs: int) -> list[str]:
    lost, leaked = (" ".join(rate_words(rate)).strip() for rate in (total.lost, total.leaked))
    return [
        total.mode.id,
        *(f"{total.states[state]:,}" for state in ("passed", "failed", "unchecked")),
        leaked,
        f"depends on the {total.depends_on}" if total.depends and not total.lost.count else lost,
        total.left_out.words,
        f"{total.mean_tokens:,}",
        f"{total.p95_tokens:,}",
        *monthly_costs(totals, total, runs),
        against(totals, total),
    ]


def _figures(totals: Totals, total: ModeTotal, runs: int) -> Json:
    base = totals.baseline.expense
    return {
        "mode": total.mode.id,
        **{state: total.states[state] for state in ("passed", "failed", "unchecked")},
        "with_missing": total.lost.count,
        "with_leak": total.leaked.count,
        "with_other_failure": total.broken,
        "depends_on_query": total.depends if total.depends_on == "query" else 0,
        "depends_on_summary": total.depends if total.depends_on == "summary" else 0,
        **_rate("missing", total.lost),
        **_rate("leak", total.leaked),
        "input_tokens": total.input_tokens,
        "output_tokens": total.output_tokens,
        "mean_input_tokens": total.mean_tokens,
        "p95_input_tokens": total.p95_tokens,
        "cost": total.cost,
        "cost_with_caching": total.cost_with_caching,
        "monthly_cost": _rounded(total.monthly(runs, caching=False), 2),
        "monthly_cost_with_caching": _rounded(total.monthly(runs, caching=True), 2),
        "against_baseline": round(total.expense / base - 1, 4) if base else None,
        "billed": total.billed,
        "monthly_billed": _rounded(total.monthly(runs), 2),
        "leaves_out": total.left_out.words,
    }


def _rate(name: str, rate: Rate) -> Json:
    figures = zip(("rate", "rate_low", "rate_high"), (rate.share, *rate.interval), strict=True)
    shares = {f"{name}_{key}": round(value, 4) if rate.of else None for key, value in figures}
    return {f"{name}_checked": rate.of, **shares}


def _rounded(value: float | None, places: int) -> float | None:
    return None if value is None else round(value, places)
