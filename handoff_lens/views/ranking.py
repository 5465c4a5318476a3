"""The modes ranked, as a table and as CSV."""

import csv
import io

from ..analysis.column import Column
from ..comparison import Comparison
from ..text.words import dollars
from .chips import chip, kind_chips
from .headers import mode_name
from .labels import moment_label
from .markup import Html, div, span, table

_CSV_COLUMNS = (
    "rank mode name calls input_tokens output_tokens cost cost_with_caching blocking findings"
)


def ranking(comparison: Comparison, runs: int | None = None) -> Html:
    """With `runs` in a month, the cost of those too."""
    head = ["", "Mode", "Calls", "Input tokens", "Output tokens"]
    if comparison.price:
        head += ["One run", "with caching", *(["A month", "with caching"] if runs else [])]
    ranked = comparison.verdict.ranked
    rows = [_row(comparison, column, rank, runs) for rank, column in enumerate(ranked, 1)]
    return table([*head, "Findings"], rows, numeric=range(2, len(head)))


def ranking_csv(comparison: Comparison) -> bytes:
    """With a byte-order mark, without which spreadsheets garble all but ASCII."""
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(_CSV_COLUMNS.split())
    for rank, column in enumerate(comparison.verdict.ranked, 1):
        costs = [f"{cost:.6f}" for cost in _costs(comparison, column)] or ["", ""]
        # Each cell starts with a word of ours, so users' text cannot become a formula.
        findings = "; ".join(f"{each.kind}: {each.detail}" for each in column.findings)
        names = [rank, column.mode.id, column.mode.title]
        writer.writerow([*names, *_counts(column), *costs, len(column.blocking), findings])
    return out.getvalue().encode("utf-8-sig", "replace")


def cache_table(column: Column) -> Html:
    """Where each request's prefix breaks."""
    rows = [
        [
            moment_label(column.timeline.moments[key]),
            f"{column.tokens[key]:,}",
            f"{use.cached:,}",
            use.why,
        ]
        for key, use in column.cache.items()
    ]
    return table(["Request", "Input tokens", "From the cache", "Why"], rows, numeric=(1, 2))


def _row(comparison: Comparison, column: Column, rank: int, runs: int | None) -> list[str]:
    costs = _costs(comparison, column)
    monthly = [cost * runs for cost in costs] if runs else []
    status = [chip("good", "best")] if comparison.is_winner(column) else []
    return [
        str(rank),
        div("", mode_name(column.mode), span("hl-sub", f" {column.mode.framework_name}")),
        *(f"{count:,}" for count in _counts(column)),
        *map(dollars, [*costs, *monthly]),
        div("hl-chips", status, kind_chips(column.findings)),
    ]


def _counts(column: Column) -> tuple[int, int, int]:
    return len(column.run.exchanges), column.input_tokens, column.output_tokens


def _costs(comparison: Comparison, column: Column) -> list[float]:
    price = comparison.price
    return [column.cost(price), column.cost(price, caching=True)] if price else []
