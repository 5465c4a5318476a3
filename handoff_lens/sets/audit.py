"""Runs a plan over every conversation of a set."""

import random
from collections.abc import Callable, Hashable, Iterable, Iterator, MutableMapping, Sequence
from dataclasses import dataclass, field, replace

from ..core.errors import InputError
from ..importers import Imported
from ..modes import Mode
from ..policy import PolicyError
from .examine import Examined, Plan, Task, examine
from .files import Damage, Listed
from .workers import Workers

SEED = 0
# Of one conversation in one mode, on an ordinary core.
_REPLAY_SECONDS = 0.17
_LONG_SECONDS = 120

Memory = MutableMapping[Hashable, Examined | bytes]
"""Earlier work on the same set: each mode's outcome, and each replay."""


@dataclass
class Audit:
    """What is known so far. Conversations are keyed by their place in the set."""

    plan: Plan
    names: list[str] = field(default_factory=list)
    planned: int = 0
    examined: dict[int, Examined] = field(default_factory=dict)
    unreadable: dict[int, str] = field(default_factory=dict)
    damage: Damage = field(default_factory=Damage)
    files: set[str] = field(default_factory=set)

    @property
    def done(self) -> int:
        return len(self.examined) + len(self.unreadable)

    def add(self, listed: Listed) -> int:
        """Make a conversation a part of the set, and return its place."""
        self.names.append(listed.name)
        self.files.add(listed.file)
        self.damage.note(listed)
        return len(self.names) - 1


def sample_of(size: int, sample: int | None = None) -> list[int]:
    """Places in a seeded, random order, so that a partial result is a fair sample too."""
    return random.Random(SEED).sample(range(size), size)[:sample]


def takes_minutes(size: int, modes: Sequence[Mode], jobs: int) -> bool:
    replays = sum(not mode.is_recorded for mode in modes)
    return size * replays * _REPLAY_SECONDS / jobs > _LONG_SECONDS


def start(conversations: Sequence[Listed], plan: Plan, places: Sequence[int]) -> Audit:
    audit = Audit(plan, planned=len(places))
    for listed in conversations:
        audit.add(listed)
    return audit


def run_audit(
    audit: Audit,
    conversations: Sequence[Listed],
    places: Sequence[int],
    workers: Workers,
    progress: Callable[[Audit], object] = lambda _: None,
    memory: Memory | None = None,
) -> Audit:
    """Fill `audit` in. With a `memory`, nothing is replayed or checked twice."""
    placed = ((place, conversations[place]) for place in places)
    _examine_each(audit, placed, workers, progress, memory)
    return audit


def audit_as_read(conversations: Iterable[Listed], plan: Plan) -> Audit:
    """Audit in this process and in the set's order, with only one file in memory at a time."""
    audit = Audit(plan)
    placed = ((audit.add(listed), listed) for listed in conversations)
    _examine_each(audit, placed, Workers())
    return audit


def _examine_each(
    audit: Audit,
    placed: Iterable[tuple[int, Listed]],
    workers: Workers,
    progress: Callable[[Audit], object] = lambda _: None,
    memory: Memory | None = None,
) -> None:
    plan = audit.plan
    known: dict[int, list[Examined]] = {}

    def tasks() -> Iterator[tuple[int, Task]]:
        for place, listed in placed:
            found = recall(memory or {}, plan, place)
            left = tuple(mode for mode in plan.modes if mode.id not in found)
            if not left:
                audit.examined[place] = _joined(list(found.values()))
            elif imported := _load(audit, listed, place):
                known[place] = list(found.values())
                packed = {m.id: (memory or {}).get(_run_key(plan, place, m)) for m in left}
                runs = {name: run for name, run in packed.items() if isinstance(run, bytes)}
                yield place, Task(imported, replace(plan, modes=left), runs, memory is not None)

    for place, result in workers.run(examine, tasks()):
        earlier = known.pop(place)
        if isinstance(result, BaseException):
            audit.unreadable[place] = why_it_failed(result)
        else:
            audit.examined[place] = _joined([*earlier, result])
            if memory is not None:
                remember(memory, plan, place, result)
        progress(audit)


def why_it_failed(error: BaseException) -> str:
    if isinstance(error, InputError | PolicyError):
        return str(error)
    if type(error).__name__ in ("TerminatedWorkerError", "KilledWorker"):
        return "its worker process died, perhaps for lack of memory."
    return f"Handoff Lens raised {type(error).__name__}: {str(error)[:200]}"


def recall(memory: Memory, plan: Plan, place: int) -> dict[str, Examined]:
    found = {mode.id: memory.get(_outcome_key(plan, place, mode)) for mode in plan.modes}
    return {name: each for name, each in found.items() if isinstance(each, Examined)}


def remember(memory: Memory, plan: Plan, place: int, result: Examined) -> None:
    for mode in plan.modes:
        if mode.id in result.outcomes:
            outcomes = {mode.id: result.outcomes[mode.id]}
            costings = {mode.id: result.costings[mode.id]}
            one = replace(result, outcomes=outcomes, costings=costings, runs={})
            memory[_outcome_key(plan, place, mode)] = one
        if mode.id in result.runs:
            memory[_run_key(plan, place, mode)] = result.runs[mode.id]


def _load(audit: Audit, listed: Listed, place: int) -> Imported | None:
    try:
        return listed.load()
    except InputError as error:
        audit.unreadable[place] = str(error)
        return None


def _run_key(plan: Plan, place: int, mode: Mode) -> Hashable:
    return place, mode, plan.splits, plan.model, plan.api


def _outcome_key(plan: Plan, place: int, mode: Mode) -> Hashable:
    return _run_key(plan, place, mode), plan.policy, plan.price


def _joined(parts: list[Examined]) -> Examined:
    outcomes = {name: outcome for part in parts for name, outcome in part.outcomes.items()}
    costings = {name: costing for part in parts for name, costing in part.costings.items()}
    return replace(parts[-1], outcomes=outcomes, costings=costings, runs={})
