"""Needed and forbidden texts against agents and modes."""

from dataclasses import dataclass

import plotly.graph_objects as go

from ..analysis.column import Column
from ..comparison import Comparison
from ..core.search import Haystack, Needle
from ..text.words import quote
from .charts import figure, literal, mode_label

MOST_ROWS = 40
# The same in both themes, because a cell's text does not follow the theme.
_COLORS, _INK = [[0, "#f0a9a9"], [0.5, "#d9dde4"], [1, "#b5e0d2"]], "#172033"
_MOST_UPRIGHT = 8


@dataclass(frozen=True)
class Stake:
    """A text that one agent must have, or must not, in the requests that `moments` names."""

    label: str
    needle: Needle
    needed: bool
    moments: tuple[str, ...]
    agent: str

    def outcome(self, column: Column) -> tuple[int, str]:
        """1 if it went well, -1 if not and 0 if nothing was checked, and the same in a word."""
        if not any(key in column.tokens for key in self.moments):
            return 0, "not run"
        if self.needed:
            at = self.needle.text, self.moments[0]
            kinds = {f.kind for f in column.findings if (f.text, f.request) == at}
            if "depends-on-query" in kinds:
                return 0, "on the query"
            if "depends-on-summary" in kinds:
                return 0, "on the summary"
            got = column.holds(self.moments[0], self.needle, schemas=False)
            got = got and "missing" not in kinds
            if not got and self.moments[0] in column.partial:
                return 0, "not checked"
            return (1, "✓ got") if got else (-1, "✕ lost")
        if any((f.agent, f.text) == (self.agent, self.needle.text) for f in column.of_kind("leak")):
            return -1, "✕ saw"
        beside = (self.needle.text, f"{self.agent}'s summariser")
        if any((f.text, f.agent) == beside for f in column.of_kind("leak")):
            return -1, "✕ summariser"
        if self.needle.text not in column.expectations.held(self.agent) or column.run.error:
            return 0, "not checked"
        saw = any(
            self.needle.is_in(Haystack(f.text))
            for f in column.of_kind("leak")
            if f.agent == self.agent
        )
        is_open = self.agent in column.partial.values() or column.of_kind("depends-on-summary")
        if not saw and is_open:
            return 0, "not checked"
        return (-1, "✕ saw") if saw else (1, "✓ safe")


def stakes(comparison: Comparison) -> list[Stake]:
    """Those on which some mode goes wrong come first."""
    expectations, moments = comparison.expectations, comparison.timeline.moments
    forbidden = [
        Stake(
            f"{agent.name} must not see {quote(needle.text, 28)}",
            needle,
            False,
            tuple(key for key, moment in moments.items() if moment.visit.agent == agent.name),
            agent.name,
        )
        for agent in comparison.scenario.agents
        for needle in expectations.forbidden(agent.name)
    ]
    needed = [
        Stake(
            f"{visit.agent} needs {quote(need.text, 28)} in turn {visit.turn}"
            + (" (inferred)" if need.inferred else ""),
            need.needle,
            True,
            (need.moment.key,),
            visit.agent,
        )
        for visit in comparison.timeline.visits
        for need in expectations.needs(visit)
    ]
    findings = (f for column in comparison.columns for f in column.blocking)
    wrong = {(finding.agent, finding.text) for finding in findings}
    return sorted([*forbidden, *needed], key=lambda s: (s.agent, s.needle.text) not in wrong)


def who_saw_what(comparison: Comparison, rows: list[Stake]) -> go.Figure:
    columns = comparison.verdict.ranked
    outcomes = [[stake.outcome(column) for column in columns] for stake in rows]
    slanted = len(columns) > _MOST_UPRIGHT
    cells = go.Heatmap(
        x=[mode_label(column).replace(" ", "<br>", 0 if slanted else 1) for column in columns],
        z=[[score for score, _ in row] for row in outcomes],
        text=[[word for _, word in row] for row in outcomes],
        customdata=[[_seen_by(column, stake.needle) for column in columns] for stake in rows],
        texttemplate="%{text}",
        textfont={"color": _INK},
        hovertemplate="Seen by: %{customdata}<extra></extra>",
        colorscale=_COLORS,
        zmin=-1,
        zmax=1,
        xgap=3,
        ygap=3,
        showscale=False,
    )
    labels = {"tickvals": list(range(len(rows))), "ticktext": [_in_two(s.label) for s in rows]}
    return figure(
        [cells],
        height=(130 if slanted else 80) + 40 * len(rows),
        showlegend=False,
        xaxis={"side": "top", "tickangle": -30 if slanted else None, "tickfont": {"size": 11}},
        yaxis={"autorange": "reversed", "showgrid": False, "zeroline": False, **labels},
    )


def _in_two(label: str) -> str:
    """The quoted text goes on a second line, which leaves the cells room on a phone."""
    return literal(label).replace(" “", "<br>“", 1)


def _seen_by(column: Column, needle: Needle) -> str:
    agents: list[str] = []
    for exchange in column.run.exchanges:
        if exchange.agent not in agents and column.holds(exchange.moment, needle):
            agents.append(exchange.agent)
    return literal(", ".join(agents)) or "no agent"
