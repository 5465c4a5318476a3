"""Spreads work over processes, or over a Dask cluster. A worker that dies costs only its task."""

import gc
import os
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, Pipe
from threading import Event, Thread
from typing import Any, TypeVar

from ..core.errors import InputError

KeyT = TypeVar("KeyT")
TaskT = TypeVar("TaskT")
ResultT = TypeVar("ResultT")

MOST_JOBS = 64
_POLL_SECONDS = 0.2
_CONNECT_SECONDS = 10
_WORKER_WAIT_SECONDS = 60


@dataclass(frozen=True)
class Workers:
    """Where work runs: in `jobs` processes, on a `scheduler`'s cluster, or with neither right here.

    Setting `stopped` ends the work, and leaves what is done.
    """

    jobs: int | None = None
    scheduler: str | None = None
    stopped: Event = field(default_factory=Event)

    def run(
        self, work: Callable[[TaskT], ResultT], tasks: Iterable[tuple[KeyT, TaskT]]
    ) -> Iterator[tuple[KeyT, ResultT | BaseException]]:
        """Each task's result or failure, as it ends. Only a few tasks are held at a time."""
        if not (self.jobs or self.scheduler):
            for key, task in tasks:
                if self.stopped.is_set():
                    return
                yield key, _tried(work, task)
            return
        with _cluster(self.scheduler) if self.scheduler else _processes(self.jobs or 1) as pool:
            for key, task in tasks:
                while not pool.free and not self.stopped.is_set():
                    yield from pool.collect()
                if self.stopped.is_set():
                    return
                pool.submit(key, work, task)
            while pool.busy and not self.stopped.is_set():
                yield from pool.collect()


def usual_jobs() -> int:
    """Each worker loads the frameworks, which takes memory, so a large machine is not filled."""
    from loky import cpu_count  # type: ignore[import-untyped]

    return min(int(cpu_count()), 8)


def _tried(work: Callable[[TaskT], ResultT], task: TaskT) -> ResultT | BaseException:
    try:
        return work(task)
    except Exception as error:
        return error


class _Pool:
    """Gives each free executor one task. `check_alive` raises if no result can come any more."""

    def __init__(self, free: list[Executor], check_alive: Callable[[], None] = lambda: None):
        self.free, self._check_alive = free, check_alive
        self.busy: dict[Future[Any], tuple[Executor, Any, Any, Any]] = {}

    def submit(self, key: Any, work: Any, task: Any) -> None:
        executor = self.free.pop()
        self.busy[executor.submit(_tried, work, task)] = executor, key, work, task

    def collect(self) -> Iterator[tuple[Any, Any]]:
        done = wait(self.busy, _POLL_SECONDS, FIRST_COMPLETED).done
        if not done:
            self._check_alive()
        for future in done:
            executor, key, work, task = self.busy.pop(future)
            self.free.append(executor)
            if future.cancelled():
                # A cluster that restarts cancels all its tasks, so they are sent again.
                self._check_alive()
                self.submit(key, work, task)
            else:
                yield key, future.exception() or future.result()


class _Process(Executor):
    """A pool of one. A larger pool would fail all of its tasks when one worker dies."""

    def __init__(self, to_parent: Connection) -> None:
        self._to_parent = to_parent
        self._pool: Any = None

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        # Unlike the standard library's pool, loky does not run the caller's script again.
        from loky import BrokenProcessPool, ProcessPoolExecutor

        with suppress(BrokenProcessPool):
            if self._pool:
                return self._pool.submit(fn, *args)  # type: ignore[no-any-return]
        self._pool = ProcessPoolExecutor(1, initializer=_start_worker, initargs=[self._to_parent])
        return self.submit(fn, *args)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        if self._pool:
            self._pool.shutdown(wait=wait, kill_workers=True)


def _start_worker(to_parent: Connection) -> None:
    """A worker runs at a low priority, prints to standard error, and leaves Ctrl-C to us."""
    if hasattr(os, "nice"):
        os.nice(15)
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(50_000)
    Thread(target=_end_with_parent, args=[to_parent], daemon=True).start()


def _end_with_parent(to_parent: Connection) -> None:
    """Nothing is ever sent on this pipe. It closes when the parent ends, however that happens."""
    with suppress(EOFError):
        to_parent.recv_bytes()
    os._exit(1)


@contextmanager
def _processes(jobs: int) -> Iterator[_Pool]:
    workers_end, parents_end = Pipe(duplex=False)
    with workers_end, parents_end, ExitStack() as stack:
        yield _Pool([stack.enter_context(_Process(workers_end)) for _ in range(jobs)])


@contextmanager
def _cluster(address: str) -> Iterator[_Pool]:
    try:
        from distributed import Client
        from distributed.client import ClosedClientError
    except ImportError:
        raise InputError("--scheduler needs Dask: install handoff-lens[dask].") from None
    connect: Any = Client
    try:
        client = connect(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        client.wait_for_workers(1, timeout=_WORKER_WAIT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(
            f"--scheduler {address}: no cluster with workers answers: {error}"
        ) from None
    lost = InputError(f"--scheduler {address}: the cluster stopped, and did not come back.")

    def check_alive() -> None:
        # While the client is reconnecting, it holds on to the tasks that it is given.
        if client.status == "connecting":
            return
        if client.status != "running":
            raise lost
        try:
            client.wait_for_workers(1, timeout=_WORKER_WAIT_SECONDS)
        except TimeoutError:
            raise lost from None
        except OSError:
            # The connection has just dropped, and the client's status will tell how that ends.
            return

    with client:
        try:
            # Two tasks for each thread, so that none waits for the network.
            executors = [client.get_executor(pure=False)] * 2 * sum(client.nthreads().values())
            yield _Pool(executors, check_alive)
        except ClosedClientError:
            raise lost from None
