"""The first screen's runs, which ship with the app so that a start need not load the frameworks."""

import gzip
import hashlib
import json
from functools import cache
from typing import Any

from ..core.messages import read_message
from ..locations import app_folder
from ..modes import Mode
from ..request import RequestReader
from ..run import Exchange, Run, Settings
from ..timeline import Timeline
from . import versions

OPENING = app_folder() / "fixtures" / "sets" / "opening.runs.json.gz"


def opening_run(timeline: Timeline, mode: Mode, settings: Settings) -> Run | None:
    """The run that ships for exactly this conversation, mode and settings, if there is one."""
    stored = _stored().get(_key(timeline, mode, settings))
    if stored is None:
        return None
    passes_query, error, transfers, sent = stored
    reader = RequestReader()
    exchanges = (
        Exchange(moment, agent, delegation, reader.read(body), read_message(reply))
        for moment, agent, delegation, body, reply in sent
    )
    return Run(mode.id, tuple(exchanges), passes_query, error, frozenset(transfers))


def opening_text(timeline: Timeline, runs: dict[Mode, Run], settings: Settings) -> str:
    """What `OPENING` holds for some runs. A test checks it against a replay."""
    return json.dumps({_key(timeline, mode, settings): _fields(run) for mode, run in runs.items()})


def _fields(run: Run) -> list[object]:
    sent = [[e.moment, e.agent, e.delegation, e.request.body, e.reply.raw] for e in run.exchanges]
    return [run.passes_query, run.error, sorted(run.transfers), sent]


def _key(timeline: Timeline, mode: Mode, settings: Settings) -> str:
    # Other releases of the frameworks may send other requests.
    return hashlib.sha256(repr((versions(), timeline.digest, mode, settings)).encode()).hexdigest()


@cache
def _stored() -> dict[str, list[Any]]:
    return dict(json.loads(gzip.decompress(OPENING.read_bytes())))
