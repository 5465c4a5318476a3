"""Figures of the whole run: every request, their sum, and their cost."""

from collections.abc import Collection
from itertools import accumulate

import plotly.graph_objects as go

from ..analysis.column import Column
from ..analysis.prices import Price
from ..comparison import Comparison
from ..timeline import Moment
from .charts import figure, literal, mode_label, money_axis, token_axis
from .labels import moment_label
from .money import money

_MOST_LABELLED = 40
_LARGEST_BUBBLE = 32


def requests(comparison: Comparison) -> go.Figure:
    """A lane for each mode, and a bubble for each request. Its `customdata` is mode and moment."""
    columns = comparison.verdict.ranked
    moments = [
        m for k, m in comparison.timeline.moments.items() if any(k in c.tokens for c in columns)
    ]
    largest = max((tokens for column in columns for tokens in column.tokens.values()), default=1)
    width = min(_LARGEST_BUBBLE, max(900 // max(len(moments), 1), 8))
    lanes = [_lane(column, moments, largest / width**2 * 2) for column in columns]
    axis: dict[str, object] = {"side": "top", "showgrid": False, "zeroline": False}
    if len(moments) <= _MOST_LABELLED:
        labels = [literal(moment.visit.agent[:20]) for moment in moments]
        axis |= {"tickvals": list(range(1, len(moments) + 1)), "ticktext": labels}
    else:
        axis |= {"title": {"text": "request"}}
    return figure(
        lanes,
        height=90 + 36 * len(lanes),
        showlegend=False,
        xaxis=axis,
        yaxis={"type": "category", "range": [len(lanes) - 0.4, -0.6]},
        dragmode=False,
    )


def growth(comparison: Comparison, shown: Collection[str]) -> go.Figure:
    """Input tokens added up call by call. Modes not in `shown` wait in the legend."""
    lines = [
        go.Scatter(
            name=mode_label(column),
            x=list(range(len(column.tokens) + 1)),
            y=list(accumulate(column.tokens.values(), initial=0)),
            mode="lines+markers" if len(column.tokens) <= _MOST_LABELLED else "lines",
            line={"color": column.mode.color, "width": 2.5},
            visible=True if column.mode.id in shown else "legendonly",
            hovertemplate="%{fullData.name}<br>%{y:,} tokens after call %{x}<extra></extra>",
        )
        for column in comparison.verdict.ranked
    ]
    calls = max(len(column.tokens) for column in comparison.columns)
    return figure(
        lines,
        height=400,
        xaxis={"title": {"text": "model calls"}, "dtick": 1 if calls < 10 else None},
        yaxis=token_axis("input tokens so far"),
        legend={"orientation": "v"},
    )


def cost(comparison: Comparison, price: Price, runs: int) -> go.Figure:
    """What `runs` runs cost. The hatched bar of each pair is with caching."""
    columns = comparison.verdict.ranked
    bars = []
    for name, caching in (("without caching", False), ("with caching", True)):
        amounts = [column.cost(price, caching=caching) * runs for column in columns]
        colors = [column.mode.color for column in columns]
        bars.append(
            go.Bar(
                name=name,
                orientation="h",
                y=[("✕ " if column.blocking else "") + mode_label(column) for column in columns],
                x=amounts,
                text=[
                    money(comparison, amount) + (" with caching" if caching else "")
                    for amount in amounts
                ],
                textposition="outside",
                cliponaxis=False,
                marker={
                    "color": colors,
                    "pattern": {"shape": "/" if caching else "", "solidity": 0.5},
                },
                hovertemplate="%{y}<br>%{text}<extra></extra>",
            )
        )
    return figure(
        bars,
        height=70 + 44 * len(columns),
        showlegend=False,
        barmode="group",
        margin={"l": 10, "r": 110, "t": 10, "b": 10},
        xaxis=money_axis(0, max(max(bar.x) for bar in bars)),
        yaxis={"type": "category", "autorange": "reversed"},
    )


def _lane(column: Column, moments: list[Moment], scale: float) -> go.Scatter:
    made = [(x, moment) for x, moment in enumerate(moments, 1) if moment.key in column.tokens]
    tokens = [column.tokens[moment.key] for _, moment in made]
    return go.Scatter(
        x=[x for x, _ in made],
        y=[mode_label(column)] * len(made),
        mode="markers",
        marker={
            "color": column.mode.color,
            "size": tokens,
            "sizemode": "area",
            "sizeref": scale,
            "sizemin": 2,
            "opacity": [1 if moment.visit.parent else 0.35 for _, moment in made],
            "line": {"width": 0},
        },
        customdata=[[column.mode.id, moment.key] for _, moment in made],
        text=[literal(moment_label(moment)) for _, moment in made],
        hovertemplate="%{text}<br>%{marker.size:,} tokens<extra></extra>",
    )
