"""Fits a policy to a set of conversations, and says how it holds on those that it has not seen."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ...core.errors import InputError
from ...modes import Mode
from ...text.words import counted, percent
from ..audit import SEED, Audit, Memory, run_audit, start, why_it_failed
from ..examine import Plan, Task
from ..files import Listed
from ..totals import ModeTotal, Totals, totals_of
from ..workers import Workers
from .drafting import Fit, draft, with_leaks_mended
from .evidence import Evidence, evidence_of
from .near_copies import marks_of, set_aside

OnStatus = Callable[[str, int, int], None]
"""Takes what is being done, and how many conversations of how many are through."""


@dataclass(frozen=True)
class SetFit:
    """`confirmed` is the fit on the conversations that it saw: the base mode, then with the policy.

    `unseen` is the same for a test fit, on the conversations that were kept from that one.
    """

    fit: Fit
    confirmed: Totals
    unseen: Totals | None

    @property
    def fails(self) -> bool:
        """Whether some conversation still leaks, or fails in another way, under the policy."""
        return self.confirmed.modes[1].states["failed"] > 0

    def lines(self) -> list[str]:
        base, mended = self.confirmed.modes
        how = "The recorded requests confirm" if base.mode.is_recorded else "A replay confirms"
        count = counted(self.confirmed.conversations, "conversation")
        lines = [f"Fitted on {count}. {how}, under {mended.mode.id}: {_outcome(base, mended)}"]
        lines.append(f"It leaves out {mended.left_out.words}.")
        if self.unseen:
            seen = self.confirmed.conversations - self.unseen.conversations
            other = f"On the other {self.unseen.conversations:,}, which it had not seen"
            lines.append(f"A test fit saw only {seen:,}. {other}: {_outcome(*self.unseen.modes)}")
        else:
            lines.append("Too few conversations differ to try it on any that it has not seen.")
        return lines


class Fitter:
    """Reads each conversation once, and fits any part of the set from what it found."""

    def __init__(
        self,
        conversations: Sequence[Listed],
        plan: Plan,
        workers: Workers,
        report: OnStatus = lambda *_: None,
        memory: Memory | None = None,
    ) -> None:
        self._conversations, self._plan, self._workers = conversations, plan, workers
        self._report, self._memory = report, memory
        self.evidence: dict[int, Evidence] = {}
        self.marks: dict[int, set[str]] = {}
        self.unreadable: dict[int, str] = {}

    def read(self, places: Sequence[int]) -> None:
        for place, found in self._workers.run(_study, self._tasks(places)):
            if isinstance(found, BaseException):
                self.unreadable[place] = why_it_failed(found)
            else:
                self.evidence[place], self.marks[place] = found
            self._report("Reading", len(self.evidence) + len(self.unreadable), len(places))
        if self.unreadable and not self.evidence:
            place, why = min(self.unreadable.items())
            raise InputError(f"{self._conversations[place].name}: {why}")

    def fit(self, base: Mode, *, trim: bool = False) -> SetFit:
        """Try the method on a part of the set, and then fit the policy on all of it."""
        unseen = set_aside(self.marks, SEED)
        tested = self.test(base, unseen, trim=trim) if unseen else None
        everything, places = self._added(self.evidence), sorted(self.evidence)
        fit = draft(everything, self._plan.policy, trim=trim)
        audit = self._confirm("Confirming", fit, base, places)
        found = (
            f
            for each in audit.examined.values()
            for f in each.outcomes[audit.plan.modes[1].id].findings
        )
        if (mended := with_leaks_mended(fit, found, everything.texts)) != fit:
            fit, audit = mended, self._confirm("Confirming again", mended, base, places)
        audit.unreadable |= self.unreadable
        return SetFit(fit, totals_of(audit), tested)

    def test(self, base: Mode, unseen: Sequence[int], *, trim: bool = False) -> Totals:
        """How a fit on all the other conversations holds on these."""
        fit = draft(self._added(self.evidence.keys() - set(unseen)), self._plan.policy, trim=trim)
        return totals_of(self._confirm("Trying it on unseen conversations", fit, base, unseen))

    def _tasks(self, places: Sequence[int]) -> Iterator[tuple[int, Task]]:
        for place in places:
            try:
                yield place, Task(self._conversations[place].load(), self._plan)
            except InputError as error:
                self.unreadable[place] = str(error)

    def _added(self, places: Iterable[int]) -> Evidence:
        total = Evidence()
        for place in sorted(places):
            total.add(self.evidence[place])
        return total

    def _confirm(self, what: str, fit: Fit, base: Mode, places: Sequence[int]) -> Audit:
        plan = replace(self._plan, modes=(base, base.with_policy(fit.policy)), policy=fit.policy)

        def progress(audit: Audit) -> None:
            self._report(what, audit.done, audit.planned)

        audit = start(self._conversations, plan, places)
        return run_audit(audit, self._conversations, places, self._workers, progress, self._memory)


def _study(task: Task) -> tuple[Evidence, set[str]]:
    imported, expectations = task.plan.prepared(task.imported)
    return evidence_of(expectations), marks_of(imported.scenario)


def _outcome(base: ModeTotal, mended: ModeTotal) -> str:
    lost, leaked = mended.lost, mended.leaked
    parts = [
        f"{lost.of - lost.count:,} of {lost.of:,} keep every need"
        if lost.of
        else "none loses a value",
        f"{leaked.count:,} leak" if leaked.of else "leaks were not checked",
        *([f"{mended.broken:,} fail in another way"] if mended.broken else []),
    ]
    whole = percent(mended.input_tokens / (base.input_tokens or 1))
    sizes = f"The whole run's input is {whole} of what it was"
    if base.delegated_tokens:
        sizes += f", and the sub-agents' {percent(mended.delegated_tokens / base.delegated_tokens)}"
    return f"{', '.join(parts)}. {sizes}."
