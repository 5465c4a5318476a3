"""The requests that differ between two modes, and a seeded sample of them."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ...analysis.expectations import Expectations
from ...analysis.left_out import Loss, left_out, losses_by_request
from ...comparison import run_of
from ...core.errors import InputError
from ...importers import Imported
from ...modes import Mode
from ...request import Request
from ...run import Exchange, Run, settings_for
from ..audit import SEED, sample_of
from ..examine import Plan
from ..files import Listed

SAMPLE = 40
# More conversations are read than are asked about, so that the rarer steps are among them.
_READ_FOR_EACH = 3
# A step that may decide something is asked this many times as often as one that does not.
_DECIDING_WEIGHT = 4

Progress = Callable[[str, int, int], object]


@dataclass(frozen=True, eq=False)
class TriedConversation:
    """One conversation of the set, with its run in the first mode."""

    place: int
    name: str
    imported: Imported
    expectations: Expectations
    first: Run

    def run(self, mode: Mode, plan: Plan) -> Run:
        return _run(self.imported, self.expectations, mode, plan)


@dataclass(frozen=True, eq=False)
class Pair:
    """One request as the first mode sends it, and as the mode of `run` does.

    `lost` is what only the second lacks. It `is_new` if the agent had not lacked all that before.
    """

    conversation: TriedConversation
    moment: str
    run: Run
    lost: tuple[Loss, ...] = ()
    is_new: bool = False

    @property
    def first(self) -> Exchange:
        return self.conversation.first.by_moment[self.moment]

    @property
    def other(self) -> Exchange:
        return self.run.by_moment[self.moment]


@dataclass(frozen=True)
class FoundPairs:
    """The pairs of each mode but the first, by its id, and the conversations that gave none.

    `doubts` says why a mode cannot pass, whatever the answers are.
    """

    pairs: dict[str, list[Pair]]
    doubts: dict[str, str]
    unreadable: list[tuple[str, str]]


def find_pairs(
    conversations: Sequence[Listed], plan: Plan, size: int, progress: Progress = lambda *_: None
) -> FoundPairs:
    """Read conversations in a seeded order, until each mode has enough for a sample of `size`."""
    found = FoundPairs({mode.id: [] for mode in plan.modes[1:]}, {}, [])
    differing: Counter[str] = Counter()
    for done, place in enumerate(sample_of(len(conversations))):
        wanting = [mode for mode in plan.modes[1:] if differing[mode.id] < _READ_FOR_EACH * size]
        if not wanting:
            break
        progress("Finding requests that differ", done, len(conversations))
        listed = conversations[place]
        try:
            imported, expectations = plan.prepared(listed.load())
            first = _run(imported, expectations, plan.modes[0], plan)
            conversation = TriedConversation(place, listed.name, imported, expectations, first)
            runs = [conversation.run(mode, plan) for mode in wanting]
        except InputError as error:
            found.unreadable.append((listed.name, str(error)))
            continue
        for mode, run in zip(wanting, runs, strict=True):
            pairs = _pairs(conversation, run)
            found.pairs[mode.id] += pairs
            differing[mode.id] += bool(pairs)
            if run.error and not first.error:
                found.doubts[mode.id] = f"It cannot run {listed.name} to the end."
            elif left_out(expectations, mode, replace(run, exchanges=()), ()).unstated:
                found.doubts[mode.id] = "It trims a guardrail's or a summariser's call, untried."
    if len(found.unreadable) == len(conversations):
        raise InputError("{}: {}".format(*found.unreadable[0]))
    return found


def sample_pairs(pairs: Sequence[Pair], size: int) -> list[Pair]:
    """A seeded sample in which each kind of step has its turn, spread over the conversations.

    A plain random sample would be mostly small talk, and drown the one request that decides.
    """
    shuffled = random.Random(SEED).sample(pairs, len(pairs))
    kinds: dict[object, list[Pair]] = defaultdict(list)
    next_steps: dict[object, set[tuple[str, ...]]] = defaultdict(set)
    for pair in shuffled:
        kinds[_situation(pair), _tools_called(pair)].append(pair)
        next_steps[_situation(pair)].add(_tools_called(pair))

    has_losses = any(pair.lost for pair in pairs)

    def weight(pair: Pair) -> int:
        if has_losses and not pair.lost:
            # It is only formatted in another way.
            return 1
        is_a_fork = len(next_steps[_situation(pair)]) > 1
        signs = is_a_fork + bool(_tools_called(pair) or pair.is_new)
        return max(1, _DECIDING_WEIGHT * signs)

    turns = [
        ((turn + 0.5) / weight(kind[0]), kind)
        for kind in kinds.values()
        for turn in range(len(kind))
    ]
    sample: list[Pair] = []
    used: Counter[TriedConversation] = Counter()
    for _, kind in sorted(turns, key=lambda turn: turn[0])[:size]:
        pair = min(kind, key=lambda each: used[each.conversation])
        kind.remove(pair)
        used[pair.conversation] += 1
        sample.append(pair)
    return sample


def _run(imported: Imported, expectations: Expectations, mode: Mode, plan: Plan) -> Run:
    settings = settings_for(imported.scenario, plan.model, plan.api)
    return run_of(imported, expectations.timeline, mode, settings)


def _pairs(conversation: TriedConversation, run: Run) -> list[Pair]:
    first, expectations = conversation.first, conversation.expectations
    before, after = (losses_by_request(expectations, each) for each in (first, run))
    pairs = []
    lacked: dict[str, set[Loss]] = {}
    for moment, other in run.by_moment.items():
        if moment in first.by_moment and first.by_moment[moment].request.body != other.request.body:
            lost = after[moment] - before[moment]
            is_new = other.agent not in lacked or not lost <= lacked[other.agent]
            lacked.setdefault(other.agent, set()).update(lost)
            pairs.append(Pair(conversation, moment, run, tuple(sorted(lost)), is_new))
    return pairs


def _situation(pair: Pair) -> tuple[str, str, bool, bool]:
    return pair.first.agent, _last_tool(pair.first.request), pair.is_new, bool(pair.lost)


def _last_tool(request: Request) -> str:
    """The tool that was called last since the user spoke, if any was."""
    for message in reversed(request.messages):
        if calls := [part.name for part in message.parts if part.kind == "call"]:
            return calls[-1]
        if message.starts_turn:
            break
    return ""


def _tools_called(pair: Pair) -> tuple[str, ...]:
    return tuple(sorted({part.name for part in pair.first.reply.parts if part.kind == "call"}))
