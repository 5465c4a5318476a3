"""What is wrong with a run, read from its captured requests."""

from collections.abc import Iterator

from ...run import Run
from ..contents import Contents
from ..expectations import Expectations
from . import facts, form
from .finding import Finding, Seen

__all__ = ["Finding", "findings_of"]

# A leak or a broken pair can come with any request.
_ALWAYS = (facts.leaks, form.unpaired)
# The rest is decided by the mode, which acts only when control changes hands.
_ON_ARRIVAL = (
    facts.missing,
    facts.forgotten,
    form.interrupted,
    form.duplicates,
    form.foreign_tools,
    form.images,
)


def findings_of(run: Run, expectations: Expectations, contents: Contents) -> list[Finding]:
    """Blocking findings first. One that recurs is reported at the first request that has it."""
    first: dict[object, Finding] = {}
    for exchange in run.exchanges:
        seen = Seen(run, exchange, expectations, contents)
        arrives = seen.moment.number == 1 or seen.moment.returned_from
        for check in (*_ALWAYS, *_ON_ARRIVAL) if arrives else _ALWAYS:
            for finding in check(seen):
                first.setdefault(_identity(finding), finding)
    found = [*_failures(run, expectations), *first.values()]
    return sorted(found, key=lambda finding: not finding.blocking)


def _identity(finding: Finding) -> object:
    scope = {"missing": finding.request, "forgot": finding.request, "leak": finding.delegation}
    return finding.kind, finding.agent, finding.text, scope.get(finding.kind)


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
