"""Plotly figures."""

import math
from collections.abc import Sequence
from html import escape

import plotly.graph_objects as go

from ..analysis.column import Column
from ..comparison import Comparison
from ..text.words import dollars

_MOST_TICKS = 6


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


def money_axis(low: float, high: float) -> dict[str, object]:
    """Ticks at round amounts. Plotly's own would read "$0.975" or "$2k"."""
    # No finer than `dollars` writes amounts of this size, or two ticks would read the same.
    finest = 1 if high >= 100 else 0.01 if high >= 0.1 else high / 100 or 0.01
    least = max((high - low) / _MOST_TICKS, finest)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * times for times in (1, 2, 5, 10) if power * times >= least)
    ticks = [n * step for n in range(max(math.floor(low / step), 0), math.ceil(high / step) + 1)]
    labels = [f"${tick:,.0f}" if step >= 1 or not tick else dollars(tick) for tick in ticks]
    return {"tickvals": ticks, "ticktext": labels}


def mode_label(column: Column) -> str:
    return literal(column.mode.title + (" (incomplete)" if column.run.error else ""))


def literal(text: str) -> str:
    """Plotly reads labels as HTML."""
    return escape(text, quote=False)
