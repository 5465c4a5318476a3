"""The verdict, and the findings behind it."""

from collections import defaultdict
from dataclasses import dataclass

from ..analysis.column import Column
from ..analysis.findings import Finding
from ..analysis.verdict import NO_MODE
from ..comparison import Comparison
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


def verdict(comparison: Comparison) -> Html:
    judged = comparison.verdict
    tone = "bad" if judged.best is None else "good" if judged.checked else "plain"
    title = judged.best.mode.title if judged.best else NO_MODE
    before, lead, after = judged.sentence.partition(title)
    sign = span(f"hl-sign hl-{tone}", {"good": "✓", "bad": "✕", "plain": "?"}[tone])
    sentence = tag("p", "hl-verdict", sign, before, tag("b", "", lead), after)
    return join(sentence, map(caution, judged.cautions))


def caution(words: str) -> Html:
    return div("hl-caution", span("hl-sign hl-warn", "!"), words)


def caching_note(comparison: Comparison) -> str:
    """Says so if the cache changes the winner, since fewer tokens can then cost more."""
    best, safe = (
        comparison.verdict.best,
        [c for c in comparison.columns if not c.blocking and not c.mode.is_recorded],
    )
    price = comparison.price
    if best is None or price is None or not comparison.verdict.checked:
        return ""
    cheapest = min([best, *safe], key=lambda column: column.cost(price, caching=True))
    if cheapest is best:
        return f"{best.mode.title} is the cheapest safe mode with caching too."
    return f"The ranking ignores caching. With it, {cheapest.mode.title} is the cheapest safe mode."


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
    return div(
        "hl-finding",
        div("", kind_chips([finding])),
        div("", finding.detail, div("hl-sub", f"{where}. In: {modes}")),
    )
