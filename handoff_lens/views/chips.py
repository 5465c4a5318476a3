"""Findings at a glance. Each chip has a sign as well as a colour."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sized

from ..analysis.column import STATES, Column, State
from ..analysis.findings import Finding
from ..analysis.names import need_name, secret_name
from ..analysis.summarised import summary_in
from ..text.words import counted, shortlist
from ..timeline import Moment
from .markup import Html, div, span

_SIGNS = {"good": "✓ ", "bad": "✕ ", "warn": "! ", "plain": "", "needed": "", "private": ""}
_NAMES = {
    "missing": "missing fact",
    "leak": "leak",
    "invalid": "invalid request",
    "forgot": "parent forgot",
    "failed": "failed",
    "depends-on-query": "depends on the query",
    "depends-on-summary": "depends on the summary",
    "personal-data": "personal data",
    "unportable": "Claude refuses",
    "unseen-call": "unseen call",
    "duplicate": "duplicate",
    "foreign-tool": "foreign tool",
    "image": "image lost",
    "label": "label in a call",
    "summary": "summary drops ids",
    "unread": "field not read",
    "never-triggers": "never triggers",
    "breaks-cache": "breaks the cache",
}
_ON_THE_SERVER = "The provider's server holds the rest of this request's history."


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
    # These say how to read the column's figures, at any of its requests.
    remarks = [*column.of_kind("never-triggers"), *column.of_kind("breaks-cache")[:1]]
    dropped = [f for f in column.of_kind("summary") if f.request == moment.key]
    return div("hl-chips", chips, kind_chips([*here, *images, *dropped, *remarks]))


def kind_chips(findings: Iterable[Finding]) -> Iterator[Html]:
    """One chip for each kind."""
    kinds: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        kinds[finding.kind].append(finding)
    for kind, group in kinds.items():
        times = f" ×{len(group)}" if len(group) > 1 else ""
        yield chip("bad" if group[0].blocking else "warn", _NAMES[kind] + times, _details(group))


def kind_chip(finding: Finding) -> Html:
    """The kind alone, with none of the finding's text."""
    return chip("bad" if finding.blocking else "warn", _NAMES[finding.kind])


def state_chip(what: str, state: State) -> Html:
    """How one of the two checks went over a whole run."""
    tone = {"passed": "good", "failed": "bad", "unchecked": "plain"}[state]
    return chip(tone, STATES[state], f"{what}: {STATES[state]}")


def _facts(column: Column, moment: Moment) -> Iterator[Html]:
    needs = column.expectations.needs(moment)
    lacking = [f for f in column.of_kind("missing") if _is_in_stretch(f, column, moment)]
    open_ = [f for f in column.guesses if _is_in_stretch(f, column, moment)]
    if lacking:
        name = need_name(column.expectations, lacking[0].text)
        title = f"Lacks{' (inferred)' if lacking[0].inferred else ''}: {_texts(lacking)}"
        yield chip("bad", f"lacks {name}{_others(lacking)}", title)
    elif open_:
        named = [finding for finding in open_ if finding.text]
        words = _NAMES[open_[0].kind] + (f", which must hold {_texts(named)}" if named else "")
        yield span("hl-chip hl-plain hl-wraps", words, title=words)
    elif any(need.moment.key in column.partial and column.lacks(need) for need in needs):
        yield chip("plain", "facts not checked", _ON_THE_SERVER)
    elif needs and all(need.moment.key in column.tokens for need in needs):
        noun = "inferred fact" if any(need.inferred for need in needs) else "fact"
        words = f"{len(needs):,} of {counted(len(needs), noun)}"
        yield chip("good", words, shortlist((need.text for need in needs), 20))
    else:
        yield chip("plain", "no facts checked", "None is marked as needed, and none was inferred.")


def _leaks(column: Column, moment: Moment) -> Iterator[Html]:
    agent, expectations = moment.visit.agent, column.expectations
    if seen := column.exposed(moment.key):
        name = secret_name(expectations, seen[0])
        yield chip("bad", f"sees {name}{_others(seen)}", f"Must not see: {shortlist(seen, 20)}")
        return
    if beside := [f for f in column.of_kind("leak") if _is_summarisers(f, column, moment)]:
        name = secret_name(expectations, beside[0].text)
        yield chip("bad", f"summariser sees {name}{_others(beside)}", _details(beside))
    elif moment.key in column.partial:
        yield chip("plain", "leaks not checked", _ON_THE_SERVER)
    elif _has_assumed_summary(column, moment):
        yield chip("plain", "leaks not checked", "No text is given for the summary.")
    elif unread := [f for f in column.of_kind("unread") if f.agent == agent]:
        yield chip("plain", "leaks not checked", _details(unread))
    elif expectations.held(agent) or (column.mode.is_recorded and expectations.was_masked(agent)):
        yield chip("good", "no leak", "No forbidden text is in this request.")
    elif expectations.secrets(agent).rules:
        yield chip("plain", "nothing to leak", "The conversation holds no forbidden text.")
    else:
        yield chip("plain", "leaks not checked", f"Nothing is forbidden to {agent}.")
    if personal := column.personal_data(moment.key):
        yield chip(
            "warn",
            f"gets {personal[0]}{_others(personal)}",
            f"No rule forbids {shortlist(personal, 6)}.",
        )


def _has_own_chip(finding: Finding, column: Column, moment: Moment) -> bool:
    if moment.key not in column.tokens:
        return False
    if finding.kind == "missing":
        return _is_in_stretch(finding, column, moment)
    if finding.kind == "leak" and _is_summarisers(finding, column, moment):
        return not column.exposed(moment.key)
    is_mine = finding.kind == "leak" and finding.agent == moment.visit.agent and not finding.aside
    return is_mine and finding.text in column.exposed(moment.key)


def _is_summarisers(finding: Finding, column: Column, moment: Moment) -> bool:
    if finding.request != moment.key or not finding.aside:
        return False
    return column.run.asides_at(moment.key)[finding.aside - 1].purpose == "summary"


def _has_assumed_summary(column: Column, moment: Moment) -> bool:
    summary = summary_in(column.run, column.timeline, column.run.by_moment[moment.key])
    return summary is not None and summary.is_assumed


def _is_in_stretch(finding: Finding, column: Column, moment: Moment) -> bool:
    return column.timeline.moments[finding.request].arrival is moment.arrival


def _others(texts: Sized) -> str:
    return f" +{len(texts) - 1:,}" if len(texts) > 1 else ""


def _texts(findings: list[Finding]) -> str:
    return shortlist(finding.text[:60] for finding in findings)


def _details(findings: list[Finding]) -> str:
    return "\n".join(dict.fromkeys(finding.detail for finding in findings[:8]))
