"""Sends calls to a real model side by side, for "Ask a real model" and for trials."""

from __future__ import annotations

import asyncio
import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from threading import Event, Thread
from typing import TYPE_CHECKING

from .answer import Answer, failure
from .budget import Budget
from .call import LiveCall
from .endpoint import Endpoint
from .post import client_for, post
from .store import AnswerStore

if TYPE_CHECKING:
    from httpx2 import AsyncClient

AT_ONCE = 4
TIMEOUT = 120.0
MOST_ATTEMPTS = 5
LONGEST_WAIT = 60
STOPPED = Answer(fault="Stopped", detail="This call was not sent.")
OVER_BUDGET = Answer(fault="Over budget", detail="This call could have passed the cost limit.")
_UNWATCHED_SECONDS = 600
_GRACE_SECONDS = 10
_TICK = 0.05


@dataclass(frozen=True)
class Sender:
    """How calls are sent. Its store and its budget serve all of its batches."""

    store: AnswerStore | None = None
    budget: Budget = field(default_factory=Budget)
    at_once: int = AT_ONCE
    """Shared out among the lanes, of which each gets at least one."""
    timeout: float = TIMEOUT

    def unanswered(self, calls: Sequence[LiveCall]) -> list[LiveCall]:
        """The calls that would really be sent: each once, and none whose answer is stored."""
        distinct = {(call.lane, call.key): call for call in calls}.values()
        return [call for call in distinct if not (self.store and self.store.get(call))]

    def start(self, calls: Sequence[LiveCall], watched: bool = False) -> Batch:
        """Start the calls and return at once.

        If they are `watched`, each after the first few waits for a fresh `Batch.seen()`.
        """
        batch = Batch(self, calls, watched)
        # A daemon, so that quitting does not wait for a server that hangs.
        Thread(target=asyncio.run, args=(batch.run(),), daemon=True).start()
        return batch

    def send(
        self, calls: Sequence[LiveCall], progress: Callable[[Batch], object] = lambda batch: None
    ) -> Batch:
        """Send the calls and wait for them. `progress` is called often, on this thread.

        Ctrl-C, or an exception from `progress`, stops the sending.
        """
        batch = self.start(calls)
        try:
            while not batch.finished.wait(4 * _TICK):
                progress(batch)
        finally:
            batch.stopped.set()
            # Calls under way are paid for, so they get a moment to reach the store.
            batch.finished.wait(_GRACE_SECONDS)
        progress(batch)
        return batch


class Batch:
    """Calls that run on a thread of their own.

    `answers` is in the order of the calls, with None for one that has not ended. Once `stopped`
    is set nothing more is sent, and the calls under way still end. `sent` counts the calls that
    went out, so neither a stored answer nor a second attempt.
    """

    def __init__(self, sender: Sender, calls: Sequence[LiveCall], watched: bool) -> None:
        self.calls, self.sent = list(calls), 0
        self.answers: list[Answer | None] = [None] * len(calls)
        self.stopped, self.finished = Event(), Event()
        self._sender, self._watched = sender, watched
        self._seen_at = 0.0
        self._unsent = STOPPED
        self._paused_until: dict[Endpoint, float] = defaultdict(float)
        self._places: dict[tuple[str, str], list[int]] = defaultdict(list)
        for place, call in enumerate(calls):
            self._places[call.lane, call.key].append(place)
        self._lanes: dict[str, deque[LiveCall]] = defaultdict(deque)
        for call in (calls[places[0]] for places in self._places.values()):
            if sender.store and (stored := sender.store.get(call)):
                self._end(call, stored)
            else:
                sender.budget.check([call])
                self._lanes[call.lane].append(call)

    @property
    def total(self) -> int:
        return len(self.answers)

    @property
    def ended(self) -> int:
        return sum(each is not None for each in self.answers)

    def by_lane(self) -> dict[str, list[Answer | None]]:
        lanes = defaultdict(list)
        for call, answer in zip(self.calls, self.answers, strict=True):
            lanes[call.lane].append(answer)
        return dict(lanes)

    def seen(self) -> None:
        """Say that someone is looking at the answers now."""
        self._seen_at = time.monotonic()

    async def run(self) -> None:
        try:
            async with AsyncExitStack() as stack:
                clients = {
                    endpoint: await stack.enter_async_context(client_for(endpoint))
                    for endpoint in {call.endpoint for call in self.calls}
                }
                share = max(1, self._sender.at_once // (len(self._lanes) or 1))
                lanes = [*self._lanes.values()] * share
                await asyncio.gather(*(self._work(lane, clients) for lane in lanes))
        except Exception as error:
            self._halt(failure("Not sent", str(error), self.calls[0].endpoint))
        finally:
            self.answers[:] = [each or self._unsent for each in self.answers]
            self.finished.set()

    async def _work(self, lane: deque[LiveCall], clients: dict[Endpoint, AsyncClient]) -> None:
        free_since = 0.0
        while lane and not self.stopped.is_set():
            call = lane.popleft()
            try:
                await self._ask(call, clients[call.endpoint], free_since)
            except Exception as error:
                # Such as a full disk. More answers would be paid for and lost.
                self._sender.budget.release(call)
                self._halt(failure("Not sent", str(error), call.endpoint))
            free_since = time.monotonic()

    async def _ask(self, call: LiveCall, client: AsyncClient, free_since: float) -> None:
        budget, store = self._sender.budget, self._sender.store
        for number in range(MOST_ATTEMPTS):
            if not await self._may_send(call, free_since):
                if number:
                    break
                return
            self.sent += number == 0
            attempt = await post(client, call, self._sender.timeout)
            if attempt.may_be_billed:
                budget.settle(call, attempt.answer)
            else:
                budget.release(call)
            wait = 2**number if attempt.wait is None else attempt.wait
            if not attempt.is_rate_limited:
                break
            if wait > LONGEST_WAIT:
                self._halt(Answer(fault="Not sent", detail=f"The server asks to wait {wait:g} s."))
            # The limit is the account's, so every call to that server waits.
            free_since = time.monotonic() + wait
            self._paused_until[call.endpoint] = max(self._paused_until[call.endpoint], free_since)
        self._end(call, attempt.answer)
        # A failure is asked again next time, but for one that would only hit the same limit.
        if store and (attempt.answer.cut_short or not attempt.answer.fault):
            store.put(call, attempt.answer)

    async def _may_send(self, call: LiveCall, free_since: float) -> bool:
        """Wait for the call's turn, and reserve its cost. False if the batch stops first."""
        budget = self._sender.budget
        while not self.stopped.is_set():
            now = time.monotonic()
            due = max(free_since, self._paused_until[call.endpoint])
            if self._watched and self._seen_at < due:
                if now > due + _UNWATCHED_SECONDS:
                    self._halt(STOPPED)
            elif now >= due:
                if budget.reserve(call):
                    return True
                # Calls under way mostly cost less than was reserved, which makes room.
                if not budget.has_reservations:
                    self._halt(OVER_BUDGET)
            await asyncio.sleep(_TICK)
        return False

    def _end(self, call: LiveCall, answer: Answer) -> None:
        for place in self._places[call.lane, call.key]:
            self.answers[place] = answer

    def _halt(self, reason: Answer) -> None:
        self._unsent = reason
        self.stopped.set()
