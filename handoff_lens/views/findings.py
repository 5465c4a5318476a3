"""The verdict, and the findings behind it."""

from collections import defaultdict
from dataclasses import dataclass

from ..analysis.cautions import IDLE
from ..analysis.column import Column
from ..analysis.findings import Finding
from ..analysis.verdict import NO_MODE
from ..comparison import Comparison
from ..modes import MODES, modes_of
from .chips import kind_chips
from .labels import moment_label
from .markup import Html, div, join, span, tag


@dataclass(frozen=True)
class Shared:
    """One finding, with every column that has it."""

    columns: dict[Column, Finding]

    @property
    def finding(self) -> Finding:
        return next(iter(self.columns.values()))


def verdict(comparison: Comparison, *, one_of_many: bool = False, folded: bool = True) -> Html:
    """The verdict and its cautions, of which a long list is `folded` after the first.

    A policy for many conversations has rules that any `one_of_many` does not meet.
    """
    judged = comparison.verdict
    tone = "good" if judged.is_earned else "warn" if judged.checked else "plain"
    if judged.best is None:
        tone = "bad" if all(column.blocking for column in comparison.columns) else "plain"
    title = judged.best.mode.title if judged.best else NO_MODE
    if judged.best is None and judged.to_try:
        tone, title = "warn", judged.to_try[0].mode.title
    if judged.sentence.startswith("Keep "):
        title = judged.sentence.partition(":")[0]
    doubts = [each for each in judged.cautions if not (one_of_many and each.startswith(IDLE))]
    lines = list(map(caution, doubts))
    if folded and len(lines) > 2:
        summary = tag("summary", "hl-sub", f"{len(lines) - 1} more cautions")
        lines = [lines[0], tag("details", "", summary, lines[1:])]
    return join(headline(tone, judged.sentence, title), lines)


def headline(tone: str, sentence: str, bold: str) -> Html:
    before, lead, after = sentence.partition(bold)
    sign = span(f"hl-sign hl-{tone}", {"good": "✓", "bad": "✕", "plain": "?", "warn": "!"}[tone])
    return tag("p", "hl-verdict", sign, before, tag("b", "", lead), after)


def caution(words: str) -> Html:
    return div("hl-caution", span("hl-sign hl-warn", "!"), words)


def scope_note(comparison: Comparison) -> str:
    """Says why a page that compares more modes may name another."""
    framework = comparison.framework
    stock = {mode.id for mode in (modes_of(framework) if framework else MODES.values())}
    compared = stock.intersection(column.mode.id for column in comparison.columns)
    if compared == stock:
        return ""
    return (
        f"This compares {len(compared)} of {len(stock)} stock modes. "
        "Whole run ranks them all, and may name another."
    )


def shared_findings(comparison: Comparison) -> list[Shared]:
    """Blocking ones first, then in the order of the conversation."""
    groups: dict[tuple[str, str], dict[Column, Finding]] = defaultdict(dict)
    for column in comparison.columns:
        for finding in column.findings:
            groups[finding.detail, finding.request][column] = finding
    moments = comparison.timeline.moments
    return sorted(
        map(Shared, groups.values()),
        key=lambda each: (not each.finding.blocking, moments[each.finding.request].start),
    )


def finding_line(comparison: Comparison, shared: Shared) -> Html:
    finding = shared.finding
    modes = ", ".join(
        column.mode.title + (f" (message {each.message})" if each.message else "")
        for column, each in shared.columns.items()
    )
    where = moment_label(comparison.timeline.moments[finding.request])
    where += ", under Other calls" if finding.aside else ""
    return div(
        "hl-finding",
        div("", kind_chips([finding])),
        div("", finding.detail, div("hl-sub", f"{where}. In: {modes}")),
    )
