"""The summary at the top of each column."""

from ..analysis.alignment import SOURCES, Piece, by_source
from ..comparison import Column
from .colors import mode_color
from .labels import change, counted
from .markup import Html, div, span, tag


def header(column: Column, pieces: list[Piece], versus: Html, scale: int) -> Html:
    """`scale` is the tokens of the largest column, whose bar is full."""
    mode, tokens = column.mode, sum(piece.tokens for piece in pieces)
    figure = (tag("b", "", f"{tokens:,}"), span("", " tokens")) if pieces else ("no request",)
    built = f"{mode.framework_name} · {mode.built_with}"
    return div(
        "hl-header",
        div("hl-title", span("hl-dot", style=f"background:{mode_color(mode)}"), mode.title),
        div("hl-sub hl-one-line", built, title=f"{mode.id}: {built}"),
        div("hl-sub hl-roomy", f"Gets {mode.gets}"),
        div("hl-figure", span("", *figure), versus),
        source_bar(pieces, scale),
        div("hl-sub", _whole_run(column)),
    )


def against(tokens: int | None, baseline: int | None, is_first: bool) -> Html:
    if tokens is None or baseline is None:
        return Html()
    words = "baseline" if is_first else change(tokens, baseline)
    return span("hl-change", words, title="Against the first column")


def source_bar(pieces: list[Piece], scale: int) -> Html:
    shares = {source: tokens for source, tokens in by_source(pieces).items() if tokens}
    titles = {source: f"{SOURCES[source]}: {counted(n, 'token')}" for source, n in shares.items()}
    segments = (
        span(f"hl-{source}", style=f"width:{tokens / scale:.2%}", title=titles[source])
        for source, tokens in shares.items()
    )
    return div("hl-bar", segments, role="img", aria_label=", ".join(titles.values()))


def legend() -> Html:
    keys = (div(f"hl-{source}", span("hl-swatch"), name) for source, name in SOURCES.items())
    return div("hl-legend", keys)


def _whole_run(column: Column) -> str:
    calls = counted(len(column.run.exchanges), "call")
    return f"{'incomplete' if column.run.error else 'whole'} run {column.input_tokens:,} in {calls}"
