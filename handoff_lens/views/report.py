"""One HTML file that opens offline and prints well, drawn by the same views as the app."""

from collections.abc import Iterator

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from ..comparison import APIS, Comparison
from . import charts, run_charts, who_saw
from .board import board
from .findings import finding_line, scope_note, shared_findings, verdict
from .footer import footer
from .labels import heading
from .markup import Content, Html, div, join, stylesheet, tag
from .policy_file import policy_yaml
from .ranking import ranking

# More columns than this do not fit across a sheet of paper.
_COLUMNS_ACROSS = 5
# A sheet in landscape is 980 pixels wide between its margins.
_CHART_WIDTH = 960
_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
"""


def report(comparison: Comparison, runs: int, *, edited: bool = False) -> str:
    """The page holds the conversation's text. `runs` is how many there are in a month."""
    scenario, settings = comparison.scenario, comparison.settings
    name = f"{scenario.title} (edited)" if edited else scenario.title
    policy = "with the policy below" if comparison.expectations.policy else "no policy"
    return page(
        name,
        div("hl-sub", f"Handoff Lens report · {settings.model} · {APIS[settings.api]} · {policy}"),
        tag("h1", "", name),
        tag("p", "hl-faint", scenario.description),
        verdict(comparison, folded=False),
        div("hl-sub", scope_note(comparison)),
        section("The whole run", ranking(comparison, runs), _basis(comparison, runs)),
        _findings(comparison),
        _policy(comparison),
        _charts(comparison, runs),
        _boards(comparison),
        tag("footer", "", footer(comparison)),
    )


def page(name: str, *content: Content) -> str:
    """A whole file, which asks the network for nothing."""
    title, body = tag("title", "", f"{name} · Handoff Lens"), tag("body", "hl hl-report", *content)
    return f"{_HEAD}{title}{stylesheet()}<script>{get_plotlyjs()}</script>{body}</html>"


def _basis(comparison: Comparison, runs: int) -> Html:
    price = comparison.price
    words = f"A month is {runs:,} runs, at {price.describe()}." if price else "No price is known."
    return div("hl-sub", words)


def _findings(comparison: Comparison) -> Html:
    lines = [finding_line(comparison, shared) for shared in shared_findings(comparison)]
    return join(tag("h3", "", "Findings"), lines) if lines else Html()


def _policy(comparison: Comparison) -> Html:
    policy = comparison.expectations.policy
    return section("The policy", div("hl-text hl-code", policy_yaml(policy))) if policy else Html()


def _charts(comparison: Comparison, runs: int) -> Iterator[Html]:
    figures = {"Input tokens by agent": charts.tokens_by_agent(comparison)}
    if stakes := who_saw.stakes(comparison)[: who_saw.MOST_ROWS]:
        figures["Who saw what"] = who_saw.who_saw_what(comparison, stakes)
    everything = [column.mode.id for column in comparison.columns]
    figures["How tokens add up"] = run_charts.growth(comparison, everything)
    if comparison.price:
        figures["A month's cost"] = run_charts.cost(comparison, comparison.price, runs)
    for number, (title, figure) in enumerate(figures.items()):
        yield section(title, drawn(figure, f"chart-{number}"))


def drawn(figure: go.Figure, name: str) -> Html:
    figure.update_layout(template="plotly_white", width=_CHART_WIDTH)
    options = {"full_html": False, "include_plotlyjs": False, "config": {"displayModeBar": False}}
    chart = figure.to_html(div_id=name, default_height=figure.layout.height, **options)
    return div("hl-scroll hl-chart", Html(chart))


def _boards(comparison: Comparison) -> Iterator[Html]:
    columns = comparison.columns
    for visit in comparison.timeline.delegations:
        moment = visit.moments[0]
        title = f"Delegation {visit.delegation}. {heading(moment)}"
        for start in range(0, len(columns), _COLUMNS_ACROSS):
            sheet = board(comparison, moment.key, columns=columns[start : start + _COLUMNS_ACROSS])
            yield tag("section", "hl-sheet", tag("h2", "", title), sheet)


def section(title: str, *content: Html) -> Html:
    return tag("section", "hl-unbroken", tag("h3", "", title), content)
