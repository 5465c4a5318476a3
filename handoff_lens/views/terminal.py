"""A comparison as plain text."""

from collections.abc import Sequence

from ..comparison import APIS, Column, Comparison
from .labels import change, heading, opening_moment


def summary(comparison: Comparison) -> str:
    settings, timeline = comparison.settings, comparison.timeline
    moment = timeline.moments[opening_moment(timeline)]
    rows = [_row(column, comparison.columns[0], moment.key) for column in comparison.columns]
    errors = [f"{c.mode.id}: {c.run.error}" for c in comparison.columns if c.run.error]
    sections = [
        [f"{comparison.scenario.title} ({settings.model}, {APIS[settings.api]})"],
        table([["mode", "received", "change", "calls", "whole run", "change"], *rows]),
        [f'Estimated input tokens. "received": {heading(moment)}.', *comparison.caveats],
        errors,
    ]
    return printable("\n\n".join("\n".join(lines) for lines in sections if lines))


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


def printable(text: str) -> str:
    """Control characters in users' text would be commands to the terminal."""
    return "".join(
        repr(c)[1:-1] if c != "\n" and (c < " " or "\x7f" <= c <= "\x9f") else c for c in text
    )


def _row(column: Column, first: Column, key: str) -> list[str]:
    received, baseline = column.tokens.get(key), first.tokens.get(key)
    compared = column is not first
    return [
        column.mode.id,
        f"{received:,}" if received else "-",
        change(received, baseline) if compared and received and baseline else "",
        str(len(column.run.exchanges)),
        f"{column.input_tokens:,}",
        change(column.input_tokens, first.input_tokens) if compared else "",
    ]
