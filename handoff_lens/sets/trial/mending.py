"""Mends a policy that failed a trial: puts back what matters, and leaves the rest trimmed."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import zip_longest

from ...live.call import LiveCall
from ...modes import Mode
from ...policy import Policy
from ...text.words import shortlist
from .pairs import Pair
from .questions import PairCalls, Trial, exposed, questions_of
from .removals import RuleRemoval, put_back, removals_of
from .results import Answers, Compared, ModeResult, compare_answers, result_of

# The requests that are asked again at each step of the search.
_WITNESSES = 8
_MOST_ROUNDS = 3

Ask = Callable[[Sequence[LiveCall]], Answers]


class NotMendedError(Exception):
    """Its message says why, and is fit to show."""


@dataclass(frozen=True)
class Mended:
    """The new policy, what it has `back`, and how it did on the trial's whole sample."""

    policy: Policy
    back: list[RuleRemoval]
    still_out: int
    result: ModeResult


class Mender:
    """Searches by halves among what the policy of a `failed` mode removes."""

    def __init__(self, trial: Trial, failed: ModeResult, ask: Ask) -> None:
        assert failed.mode.policy is not None
        self._trial, self._failed, self._ask = trial, failed, ask
        self._policy = failed.mode.policy
        self._sample = trial.questions[failed.mode.id]
        self._removals = removals_of(self._policy, trial.found.pairs[failed.mode.id])

    @property
    def calls_for_a_field(self) -> int:
        """About how many calls it takes to find one field, and to try the result."""
        steps = 1 + 2 * math.ceil(math.log2(len(self._removals) or 1))
        return steps * len(_witnesses(self._failed)) + len(self._sample)

    def mend(self) -> Mended:
        """Raises NotMendedError unless the new policy passes the same trial."""
        back: list[RuleRemoval] = []
        result = self._failed
        # The requests that the search did not ask may show a second harm.
        for number in range(_MOST_ROUNDS):
            back += self._search(back, result)
            result = self._confirm(back, number)
            if result.state == "passed":
                left = len(self._removals) - len(back)
                return Mended(put_back(self._policy, back, self._removals), back, left, result)
            if result.could_not_ask:
                raise _unanswered(result.unanswered)
            if not result.changes:
                break
        what = shortlist(each.words for each in back)
        raise NotMendedError(f"With {what} put back, it does not pass. {result.evidence.why}")

    def _search(self, back: list[RuleRemoval], result: ModeResult) -> list[RuleRemoval]:
        witnesses = _witnesses(result)

        @cache
        def healed(more: frozenset[RuleRemoval]) -> int:
            return self._healed(witnesses, [*back, *sorted(more)]) if more else 0

        rest = [each for each in self._removals if each not in back]
        most = healed(frozenset(rest))
        # A model that disagrees with itself misses a few whatever is put back.
        noise = 1 - sum(each.again for each in result.compared) / result.asked
        enough = most - math.ceil(noise * most)
        if enough < 1:
            raise NotMendedError(
                "It acts differently even with all put back that is not forbidden, so the cause is "
                "a masked value or the mode itself."
            )
        return _needed([], rest, lambda some: healed(frozenset(some)) >= enough)

    def _healed(self, witnesses: list[PairCalls], back: list[RuleRemoval]) -> int:
        questions = self._asked_with(witnesses, self._mode(back))
        answers = self._ask([call for each in questions for call in each.calls])
        compared = [compare_answers(each, answers) for each in questions]
        if faults := Counter(each for each in compared if isinstance(each, str)):
            raise _unanswered(faults)
        return sum(isinstance(each, Compared) and each.other for each in compared)

    def _confirm(self, back: list[RuleRemoval], number: int) -> ModeResult:
        """The search chose by its answers, so they would flatter it. These are asked afresh."""
        mode, trial = self._mode(back), self._trial
        questions = [
            replace(each, other=replace(each.other, repeat=each.other.repeat + 1 + number))
            for each in self._asked_with(self._sample, mode)
        ]
        plan = replace(trial.plan, modes=(trial.plan.modes[0], mode))
        again = replace(trial, plan=plan, questions={mode.id: questions})
        return result_of(again, self._ask(again.calls)).others[0]

    def _mode(self, back: list[RuleRemoval]) -> Mode:
        return self._failed.mode.with_policy(put_back(self._policy, back, self._removals))

    def _asked_with(self, questions: list[PairCalls], mode: Mode) -> list[PairCalls]:
        """The same requests under another policy, unless that would let a secret through."""
        conversations = {each.pair.conversation for each in questions}
        runs = {each: each.run(mode, self._trial.plan) for each in conversations}
        pairs: list[Pair] = []
        for old in (each.pair for each in questions):
            new = replace(old, run=runs[old.conversation])
            if new.moment not in new.run.by_moment:
                raise NotMendedError("With more put back, a conversation no longer runs.")
            if exposed(new, new.other.request) - exposed(old, old.other.request):
                raise NotMendedError(
                    f"Putting more back would show {new.first.agent} something that it must not "
                    "see. Add that to the policy's must_not_see."
                )
            pairs.append(new)
        return questions_of(pairs, self._trial.target)[0]


def _witnesses(result: ModeResult) -> list[PairCalls]:
    """Some of the requests that were answered differently, from each kind of change in turn."""
    turns = zip_longest(*(change.cases for change in result.changes))
    return [each for turn in turns for each in turn if each][:_WITNESSES]


def _needed(
    given: list[RuleRemoval], some: list[RuleRemoval], suffices: Callable[[list[RuleRemoval]], bool]
) -> list[RuleRemoval]:
    """The ones among `some` that must join `given`, where all of them together suffice."""
    if suffices(given):
        return []
    if len(some) == 1:
        return some
    left, right = some[: len(some) // 2], some[len(some) // 2 :]
    of_right = _needed(given + left, right, suffices)
    return _needed(given + of_right, left, suffices) + of_right


def _unanswered(faults: Counter[str]) -> NotMendedError:
    return NotMendedError(f"Some calls went unanswered: {shortlist(faults)}.")
