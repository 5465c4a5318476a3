"""What a trial's answers come to. Nothing here quotes a conversation or an answer."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ...analysis.best import Trials
from ...analysis.column import State
from ...analysis.left_out import LeftOut, Loss
from ...core.messages import Part
from ...live.answer import Answer
from ...live.sender import STOPPED, Batch
from ...modes import Mode
from ...text.words import counted, listed
from ..advice import Advice, advise
from ..totals import Totals
from .evidence import Agreement, TrialEvidence, weigh
from .questions import PairCalls, Trial
from .steps import StepReader

# The requests that go unanswered may be just the harmed ones, so a pass allows few of them.
_MOST_UNANSWERED = 0.1
_CUT_SHORT = "Cut short"

Answers = Mapping[str, Answer]
"""By the key of the call."""


@dataclass(frozen=True)
class Compared:
    """One question's three answers. The tools are those that the first and the other one call."""

    question: PairCalls
    again: bool
    other: bool
    invented: int
    first_tools: tuple[str, ...]
    other_tools: tuple[str, ...]


@dataclass(frozen=True)
class ChangedAction:
    """One way in which a mode acts differently where the first mode agreed with itself.

    Unless the mode `fails`, that may be chance.
    """

    mode: Mode
    fails: bool
    agent: str
    first_tools: tuple[str, ...]
    other_tools: tuple[str, ...]
    lost: tuple[Loss, ...]
    cases: list[PairCalls] = field(default_factory=list, compare=False)

    @property
    def left_out(self) -> list[str]:
        """Each field by its name, and the rest in words."""
        rest = LeftOut(tuple(loss for loss in self.lost if loss[0] != "field"))
        fields = [name for kind, name in self.lost if kind == "field"]
        if rest.is_harmless:
            return fields or (["its secrets"] if rest.losses else [])
        return [*fields, rest.words]


@dataclass(frozen=True)
class ModeResult:
    """`unanswered` counts the sampled requests that were not compared, by the reason."""

    mode: Mode
    compared: list[Compared]
    evidence: TrialEvidence
    unanswered: Counter[str]

    @property
    def state(self) -> State:
        return self.evidence.state

    @property
    def asked(self) -> int:
        return len(self.compared)

    @property
    def same(self) -> int:
        return sum(each.other for each in self.compared)

    @property
    def invented(self) -> int:
        return sum(each.invented for each in self.compared)

    @property
    def could_not_ask(self) -> bool:
        return self.state == "unchecked" and _lacks_answers(self.asked, self.unanswered)

    @property
    def changes(self) -> list[ChangedAction]:
        groups: dict[ChangedAction, ChangedAction] = {}
        for each in self.compared:
            if each.again and not each.other:
                pair, tools = each.question.pair, (each.first_tools, each.other_tools)
                change = ChangedAction(
                    self.mode, self.state == "failed", pair.first.agent, *tools, pair.lost
                )
                groups.setdefault(change, change).cases.append(each.question)
        return sorted(groups, key=lambda change: -len(change.cases))


@dataclass(frozen=True)
class Result:
    """The first mode against itself, and the `others` against it, on `models`."""

    first: Mode
    others: list[ModeResult]
    models: list[str]

    @property
    def floor(self) -> ModeResult:
        """It passes by being the measure, once any other mode could be judged against it."""
        compared = {
            (each.question.pair.conversation.place, each.question.pair.moment): replace(
                each, other=each.again, invented=0
            )
            for other in self.others
            for each in other.compared
        }
        is_used = any(other.state != "unchecked" for other in self.others)
        why, count = "It is compared with itself.", len({place for place, _ in compared})
        evidence = TrialEvidence("passed" if is_used else "unchecked", why, count)
        return ModeResult(self.first, list(compared.values()), evidence, Counter())

    @property
    def modes(self) -> list[ModeResult]:
        return [self.floor, *self.others]

    @property
    def changes(self) -> list[ChangedAction]:
        changes = (change for other in self.others for change in other.changes)
        return sorted(changes, key=lambda change: -len(change.cases))

    def ids(self, state: State) -> frozenset[str]:
        return frozenset(other.mode.id for other in self.others if other.state == state)


def answers_of(batch: Batch) -> dict[str, Answer]:
    return {c.key: answer or STOPPED for c, answer in zip(batch.calls, batch.answers, strict=True)}


def _fault_of(answer: Answer) -> str:
    return _CUT_SHORT if answer.cut_short else answer.fault


def result_of(trial: Trial, answers: Answers) -> Result:
    others = [_judged(trial, mode, answers) for mode in trial.plan.modes[1:]]
    return Result(trial.plan.modes[0], others, sorted({call.model for call in trial.calls}))


def compare_answers(question: PairCalls, answers: Answers) -> Compared | str:
    """The comparison or, if one of the three calls failed, its fault."""
    three = [answers[call.key] for call in question.calls]
    if fault := next(filter(None, map(_fault_of, three)), ""):
        return fault
    first, again, other = (answer.parts for answer in three)
    reader = StepReader(question.pair)
    step = reader.step(first)
    is_same = reader.step(other) == step
    return Compared(
        question,
        again=reader.step(again) == step,
        other=is_same,
        invented=0 if is_same else reader.invented(first, other),
        first_tools=_tools(first, question),
        other_tools=_tools(other, question),
    )


def advise_after(result: Result | None, totals: Totals, tolerance: float, runs: int) -> Advice:
    """An audit's advice, in which a passed trial earns the tick and a failed one bars it."""
    if result is None:
        return advise(totals, tolerance, runs)
    first = next(each for each in totals.modes if each.mode.id == result.first.id)
    # To act like a mode that has not earned the tick itself shows nothing.
    passed = frozenset() if first.left_out.unstated else result.ids("passed")
    advice = advise(totals, tolerance, runs, Trials(passed, result.ids("failed")))
    models, said = listed(result.models), [advice.rest]
    if advice.best and advice.best.mode.id in passed:
        said.append(f"It passed a trial on {models}, which holds for this policy, set and model.")
    if failed := [each.mode.title for each in result.others if each.state == "failed"]:
        said.append(f"On {models}, the agents act differently under {listed(failed)}.")
    return replace(advice, rest=" ".join(said))


def _judged(trial: Trial, mode: Mode, answers: Answers) -> ModeResult:
    each = [compare_answers(question, answers) for question in trial.questions[mode.id]]
    compared = [one for one in each if isinstance(one, Compared)]
    unanswered = Counter(one for one in each if isinstance(one, str)) + trial.skipped[mode.id]
    agreements = [Agreement(c.question.pair.conversation, c.again, c.other) for c in compared]
    evidence, doubt = weigh(agreements, len(trial.questions)), trial.found.doubts.get(mode.id)
    if _lacks_answers(len(compared), unanswered):
        total = len(compared) + unanswered.total()
        doubt = f"{unanswered.total():,} of {counted(total, 'request')} went unanswered."
    elif not (each or doubt):
        doubt = "None of its requests differs from the first mode's."
    if doubt and evidence.state != "failed":
        evidence = replace(evidence, state="unchecked", why=doubt)
    return ModeResult(mode, compared, evidence, unanswered)


def _lacks_answers(compared: int, unanswered: Counter[str]) -> bool:
    return unanswered.total() > _MOST_UNANSWERED * (compared + unanswered.total())


def _tools(answer: Sequence[Part], question: PairCalls) -> tuple[str, ...]:
    """A name that the model made up is not shown, since it could hold anything."""
    requests = question.pair.first.request, question.pair.other.request
    known = {tool.get("function", tool).get("name") for each in requests for tool in each.tools}
    names = {p.name if p.name in known else "an unknown tool" for p in answer if p.kind == "call"}
    return tuple(sorted(names))
