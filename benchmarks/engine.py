"""Replay and analysis against the bare frameworks, and peak memory."""

import asyncio
import json
import subprocess
import sys
import time
from collections import defaultdict, deque
from collections.abc import Iterator

import httpx2

from handoff_lens import Comparison, Scenario, compare
from handoff_lens.modes import DEFAULT_MODES
from handoff_lens.replay import build
from handoff_lens.replay.script import Script
from handoff_lens.replay.wire import Wire, response_to
from handoff_lens.run import Settings
from handoff_lens.views.board import board
from handoff_lens.views.labels import opening_moment

from .conversation import conversation
from .measurement import Measurement, peak_megabytes


class _CannedWire(Wire):
    """The mock client: it hands out ready replies, and neither reads nor keeps a request."""

    replies: dict[str, deque[bytes]]

    def transport(self, agent: str, *, summarises: bool = False) -> httpx2.MockTransport:
        headers, queue = {"content-type": "application/json"}, self.replies[agent]
        return httpx2.MockTransport(
            lambda _: httpx2.Response(200, content=queue.popleft(), headers=headers)
        )


def overhead() -> Iterator[Measurement]:
    _analysed(20)  # Loads the frameworks, which both sides need.
    for messages, repeats in ((100, 5), (1000, 1)):
        ours, bare = [], []
        for _ in range(repeats):
            start = time.perf_counter()
            comparison = _analysed(messages)
            ours.append(time.perf_counter() - start)
            bare.append(_bare(comparison))
        yield Measurement(
            f"replay and analysis, {messages:,} messages", min(ours), min(bare), "s", 1.25
        )


def memory() -> Iterator[Measurement]:
    command = [sys.executable, "-m", __name__]
    large, small = (float(subprocess.check_output([*command, size])) for size in ("1000", "100"))
    yield Measurement("peak memory, 1,000 messages against 100", large, small, "MB", 2)


def _analysed(messages: int) -> Comparison:
    """All that the Compare page does: replay, count, check, price, align and draw."""
    comparison = compare(Scenario.model_validate(conversation(messages)), DEFAULT_MODES)
    board(comparison, opening_moment(comparison.timeline))
    return comparison


def _bare(comparison: Comparison) -> float:
    seconds = 0.0
    for column in comparison.columns:
        wire = _CannedWire(Script(comparison.timeline, column.mode), Settings())
        wire.replies = defaultdict(deque)
        for exchange in column.run.exchanges:
            wire.replies[exchange.agent].append(json.dumps(response_to(exchange)).encode())
        start = time.perf_counter()
        asyncio.run(build(wire)())
        seconds += time.perf_counter() - start
    return seconds


if __name__ == "__main__":
    _analysed(int(sys.argv[1]))
    print(peak_megabytes())
