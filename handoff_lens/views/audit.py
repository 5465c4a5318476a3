"""An audit as HTML and a figure, for the page and for the report."""

import plotly.graph_objects as go

from ..sets.advice import Advice, cause_words
from ..sets.totals import Cause, ModeTotal, Rate, Totals
from ..text.words import counted, shortlist
from .audit_data import (
    against,
    measure,
    monthly_costs,
    rate_words,
    reading_line,
    scope_line,
    subject_lines,
)
from .charts import figure, literal, money_axis, token_axis
from .chips import chip, kind_chip
from .findings import caution, headline
from .headers import mode_name
from .markup import Html, div, join, span, table, tag
from .money import money
from .policy_file import policy_yaml, without_texts
from .report import drawn, page, section

_STATE_COLORS = {"passed": "#179c77", "failed": "#cf4d4a", "unchecked": "#b4bcc9"}
_MOST_UNREADABLE = 200
_MOST_WARNINGS = 12
# About half the width of a label, as a share of the chart.
_NEAR = 0.15


def advice_line(totals: Totals, advice: Advice) -> Html:
    return join(
        headline(advice.tone, advice.sentence, advice.lead),
        map(caution, totals.warnings[:_MOST_WARNINGS]),
    )


def totals_table(totals: Totals, advice: Advice, runs: int) -> Html:
    base = "today" if totals.baseline.mode.is_recorded else "baseline"
    head = ["Mode", "Pass · fail · not checked", "Lose a fact", "Leak", "Tokens, mean", "p95"]
    head += ["A month", "with caching", f"{measure(totals).capitalize()} vs {base}"]
    ranked = sorted(totals.modes, key=lambda each: each is not advice.best)
    rows = [_row(totals, each, advice, runs) for each in ranked]
    classes = "hl-totals hl-first-is-best" if advice.tone == "good" else "hl-totals"
    return div(classes, table(head, rows, numeric=range(2, len(head))))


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


def cost_against_failures(totals: Totals, advice: Advice, runs: int) -> go.Figure:
    priced = all(each.cost is not None for each in totals.modes)
    spots = {
        each.mode.id: (
            (each.monthly(runs) if priced else each.mean_tokens) or 0,
            each.states["failed"] / each.conversations,
        )
        for each in totals.modes
        if _is_charted(each)
    }
    labels = _labels(spots, {each.mode.id: literal(each.mode.title) for each in totals.modes})
    points = [
        go.Scatter(
            x=[spots[each.mode.id][0]],
            y=[spots[each.mode.id][1]],
            text=[labels.get(each.mode.id, "")],
            customdata=[f"{literal(each.mode.title)}<br>{_amount(totals, each, runs)}"],
            mode="markers+text",
            textposition="top center",
            cliponaxis=False,
            marker={
                "color": _STATE_COLORS["passed"] if _is_green(each, advice) else each.mode.color,
                "size": 16,
            },
            hovertemplate="%{customdata}, and %{y:.1%} of conversations fail<extra></extra>",
        )
        for each in totals.modes
        if each.mode.id in spots
    ]
    places = [point.x[0] for point in points] or [0]
    room = 0.2 * (max(places) - min(places)) or 0.1 * max(places) or 1
    low, high = max(min(places) - room, 0), max(places) + room
    xaxis = money_axis(low, high) if priced else token_axis()
    title = "cost a month" if priced else "mean tokens"
    return figure(
        points,
        height=330,
        showlegend=False,
        xaxis={**xaxis, "range": [low, high], "title": {"text": title}},
        yaxis={
            "title": {"text": "conversations that fail"},
            "tickformat": ".2~%",
            "rangemode": "tozero",
        },
    )


def left_off_the_chart(totals: Totals) -> str:
    titles = [each.mode.title for each in totals.modes if not _is_charted(each)]
    return f"Not checked in full, and so not shown: {shortlist(titles)}." if titles else ""


def basis(totals: Totals, advice: Advice, runs: int) -> Html:
    return div(
        "hl-sub hl-basis", f"{scope_line(totals)} {reading_line(totals, runs)} {advice.rule}"
    )


def audit_report(totals: Totals, advice: Advice, runs: int, *, with_text: bool = False) -> str:
    """One file that opens offline. Only `with_text` does it quote any conversation."""
    causes = [cause_line(cause, with_text=with_text) for cause in totals.causes]
    unreadable = unreadable_list(totals, with_text=with_text)
    return page(
        "Which should you ship?",
        div("hl-sub", "Handoff Lens report, across conversations"),
        tag("h1", "", "Which should you ship?"),
        div("hl-faint", " ".join(subject_lines(totals))),
        advice_line(totals, advice),
        totals_table(totals, advice, runs),
        basis(totals, advice, runs),
        section(
            "Cost against failures",
            div("hl-sub", left_off_the_chart(totals)),
            drawn(cost_against_failures(totals, advice, runs), "chart"),
        ),
        join(tag("h3", "", "What goes wrong, most often first"), causes) if causes else "",
        join(tag("h3", "", "Could not be read"), unreadable) if totals.unreadable else "",
        _policy(totals, with_text=with_text),
    )


def _policy(totals: Totals, *, with_text: bool) -> Html:
    policy = totals.audit.plan.policy
    if policy is None:
        return Html()
    shown = policy if with_text else without_texts(policy)
    return section("The policy", div("hl-text hl-code", policy_yaml(shown)))


def _amount(totals: Totals, total: ModeTotal, runs: int) -> str:
    cost = total.monthly(runs)
    return f"{total.mean_tokens:,} tokens" if cost is None else f"{money(totals, cost)} a month"


def _row(totals: Totals, total: ModeTotal, advice: Advice, runs: int) -> list[str]:
    labels = (
        [chip("needed", "recommended")] if total is advice.best and advice.tone != "plain" else []
    )
    if total is totals.baseline:
        labels.append(chip("plain", "today" if total.mode.is_recorded else "baseline"))
    depends = total.depends and not total.lost.count
    return [
        div("hl-chips", mode_name(total.mode), labels),
        _states(total),
        span("hl-faint", "depends on the query") if depends else _rate(total.lost),
        _rate(total.leaked),
        f"{total.mean_tokens:,}",
        f"{total.p95_tokens:,}",
        *monthly_costs(totals, total, runs),
        against(totals, total),
    ]


def _states(total: ModeTotal) -> Html:
    counts = {state: total.states[state] for state in ("passed", "failed", "unchecked")}
    whole = total.conversations or 1
    bars = (
        span("", style=f"width:{n / whole:.1%};background:{_STATE_COLORS[s]}")
        for s, n in counts.items()
    )
    return div("hl-states", div("hl-bar", bars), " · ".join(f"{n:,}" for n in counts.values()))


def _rate(rate: Rate) -> Html:
    share, interval = rate_words(rate)
    style = "hl-faint" if not rate.of else "hl-failing" if rate.count else ""
    return span(
        "",
        span(style, share),
        " ",
        span("hl-sub", interval),
        title=f"{rate.count:,} of {rate.of:,}",
    )


def _is_charted(total: ModeTotal) -> bool:
    """A mode that was not checked in full would stand at zero failures, which it has not earned."""
    return not total.depends and total.states["failed"] + total.states["passed"] > 0


def _is_green(total: ModeTotal, advice: Advice) -> bool:
    return total is advice.best and advice.tone == "good"


def _labels(spots: dict[str, tuple[float, float]], titles: dict[str, str]) -> dict[str, str]:
    """Points that stand close together share one label, with a line for each."""
    xs, ys = [x for x, _ in spots.values()] or [0], [y for _, y in spots.values()] or [0]
    near_x, near_y = _NEAR * (max(xs) - min(xs)), _NEAR / 3 * max(ys)
    groups: dict[str, list[str]] = {}
    for mode, (x, y) in spots.items():
        beside = (other for other in groups if abs(spots[other][0] - x) <= near_x)
        near = (other for other in beside if abs(spots[other][1] - y) <= near_y)
        groups.setdefault(next(near, mode), []).append(titles[mode])
    return {mode: "<br>".join(names) for mode, names in groups.items()}
