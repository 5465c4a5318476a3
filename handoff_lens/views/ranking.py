"""The modes ranked, as a table and as CSV."""

from ..analysis.column import STATES, Column
from ..comparison import MONTHLY_RUNS, Comparison
from ..modes import Mode
from ..modes.wiring import Triggered
from .chips import kind_chips, state_chip
from .csv_text import to_csv
from .headers import mode_name, standing
from .labels import moment_label
from .markup import Html, div, span, table
from .money import billed_and_other, money, other_cost_words

_CSV_COLUMNS = (
    "rank mode name calls input_tokens output_tokens cost cost_with_caching blocking findings "
    "facts leaks model runs_a_month monthly_cost monthly_cost_with_caching leaves_out advice"
)


def ranking(comparison: Comparison, runs: int | None = None) -> Html:
    """With `runs` in a month, the cost of those too."""
    head = ["", "Mode", "Calls", "Input tokens", "Output tokens"]
    if comparison.price:
        other = other_cost_words(comparison)
        head += ["One run, billed", other, *(["A month", other] if runs else [])]
    ranked = comparison.verdict.ranked
    rows = [_row(comparison, column, rank, runs) for rank, column in enumerate(ranked, 1)]
    return table(
        [*head, "Facts", "Leaks", "Leaves out", "Findings"], rows, numeric=range(2, len(head))
    )


def ranking_csv(comparison: Comparison, runs: int = MONTHLY_RUNS) -> bytes:
    rows: list[list[object]] = [list(_CSV_COLUMNS.split())]
    models = " and ".join(comparison.settings.all_models)
    models += " (rough cost)" if comparison.is_rough else ""
    for rank, column in enumerate(comparison.verdict.ranked, 1):
        costs = _costs(comparison, column)
        each = [f"{cost:.6f}" for cost in costs] or ["", ""]
        monthly = [f"{cost * runs:.2f}" for cost in costs] or ["", ""]
        findings = "; ".join(f"{found.kind}: {found.detail}" for found in column.findings)
        names = [rank, column.mode.id, column.mode.title]
        checks = [len(column.blocking), findings, STATES[column.facts], STATES[column.leaks]]
        advice = [column.left_out.words, _advice(comparison, column)]
        rows.append([*names, *_counts(column), *each, *checks, models, runs, *monthly, *advice])
    return to_csv(rows)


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
    costs = billed_and_other(comparison, column)
    monthly = [cost * runs for cost in costs] if runs else []
    return [
        str(rank),
        div("", mode_name(column.mode), " ", span("hl-sub", _built(column.mode))),
        *(f"{count:,}" for count in _counts(column)),
        *(money(comparison, amount) for amount in [*costs, *monthly]),
        state_chip("Facts", column.facts),
        state_chip("Leaks", column.leaks),
        column.left_out.words,
        div("hl-chips", standing(comparison, column), kind_chips(column.findings)),
    ]


def _advice(comparison: Comparison, column: Column) -> str:
    if comparison.is_winner(column):
        return "recommended"
    return "try it first" if comparison.is_to_try(column) else ""


def _built(mode: Mode) -> str:
    if isinstance(keep := mode.wiring.keep, Triggered):
        return f"{mode.framework_name}, past {keep.threshold:,} {keep.unit}"
    return f"{mode.framework_name}, {mode.budget:,} tokens" if mode.budget else mode.framework_name


def _counts(column: Column) -> tuple[int, int, int]:
    return (
        len(column.run.exchanges) + len(column.run.asides),
        column.input_tokens,
        column.output_tokens,
    )


def _costs(comparison: Comparison, column: Column) -> list[float]:
    price = comparison.price
    return [column.cost(price), column.cost(price, caching=True)] if price else []
