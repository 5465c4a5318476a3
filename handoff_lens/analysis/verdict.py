"""Which mode to use, and why."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..modes import DEFAULT_FRAMEWORK, FRAMEWORKS, RECORDED, FrameworkId
from ..run import Settings
from ..text.words import change, fewer, listed, quote
from .best import NO_TRIALS, WORTH_REWIRING, Candidate, Pick, Trials, choose, try_first
from .cautions import cautions
from .column import Column
from .expectations import Expectations
from .findings import Finding
from .names import name_in
from .prices import Price

NO_MODE = "None of the compared modes works here"
KEEP = "Keep what you have"
_MOST_NAMED = 2
_MOST_REASONS = 3


@dataclass(frozen=True)
class Verdict:
    """Which mode to use, and why.

    `best` has earned a recommendation. Those `to_try` cost less, and leave out what no check can
    show to be unneeded.
    `ranked` has the best first, then the rest by cost: those that work before those that do not.
    `checked` says whether any need was tested. Without one, `best` is merely the cheapest.
    `cautions` are reasons to doubt the sentence that block no mode.
    """

    best: Column | None
    to_try: tuple[Column, ...]
    sentence: str
    ranked: tuple[Column, ...]
    checked: bool
    cautions: tuple[str, ...]
    by_framework: dict[FrameworkId, Column | None]

    @property
    def is_earned(self) -> bool:
        """Whether to show a green tick: a check ran, and no personal data goes unremarked."""
        if self.best is None or self.best.state != "passed":
            return False
        return self.checked and not self.best.of_kind("personal-data")


@dataclass(frozen=True)
class Judge:
    """Chooses among columns, within the user's `framework` if that is known."""

    expectations: Expectations
    settings: Settings
    price: Price | None
    framework: FrameworkId | None = None
    trials: Trials = NO_TRIALS

    def verdict(self, columns: Sequence[Column]) -> Verdict:
        # A run that stopped early is cheap only because it did less.
        by_cost = sorted(columns, key=lambda column: (bool(column.run.error), self.expense(column)))
        mine = _within(by_cost, self.framework)
        choice = self._choose(mine)
        best, to_try = choice.best, choice.to_try
        by_framework = {name: self._choose(_within(by_cost, name)).best for name in FRAMEWORKS}
        ranked = sorted(by_cost, key=lambda c: (c is not best, c not in mine, not c.works))
        if best:
            others = self._other_frameworks(best, by_framework, by_cost)
            cheaper = [try_first(c.mode.title, c.left_out, is_cheaper=True) for c in to_try[:1]]
            sentence = " ".join([self._recommend(best, mine, columns), *cheaper, *others])
        elif to_try:
            sentence = try_first(to_try[0].mode.title, to_try[0].left_out, is_cheaper=False)
        elif mine:
            sentence = f"{NO_MODE}: {_reasons([each for each in columns if each in mine])}."
        else:
            sentence = (
                f"No {FRAMEWORKS[self.framework or DEFAULT_FRAMEWORK].name} mode was compared."
            )
        doubts = (*cautions(columns, best, self.expectations), *self._dearer_cuts(columns))
        checked = best.facts == "passed" if best else self.expectations.has_needs
        return Verdict(best, to_try, sentence, tuple(ranked), checked, doubts, by_framework)

    def _dearer_cuts(self, columns: Sequence[Column]) -> Iterator[str]:
        """Each mode that cuts old results, and so costs more than the same mode without cuts."""
        columns = [each for each in columns if not each.mode.own]
        for cut in (each for each in columns if each.mode.threshold and not each.mode.summarises):
            uncut = replace(cut.mode.wiring, keep=None), cut.mode.policy
            whole = next((c for c in columns if (c.mode.wiring, c.mode.policy) == uncut), None)
            if whole and whole is not cut and not (cut.run.error or whole.run.error):
                cost, other = self.expense(cut)[0], self.expense(whole)[0]
                if cost > other and cut.input_tokens < whole.input_tokens:
                    tokens = fewer(cut.input_tokens, whole.input_tokens, "tokens")
                    yield (
                        f"{cut.mode.title} sends {tokens} {whole.mode.title}, yet costs "
                        f"{change(cost, other)[1:]} more, as the prompt cache serves fewer of them."
                    )

    def expense(self, column: Column) -> tuple[float, int]:
        """The cost as the provider would bill it or, without a price, the tokens."""
        tokens = column.fair_tokens
        if self.price is None:
            return tokens, tokens
        return round(column.expense(self.price, self.settings), 9), tokens

    def _choose(self, columns: list[Column]) -> Pick[Column]:
        candidates = {
            c: Candidate(c.mode, self.expense(c)[0], c.facts == "passed", c.left_out)
            for c in columns
            if c.works
        }
        return choose(candidates, self.trials)

    def _saving(self, column: Column, against: Column) -> float:
        return 1 - self.expense(column)[0] / (self.expense(against)[0] or 1)

    def _recommend(self, best: Column, by_cost: list[Column], columns: Sequence[Column]) -> str:
        title, checks = best.mode.title, self._checks(best, columns)
        unchecked = "" if best.leaks == "passed" else " Leaks were not checked."
        if not self.expectations.timeline.delegations and best.state == "unchecked":
            return "Nothing was checked, because this conversation has no delegation."
        if best.facts != "passed":
            leaks = " and leaks nothing" if best.leaks == "passed" else ""
            what = (
                "what you have, which runs"
                if best.mode.is_recorded
                else "merely the cheapest mode here that runs"
            )
            if best.left_out.is_harmless and not best.mode.is_recorded:
                what = f"the cheapest mode here that leaves out {best.left_out.words}"
                leaks = leaks.replace(" and", ", and it")
            start = "Nothing was checked for missing facts, because none is marked as needed"
            if best.partial:
                start = "Missing facts could not be checked"
            return f"{start}: {title} is {what}{leaks}.{unchecked}"
        if best.mode.is_recorded:
            advice = "Keep your wiring and add the policy" if best.mode.policy else KEEP
            rewirings = [each for each in by_cost if not each.mode.is_recorded]
            savers = [c for c in rewirings if c.works and self._saving(c, best) >= WORTH_REWIRING]
            is_settled = rewirings and not savers
            rest = ", and no change of wiring that works saves 5% of its cost" if is_settled else ""
            return f"{advice}: {title} {checks}{rest}.{unchecked}"
        return f"{title} {checks}{self._against(best, by_cost, columns[0])}.{unchecked}"

    def _against(self, best: Column, by_cost: list[Column], baseline: Column) -> str:
        """How the best differs from a log, or else from the baseline or a cheaper mode."""
        recorded = next((each for each in by_cost if each.mode.id == RECORDED.id), None)
        if recorded and recorded.works:
            cost = _costs(self.expense(best)[0], self.expense(recorded)[0])
            return f", and costs {cost} what was recorded"
        if recorded:
            return f"; what was recorded {trouble(recorded)}"
        if best is not baseline and not baseline.run.error:
            if self.price is None:
                tokens = fewer(best.fair_tokens, baseline.fair_tokens, "tokens")
                return f", with {tokens} {baseline.mode.title} over the whole run"
            cost = _costs(self.expense(best)[0], self.expense(baseline)[0])
            return f". It costs {cost} {baseline.mode.title}"
        if by_cost[0] is not best and not by_cost[0].works:
            return f"; {by_cost[0].mode.title} costs less but {trouble(by_cost[0])}"
        return ""

    def _checks(self, best: Column, columns: Sequence[Column]) -> str:
        """What the best does right, by the names of what the others get wrong if those are few."""
        lost = [finding for column in columns for finding in column.of_kind("missing")]
        keeps = f"keeps {self._named(lost) or every_need(self.expectations)}"
        if best.leaks != "passed":
            return keeps
        leaked = [finding for column in columns for finding in column.of_kind("leak")]
        hides = "leaks nothing"
        if len({finding.agent for finding in leaked}) == 1 and (names := self._named(leaked)):
            hides = f"hides {names} from {leaked[0].agent}"
        return f"{keeps}, and {hides}" if " and " in keeps else f"{keeps} and {hides}"

    def _named(self, findings: list[Finding]) -> str:
        distinct = {finding.text: finding for finding in findings}
        if not 0 < len(distinct) <= _MOST_NAMED:
            return ""
        return listed(name_in(self.expectations, each) for each in distinct.values())

    def _other_frameworks(
        self, best: Column, bests: dict[FrameworkId, Column | None], columns: list[Column]
    ) -> Iterator[str]:
        """Nobody changes framework for a few tokens, so each framework gets its own answer."""
        compared = Counter(column.mode.framework for column in columns)
        for name, other in bests.items():
            if self.framework or name not in compared or other is best or best.facts != "passed":
                continue
            if other:
                yield f"For {FRAMEWORKS[name].name}, the best is {other.mode.title}."
            elif compared[name] > 1 and not any(c.works for c in _within(columns, name)):
                yield f"No {FRAMEWORKS[name].name} mode here works."


def _costs(expense: float, other: float) -> str:
    """As in "28% less than"."""
    if expense == other or not other:
        return "the same as" if expense == other else "more than"
    return f"{change(expense, other)[1:]} {'less' if expense < other else 'more'} than"


def _within(columns: list[Column], framework: FrameworkId | None) -> list[Column]:
    return [each for each in columns if each.mode.is_open_to(framework)]


def trouble(column: Column, *, plural: bool = False) -> str:
    """Why a mode is not recommended, as the rest of a sentence that starts with its name."""
    if column.works:
        return f"{'act' if plural else 'acts'} differently on a real model"
    finding = [*column.blocking, *column.guesses][0]
    return fault(column.expectations, finding, plural=plural)


def every_need(expectations: Expectations) -> str:
    visits = expectations.timeline.visits
    inferred = all(need.inferred for visit in visits for need in expectations.needs(visit))
    return "every inferred need" if inferred else "every needed fact"


def _reasons(columns: Sequence[Column]) -> str:
    groups: dict[str, list[Column]] = defaultdict(list)
    for column in columns:
        groups[trouble(column)].append(column)
    clauses = [_clause(group) for group in groups.values()]
    rest = ["the others fail too"] if len(clauses) > _MOST_REASONS else []
    return "; ".join([*clauses[:_MOST_REASONS], *rest])


def _clause(columns: list[Column]) -> str:
    titles = [column.mode.title for column in columns]
    subject = listed(titles) if len(titles) <= _MOST_NAMED else f"{len(titles)} modes"
    return f"{subject} {trouble(columns[0], plural=len(titles) > 1)}"


def fault(expectations: Expectations, finding: Finding, *, plural: bool = False) -> str:
    """What a mode does wrong, as the rest of a sentence that starts with its name."""
    name = name_in(expectations, finding)
    must_hold = f", which must hold {name}" if finding.text else ""
    one, many, rest = {
        "missing": ("loses", "lose", name),
        "leak": ("leaks", "leak", f"{name} to {finding.agent}"),
        "depends-on-query": ("depends", "depend", f"on the query, which must hold {name}"),
        "depends-on-summary": ("depends", "depend", f"on the summary{must_hold}"),
        "invalid": ("sends", "send", f"{finding.agent} an invalid request"),
        "forgot": ("makes", "make", f"{finding.agent} forget {quote(finding.text, 30)}"),
    }.get(finding.kind, ("fails", "fail", "to finish the conversation"))
    return f"{many if plural else one} {rest}"
