"""Findings at a glance. Each chip has a sign as well as a colour."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ..analysis.column import Column
from ..analysis.findings import Finding
from ..text.words import counted
from ..timeline import Moment
from .markup import Html, div, span

_SIGNS = {"good": "✓ ", "bad": "✕ ", "warn": "! ", "plain": ""}
_NAMES = {
    "missing": "missing fact",
    "leak": "leak",
    "invalid": "invalid request",
    "forgot": "parent forgot",
    "failed": "failed",
    "duplicate": "duplicate",
    "foreign-tool": "foreign tool",
    "image": "image lost",
}


def chip(tone: str, words: str, title: str = "") -> Html:
    return span(f"hl-chip hl-{tone}", _SIGNS[tone], words, title=title or words)


def request_chips(column: Column, moment: Moment) -> Html:
    """How this request fares, and whether the mode goes wrong anywhere else."""
    chips = (
        [*_facts(column, moment), *_leaks(column, moment)] if moment.key in column.tokens else []
    )
    others = [f for f in column.blocking if not _has_own_chip(f, column, moment)]
    here = [f for f in others if f.request == moment.key or f.kind == "failed"]
    if elsewhere := [finding for finding in others if finding not in here]:
        words = f"{counted(len(elsewhere), 'problem')} elsewhere"
        chips.append(chip("bad", words, _details(elsewhere)))
    # Alone among advisory findings, this can be the very thing that the agent needed.
    images = [f for f in column.findings if f.kind == "image" and f.request == moment.key]
    return div("hl-chips", chips, kind_chips([*here, *images]))


def kind_chips(findings: Iterable[Finding]) -> Iterator[Html]:
    """One chip for each kind."""
    kinds: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        kinds[finding.kind].append(finding)
    for kind, group in kinds.items():
        times = f" ×{len(group)}" if len(group) > 1 else ""
        yield chip("bad" if group[0].blocking else "warn", _NAMES[kind] + times, _details(group))


def _facts(column: Column, moment: Moment) -> Iterator[Html]:
    needs = column.expectations.needs(moment.visit)
    start = moment.visit.moments[0].key
    lacking = [n.text for n in needs if not column.holds(start, n.needle, schemas=False)]
    inferred = any(need.inferred for need in needs)
    if lacking:
        more = f" +{len(lacking) - 1}" if len(lacking) > 1 else ""
        title = f"Lacks{' (inferred)' if inferred else ''}: {', '.join(lacking)}"
        yield chip("bad", f"lacks {lacking[0][:60]}{more}", title)
    elif needs:
        words = f"{len(needs)} of {counted(len(needs), 'inferred fact' if inferred else 'fact')}"
        yield chip("good", words, ", ".join(need.text for need in needs))
    elif moment.visit.parent:
        yield chip("plain", "no facts checked", "None is marked as needed, and none was inferred.")


def _leaks(column: Column, moment: Moment) -> Iterator[Html]:
    forbidden = column.expectations.forbidden(moment.visit.agent)
    seen = [needle.text for needle in forbidden if column.holds(moment.key, needle)]
    if seen:
        more = f" +{len(seen) - 1}" if len(seen) > 1 else ""
        yield chip("bad", f"sees {seen[0][:60]}{more}", f"Must not see: {', '.join(seen)}")
    elif any(needle.text not in column.expectations.absent for needle in forbidden):
        yield chip("good", "no leak", "No forbidden text is in this request.")
    elif forbidden:
        yield chip("plain", "nothing to leak", "The conversation holds no forbidden text.")


def _has_own_chip(finding: Finding, column: Column, moment: Moment) -> bool:
    if finding.kind == "missing":
        return finding.request == moment.visit.moments[0].key and moment.key in column.tokens
    leaked = (
        n for n in column.expectations.forbidden(moment.visit.agent) if n.text == finding.text
    )
    is_mine = finding.kind == "leak" and finding.agent == moment.visit.agent
    return is_mine and any(column.holds(moment.key, needle) for needle in leaked)


def _details(findings: list[Finding]) -> str:
    return "\n".join(dict.fromkeys(finding.detail for finding in findings[:8]))
