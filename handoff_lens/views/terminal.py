"""A comparison as plain text."""

from collections.abc import Sequence

from ..analysis.column import Column
from ..analysis.findings import Finding
from ..comparison import APIS, Comparison
from ..text.words import change, dollars, printable
from .labels import heading, opening_moment

_HEAD = ["mode", "received", "change", "calls", "whole run", "cost", "findings"]


def summary(comparison: Comparison) -> str:
    settings, timeline = comparison.settings, comparison.timeline
    moment = timeline.moments[opening_moment(timeline)]
    rows = [_row(comparison, column, moment.key) for column in comparison.columns]
    sections = [
        [f"{comparison.scenario.title} ({settings.model}, {APIS[settings.api]})"],
        table([_HEAD, *rows], left=(0, 6)),
        [f'Estimated input tokens. "received": {heading(moment)}.', *comparison.caveats],
        [_bill(c) for c in comparison.columns if any(c.bill)],
        [line for c in comparison.columns for line in _finding_lines(c, c.blocking)],
        [
            comparison.verdict.sentence,
            *comparison.verdict.cautions,
            f"best: {comparison.best or 'none'}",
        ],
    ]
    return printable("\n\n".join("\n".join(lines) for lines in sections if lines))


def check_report(comparison: Comparison, budget: int | None) -> tuple[str, bool]:
    """What `check` prints, and whether every mode passed."""
    lines, passed = [], True
    for column in comparison.columns:
        over = {key: tokens for key, tokens in column.tokens.items() if budget and tokens > budget}
        lines += _finding_lines(column, column.findings)
        lines += [
            f"{column.mode.id}: over budget: {column.run.by_moment[key].agent} receives "
            f"{tokens:,} tokens, and the most allowed is {budget:,}. [request {key}]"
            for key, tokens in over.items()
        ]
        failed = bool(over or column.blocking)
        largest = max(column.tokens.values(), default=0)
        outcome = "FAILED" if failed else "passed"
        lines.append(f"{column.mode.id}: {outcome}. The largest request has {largest:,} tokens.")
        passed &= not failed
    if not comparison.verdict.checked:
        lines.append("Nothing was checked for missing facts, because none is marked as needed.")
    return printable("\n".join([*lines, *comparison.verdict.cautions])), passed


def _finding_lines(column: Column, findings: list[Finding]) -> list[str]:
    """Delegations dropped from one reply are a finding each, but read the same."""
    return list(dict.fromkeys(_finding_line(column, finding) for finding in findings))


def _finding_line(column: Column, finding: Finding) -> str:
    where = f"request {finding.request}" + (
        f", message {finding.message}" if finding.message else ""
    )
    kind = f"{finding.kind} (inferred)" if finding.inferred else finding.kind
    kind += "" if finding.blocking else " (advisory)"
    return f"{column.mode.id}: {kind}: {finding.detail} [{where}]"


def table(rows: Sequence[Sequence[str]], left: Sequence[int] = (0,)) -> list[str]:
    """Columns padded to line up: those in `left` as words, the rest as numbers."""
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell.ljust(widths[index]) if index in left else cell.rjust(widths[index])
            for index, cell in enumerate(row)
        ).rstrip()
        for row in rows
    ]


def _row(comparison: Comparison, column: Column, key: str) -> list[str]:
    first, price = comparison.columns[0], comparison.price
    received, baseline = column.tokens.get(key), first.tokens.get(key)
    kinds = (each.kind if each.blocking else f"({each.kind})" for each in column.findings)
    return [
        column.mode.id,
        f"{received:,}" if received else "-",
        change(received, baseline) if column is not first and received and baseline else "",
        str(len(column.run.exchanges)),
        f"{column.input_tokens:,}",
        dollars(column.cost(price)) if price else "-",
        " ".join(dict.fromkeys(kinds)),
    ]


def _bill(column: Column) -> str:
    total, estimate = column.bill
    return f"{column.mode.id}: billed {total:,} input tokens, where we estimate {estimate:,}."
