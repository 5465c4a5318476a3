"""Which mode to use, and why."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ..text.words import listed, quote
from .cautions import cautions
from .column import Column
from .expectations import Expectations
from .findings import Finding
from .prices import Price

NO_MODE = "None of the compared modes works here"
_MOST_NAMED = 2
_MOST_REASONS = 3


@dataclass(frozen=True)
class Verdict:
    """`ranked` is cheapest first, then blocked modes, then unfinished ones, and a log last.

    `checked` says whether any need was tested. Without one, `best` is merely the cheapest.
    `cautions` are reasons to doubt the sentence that block no mode.
    """

    best: Column | None
    sentence: str
    ranked: tuple[Column, ...]
    checked: bool
    cautions: tuple[str, ...]


def judge(columns: Sequence[Column], expectations: Expectations, price: Price | None) -> Verdict:
    # A log shows what happened, but is no mode that anyone could switch to.
    modes = [column for column in columns if not column.mode.is_recorded]
    # A run that stopped early is cheap only because it did less.
    by_cost = sorted(modes, key=lambda column: (bool(column.run.error), _expense(column, price)))
    ranked = sorted(by_cost, key=lambda column: bool(column.blocking))
    best = ranked[0] if ranked and not ranked[0].blocking else None
    ranked += [column for column in columns if column not in modes]
    if best is None:
        sentence = f"{NO_MODE}: {_reasons(modes)}." if modes else "No mode was compared."
    else:
        cheaper = by_cost[: by_cost.index(best)]
        sentence = _recommend(best, expectations, cheaper)
    doubts = cautions(columns, best, expectations)
    return Verdict(best, sentence, tuple(ranked), expectations.has_needs, tuple(doubts))


def _expense(column: Column, price: Price | None) -> tuple[float, int]:
    """Without caching, since that depends on traffic that one run cannot show."""
    tokens = column.input_tokens + column.output_tokens
    return round(column.cost(price), 9) if price else tokens, tokens


def _recommend(best: Column, expectations: Expectations, cheaper: list[Column]) -> str:
    title, leaks = best.mode.title, " and leaks nothing" if expectations.has_forbidden else ""
    if not expectations.timeline.delegations:
        return "Nothing was checked, because this conversation has no delegation."
    if not expectations.has_needs:
        cheapest = f"{title} is merely the cheapest mode here that runs{leaks}"
        return (
            f"Nothing was checked for missing facts, because none is marked as needed: {cheapest}."
        )
    sentence = f"{title} is the cheapest mode here that passes {every_need(expectations)}{leaks}"
    if not cheaper:
        return f"{sentence}."
    return f"{sentence}; {cheaper[0].mode.title} costs less but {fault(cheaper[0].blocking[0])}."


def every_need(expectations: Expectations) -> str:
    visits = expectations.timeline.visits
    inferred = all(need.inferred for visit in visits for need in expectations.needs(visit))
    return "every inferred need" if inferred else "every needed fact"


def _reasons(columns: Sequence[Column]) -> str:
    groups: dict[str, list[Column]] = defaultdict(list)
    for column in columns:
        groups[fault(column.blocking[0])].append(column)
    clauses = [_clause(group) for group in groups.values()]
    rest = ["the others fail too"] if len(clauses) > _MOST_REASONS else []
    return "; ".join([*clauses[:_MOST_REASONS], *rest])


def _clause(columns: list[Column]) -> str:
    titles = [column.mode.title for column in columns]
    subject = listed(titles) if len(titles) <= _MOST_NAMED else f"{len(titles)} modes"
    return f"{subject} {fault(columns[0].blocking[0], plural=len(titles) > 1)}"


def fault(finding: Finding, *, plural: bool = False) -> str:
    """What a mode does wrong, as the rest of a sentence that starts with its name."""
    one, many, rest = {
        "missing": ("loses", "lose", quote(finding.text, 40)),
        "leak": ("leaks", "leak", f"{quote(finding.text, 40)} to {finding.agent}"),
        "invalid": ("sends", "send", f"{finding.agent} an invalid request"),
        "forgot": ("makes", "make", f"{finding.agent} forget {quote(finding.text, 30)}"),
    }.get(finding.kind, ("fails", "fail", "to finish the conversation"))
    return f"{many if plural else one} {rest}"
