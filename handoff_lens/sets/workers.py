"""Spreads work over processes, or over a Dask cluster. A worker that dies costs only its task."""

import gc
import os
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from threading import Event
from typing import Any, TypeVar

from ..core.errors import InputError

Key = TypeVar("Key")
Task = TypeVar("Task")
Result = TypeVar("Result")

MOST_JOBS = 64
_LOOK_UP_SECONDS = 0.2


@dataclass(frozen=True)
class Workers:
    """Where work runs: in `jobs` processes, on a `scheduler`'s cluster, or with neither right here.

    Setting `stopped` ends the work, and leaves what is done.
    """

    jobs: int | None = None
    scheduler: str | None = None
    stopped: Event = field(default_factory=Event)

    def run(
        self, work: Callable[[Task], Result], tasks: Iterable[tuple[Key, Task]]
    ) -> Iterator[tuple[Key, Result | BaseException]]:
        """Each task's result or failure, as it ends. Only a few tasks are held at a time."""
        if not (self.jobs or self.scheduler):
            for key, task in tasks:
                if self.stopped.is_set():
                    return
                yield key, _tried(work, task)
            return
        with ExitStack() as stack:
            slots = stack.enter_context(
                _cluster(self.scheduler) if self.scheduler else _processes(self.jobs or 1)
            )
            busy: dict[Future[Any], tuple[Key, _Slot]] = {}
            for key, task in tasks:
                while not slots and not self.stopped.is_set():
                    yield from _collect(busy, slots)
                if self.stopped.is_set():
                    return
                slot = slots.pop()
                busy[slot.submit(_tried, work, task)] = key, slot
            while busy and not self.stopped.is_set():
                yield from _collect(busy, slots)


def usual_jobs() -> int:
    """Each worker loads the frameworks, which takes memory, so a large machine is not filled."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 8)


def _tried(work: Callable[[Task], Result], task: Task) -> Result | BaseException:
    try:
        return work(task)
    except Exception as error:
        return error


class _Process(Executor):
    """A pool of one. A larger pool would fail all of its tasks when one worker dies."""

    def __init__(self) -> None:
        self._pool: Any = None

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        # Unlike the standard library's pool, loky does not run the caller's script again.
        from loky import BrokenProcessPool, ProcessPoolExecutor  # type: ignore[import-untyped]

        with suppress(BrokenProcessPool):
            if self._pool:
                return self._pool.submit(fn, *args)  # type: ignore[no-any-return]
        self._pool = ProcessPoolExecutor(1, initializer=_be_modest)
        return self.submit(fn, *args)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        if self._pool:
            self._pool.shutdown(wait=wait, kill_workers=True)


_Slot = Executor


def _be_modest() -> None:
    """A worker gives way to the pages, prints nothing into results, and leaves Ctrl-C to us."""
    if hasattr(os, "nice"):
        os.nice(15)
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(50_000)


@contextmanager
def _processes(jobs: int) -> Iterator[list[_Slot]]:
    with ExitStack() as stack:
        yield [stack.enter_context(_Process()) for _ in range(jobs)]


@contextmanager
def _cluster(address: str) -> Iterator[list[_Slot]]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: install handoff-lens[dask].") from None
    connect: Any = Client
    try:
        client = connect(address, timeout=10, set_as_default=False)
        client.wait_for_workers(1, timeout=60)
    except (OSError, ValueError) as error:
        raise InputError(
            f"--scheduler {address}: no cluster with workers answers: {error}"
        ) from None
    with client:
        # Two tasks for each thread, so that none waits for the network.
        yield [client.get_executor(pure=False)] * 2 * sum(client.nthreads().values())


def _collect(
    busy: dict[Future[Any], tuple[Key, _Slot]], slots: list[_Slot]
) -> Iterator[tuple[Key, Any]]:
    for future in wait(busy, _LOOK_UP_SECONDS, FIRST_COMPLETED).done:
        key, slot = busy.pop(future)
        slots.append(slot)
        yield key, future.exception() or future.result()
