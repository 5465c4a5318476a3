"""Plotly figures."""

from collections.abc import Sequence
from html import escape

import plotly.graph_objects as go

from ..analysis.column import Column
from ..comparison import Comparison


def tokens_by_agent(comparison: Comparison) -> go.Figure:
    """Input tokens over the whole run, for each agent and mode."""
    totals = {column: column.tokens_by_agent() for column in comparison.columns}
    agents = [a.name for a in comparison.scenario.agents if any(t[a.name] for t in totals.values())]
    bars = [
        go.Bar(
            name=mode_label(column),
            x=[literal(agent) for agent in agents],
            y=[tokens[agent] for agent in agents],
            marker_color=column.mode.color,
            texttemplate="%{y:,}",
            textposition="outside",
            cliponaxis=False,
            hovertemplate="%{fullData.name}<br>%{x}: %{y:,} tokens<extra></extra>",
        )
        for column, tokens in totals.items()
    ]
    return figure(bars, barmode="group", xaxis={"type": "category"}, yaxis=token_axis())


def figure(traces: Sequence[object], height: int = 340, **layout: object) -> go.Figure:
    shared = {
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "showlegend": True,
        "legend": {"orientation": "h", "x": 0, "y": 1.04, "yanchor": "bottom"},
    }
    return go.Figure(list(traces), {**shared, **layout})


def token_axis(title: str = "input tokens") -> dict[str, object]:
    return {"title": {"text": title}, "tickformat": ",", "rangemode": "tozero"}


def mode_label(column: Column) -> str:
    return literal(column.mode.title + (" (incomplete)" if column.run.error else ""))


def literal(text: str) -> str:
    """Plotly reads labels as HTML."""
    return escape(text, quote=False)
