"""The summary at the top of each column."""

from ..analysis.alignment import SOURCES, Piece, by_source
from ..analysis.column import Column
from ..comparison import Comparison
from ..modes import Mode
from ..text.words import change, counted
from ..timeline import Moment
from .chips import chip, request_chips
from .markup import Html, div, span, tag
from .money import money
from .rule_words import in_short


def header(comparison: Comparison, column: Column, moment: Moment, pieces: list[Piece]) -> Html:
    mode, tokens = column.mode, column.tokens.get(moment.key)
    figure = (tag("b", "", f"{tokens:,}"), " tokens") if tokens else ("no request",)
    is_best = comparison.is_winner(column)
    return div(
        "hl-header hl-best" if is_best else "hl-header",
        div("", span("hl-best-label", standing(comparison, column)), mode_name(mode)),
        div(
            "hl-sub",
            f"{mode.framework_name} · {_gets(mode, moment)}",
            title=f"{mode.id}: {mode.built_with}",
        ),
        div(
            "hl-figure",
            span("", *figure, title=_whole_run(comparison, column)),
            _against(comparison.columns[0], column, moment.key),
        ),
        source_bar(pieces, max(each.tokens.get(moment.key, 1) for each in comparison.columns)),
        div("hl-sub", _summarised(column, moment.key), _billed(column, moment.key)),
        request_chips(column, moment),
    )


def standing(comparison: Comparison, column: Column) -> Html:
    """The chip of the best mode, or of a cheaper one that has not earned that."""
    if comparison.is_winner(column):
        return chip("good", "best", "The cheapest of these modes that is shown to work")
    if comparison.is_to_try(column):
        return chip("warn", "try it first", f"It leaves out {column.left_out.words}")
    return Html()


def _gets(mode: Mode, moment: Moment) -> str:
    """What a mode passes down says nothing of the first agent, or of a trip back."""
    agent = moment.visit.agent
    if mode.policy:
        return f"gets {in_short(mode.policy.rules_for(agent)) or 'what the mode passes'}"
    returned = moment.arrival.returned_from
    mode = mode.for_agent(returned[-1].agent if returned else agent)
    if mode.is_recorded or (moment.visit.parent and not returned):
        return (
            f"gets the newest {mode.budget:,} tokens or so" if mode.budget else f"gets {mode.gets}"
        )
    if not returned:
        return "gets the stored history"
    if mode.wiring.shape == "handoff":
        return "gets what the sub-agent had, and its work"
    whole = "sub-tools" in mode.advice.comes_back
    return f"gets its own history, and the {'work' if whole else 'answer'}"


def mode_name(mode: Mode) -> Html:
    return span("hl-title", span("hl-dot", style=f"background:{mode.color}"), mode.title)


def source_bar(pieces: list[Piece], scale: int) -> Html:
    """`scale` is the number of tokens that fills the bar."""
    shares = {source: tokens for source, tokens in by_source(pieces).items() if tokens}
    titles = {source: f"{SOURCES[source]}: {counted(n, 'token')}" for source, n in shares.items()}
    segments = (
        span(f"hl-{source}", style=f"width:{tokens / scale:.2%}", title=titles[source])
        for source, tokens in shares.items()
    )
    return div("hl-bar", segments, role="img", aria_label=", ".join(titles.values()))


def legend() -> Html:
    keys = (span(f"hl-{source}", span("hl-swatch"), name) for source, name in SOURCES.items())
    return div("hl-legend", keys)


def _against(first: Column, column: Column, key: str) -> Html:
    if key not in first.tokens or key not in column.tokens:
        return Html()
    if column is first:
        return span("hl-change", "baseline")
    words = change(column.tokens[key], first.tokens[key])
    against = " as baseline" if words == "same" else " vs baseline"
    return span("", span("hl-change", words), against, title=f"Against {first.mode.title}")


def _whole_run(comparison: Comparison, column: Column) -> str:
    tokens = counted(column.input_tokens, "input token")
    cost = f" · {money(comparison, column.billed(comparison.price))}" if comparison.price else ""
    return f"{'Incomplete' if column.run.error else 'Whole'} run: {tokens}{cost}"


def _summarised(column: Column, key: str) -> Html:
    """Without this, the figure above would make a summary look free."""
    asides = (each for each in column.run.asides_at(key) if each.purpose == "summary")
    tokens = sum(column.counter.count(each.request).total for each in asides)
    return div("", f"and {tokens:,} for its summariser") if tokens else Html()


def _billed(column: Column, key: str) -> Html:
    """What the provider charged for a real request and its run, beside our estimates."""
    exchange = column.run.by_moment.get(key)
    if not (exchange and exchange.billed_tokens):
        return Html()
    all_billed = all(each.billed_tokens for each in column.run.exchanges)
    total = f", {column.bill[0]:,} in all" if all_billed else ""
    return div(
        "", f"billed {exchange.billed_tokens:,} here{total}", title="From the provider's own count"
    )
