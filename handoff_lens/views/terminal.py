"""A comparison as plain text."""

from collections.abc import Sequence

from ..analysis.column import STATES, Column
from ..analysis.findings import Finding
from ..comparison import APIS, Comparison
from ..text.words import change, listed, one_line
from .labels import heading, opening_moment
from .money import billed_and_other, money, other_cost_words


def summary(comparison: Comparison) -> str:
    settings, timeline = comparison.settings, comparison.timeline
    moment = timeline.moments[opening_moment(timeline)]
    rows = [_row(comparison, column, moment.key) for column in comparison.columns]
    head = ["mode", "received", "vs first", "calls", "whole run", "billed"]
    head += [other_cost_words(comparison), "facts", "leaks", "findings"]
    sections = [
        [f"{comparison.scenario.title} ({listed(settings.all_models)}, {APIS[settings.api]})"],
        table([head, *rows], left=(0, 7, 8, 9)),
        [f'Estimated input tokens. "received": {heading(moment)}', *comparison.caveats],
        [_bill(c) for c in comparison.columns if any(c.bill)],
        [
            line
            for c in comparison.columns
            for line in _finding_lines(c, [*c.blocking, *c.guesses, *c.of_kind("never-triggers")])
        ],
        [
            comparison.verdict.sentence,
            *comparison.verdict.cautions,
            *(
                f"try first: {c.mode.id} leaves out {c.left_out.words}"
                for c in comparison.verdict.to_try
            ),
            f"best: {comparison.best or 'none'}",
        ],
    ]
    return "\n\n".join("\n".join(map(one_line, lines)) for lines in sections if lines)


def _finding_lines(column: Column, findings: list[Finding]) -> list[str]:
    """Delegations dropped from one reply are a finding each, but read the same."""
    return list(dict.fromkeys(finding_line(column.mode.id, finding) for finding in findings))


def finding_line(mode: str, finding: Finding) -> str:
    where = f"call {finding.aside} beside " if finding.aside else ""
    where += f"request {finding.request}"
    where += f", message {finding.message}" if finding.message else ""
    kind = f"{finding.kind} (inferred)" if finding.inferred else finding.kind
    kind += "" if finding.blocking else " (advisory)"
    return f"{mode}: {kind}: {finding.detail} [{where}]"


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
    first, costs = comparison.columns[0], billed_and_other(comparison, column)
    received, baseline = column.tokens.get(key), first.tokens.get(key)
    kinds = (each.kind if each.blocking else f"({each.kind})" for each in column.findings)
    return [
        column.mode.id,
        f"{received:,}" if received else "-",
        change(received, baseline) if column is not first and received and baseline else "",
        str(len(column.run.exchanges) + len(column.run.asides)),
        f"{column.input_tokens:,}",
        *([money(comparison, cost) for cost in costs] or ["-", "-"]),
        STATES[column.facts],
        STATES[column.leaks],
        " ".join(dict.fromkeys(kinds)),
    ]


def _bill(column: Column) -> str:
    total, estimate = column.bill
    return f"{column.mode.id}: billed {total:,} input tokens, where we estimate {estimate:,}."
