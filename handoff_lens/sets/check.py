"""`check` is an audit with an exit code. This decides the code."""

from collections import Counter
from dataclasses import dataclass

from ..analysis.column import State
from .details import Details, ModeCheck
from .totals import Totals


@dataclass(frozen=True)
class Check:
    """The totals of an audit whose plan asked for details."""

    totals: Totals
    strict: bool

    @property
    def details(self) -> list[tuple[str, Details]]:
        """Each conversation's name with its details, in the order of the set."""
        audit = self.totals.audit
        examined = sorted(audit.examined.items())
        return [(audit.names[place], each.details) for place, each in examined if each.details]

    @property
    def results(self) -> list[tuple[str, ModeCheck]]:
        return [(name, result) for name, details in self.details for result in details.modes]

    @property
    def idle_rules(self) -> list[str]:
        own = (f"{name}: {line}" for name, details in self.details for line in details.idle_rules)
        return [*own, *self.totals.idle_rules]

    @property
    def cautions(self) -> list[str]:
        own = (f"{name}: {line}" for name, details in self.details for line in details.cautions)
        return [*own, *self.totals.audit.damage.warnings]

    def tally(self) -> dict[str, Counter[State]]:
        """The states in each mode. Unlike in the totals, a request over budget is a failure."""
        counts: dict[str, Counter[State]] = {}
        for _, result in self.results:
            counts.setdefault(result.mode, Counter())[result.state] += 1
        return counts

    @property
    def strict_failures(self) -> list[str]:
        """What fails only under `--strict`."""
        if not self.strict:
            return []
        unchecked = (mode for mode, counts in self.tally().items() if set(counts) == {"unchecked"})
        left_open = (
            f"{name}: {result.mode}: {finding.detail}"
            for name, result in self.results
            for finding in result.findings
            if finding.leaves_open
        )
        # Where a finding says what is open, the rest may well have been checked.
        told = {each.mode for _, each in self.results if any(f.leaves_open for f in each.findings)}
        nothing = (f"Nothing was checked for {mode}." for mode in unchecked if mode not in told)
        return [*nothing, *dict.fromkeys(left_open), *self.idle_rules]

    @property
    def exit_code(self) -> int:
        if self.strict_failures or any(result.state == "failed" for _, result in self.results):
            return 1
        return 2 if self.totals.unreadable else 0
