"""What is wrong with a run, read from its captured requests."""

from collections.abc import Iterator

from ...modes import Mode
from ...run import Run
from ..expectations import Expectations
from ..request_search import RequestSearch
from . import facts, form, labels, replies, shortening, summaries
from .finding import Finding, Seen

__all__ = ["Finding", "findings_of"]

# These can come with any request.
_ALWAYS = (
    facts.missing,
    labels.masked_arguments,
    labels.labels_in_calls,
    summaries.unfaithful_summaries,
    shortening.assumed_summaries,
    shortening.broken_cache,
    facts.leaks,
    facts.unread_fields,
    facts.personal_data,
    facts.unseen_calls,
    form.unpaired,
    form.lone_reasoning,
    replies.edited_thinking,
    replies.missing_thinking,
    replies.missing_reasoning,
    replies.unanswered_on_server,
)
# The rest is decided by the mode, which acts only when control changes hands.
_ON_ARRIVAL = (
    form.unfit_for_claude,
    facts.lost_task,
    facts.forgotten,
    form.interrupted,
    form.duplicates,
    form.foreign_tools,
    form.images,
)
# These find that something is absent, which a request with history on the server cannot show.
_NEED_IT_WHOLE = (
    facts.missing,
    facts.lost_task,
    facts.forgotten,
    facts.unseen_calls,
    labels.masked_arguments,
    summaries.unfaithful_summaries,
    form.unpaired,
    form.images,
    replies.missing_reasoning,
)


def findings_of(
    run: Run, mode: Mode, expectations: Expectations, search: RequestSearch
) -> list[Finding]:
    """Blocking findings first. One that recurs is reported at the first request that has it."""
    first: dict[object, Finding] = {}
    for exchange in run.exchanges:
        seen = Seen(run, mode, exchange, expectations, search)
        arrives = seen.moment.arrival is seen.moment
        for check in (*_ALWAYS, *_ON_ARRIVAL) if arrives else _ALWAYS:
            if check in _NEED_IT_WHOLE and exchange.request.is_partial:
                continue
            for finding in check(seen):
                first.setdefault(_identity(finding, seen), finding)
    for aside in run.asides:
        seen = Seen(run, mode, aside, expectations, search)
        for finding in (*facts.leaks(seen), *facts.personal_data(seen)):
            first.setdefault(_identity(finding, seen), finding)
    found = [*_failures(run, expectations), *first.values(), *shortening.never_triggers(run, mode)]
    return sorted(found, key=lambda finding: not finding.blocking)


def _identity(finding: Finding, seen: Seen) -> object:
    kind, agent = finding.kind, finding.agent
    if kind in ("missing", "forgot") or finding.is_guess:
        return kind, finding.text.lower(), seen.moment.arrival
    if kind == "personal-data":
        return kind, agent, finding.about
    return kind, agent, finding.text, finding.delegation if kind == "leak" else None


def _failures(run: Run, expectations: Expectations) -> Iterator[Finding]:
    if not run.error:
        return
    dropped = [
        visit
        for visit in expectations.timeline.delegations
        if visit.called_at
        and visit.called_at.key in run.by_moment
        and visit.moments[0].key not in run.by_moment
    ]
    for visit in dropped:
        assert visit.called_at is not None
        yield Finding(
            "failed", visit.agent, run.error, run.error, visit.called_at.key, visit.delegation
        )
    if not dropped:
        moments = expectations.timeline.moments
        at = moments[run.exchanges[-1].moment if run.exchanges else next(iter(moments))]
        yield Finding("failed", at.visit.agent, run.error, run.error, at.key, at.visit.delegation)
