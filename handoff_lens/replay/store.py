"""Keeps the runs of shipped fixtures on disk, so that a start need not load the frameworks.

Those of the first screen ship with the app, so that the very first start need not either. A cache
is only ever a shortcut: whatever goes wrong with it, the run is simply replayed.
"""

import gzip
import hashlib
import json
import os
import tempfile
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from ..core.messages import read_message
from ..locations import app_folder
from ..request import RequestReader
from ..run import Exchange, Run
from . import versions

FOLDER_VARIABLE = "HANDOFF_LENS_CACHE"
OPENING = app_folder() / "fixtures" / "sets" / "opening.runs.json.gz"
_MOST_FILES = 400


def load_run(key: str) -> Run | None:
    try:
        # zlib carries a checksum, so a damaged file fails here and is never shown.
        mode, passes_query, error, routes, sent = _opening().get(_named(key)) or json.loads(
            zlib.decompress(_path(key).read_bytes())
        )
        reader = RequestReader()
        exchanges = (
            Exchange(moment, agent, delegation, reader.read(body), read_message(reply))
            for moment, agent, delegation, body, reply in sent
        )
        return Run(mode, tuple(exchanges), passes_query, error, frozenset(routes))
    except (OSError, RuntimeError, ValueError, TypeError, zlib.error):
        return None


def opening_text(runs: dict[str, Run]) -> str:
    """What `OPENING` holds for some runs, by their keys. A test checks it against a replay."""
    return json.dumps({_named(key): _fields(run) for key, run in runs.items()})


def save_run(key: str, run: Run) -> None:
    data = zlib.compress(json.dumps(_fields(run)).encode(), 1)
    with suppress(OSError, RuntimeError):
        path = _path(key)
        path.parent.mkdir(parents=True, exist_ok=True)
        # Written aside and then renamed, so that another server never reads half a file.
        with tempfile.NamedTemporaryFile(dir=path.parent, suffix=".run", delete=False) as file:
            file.write(data)
        Path(file.name).replace(path)
        newest_first = sorted(path.parent.glob("*.run"), key=lambda each: -each.stat().st_mtime)
        for stale in newest_first[_MOST_FILES:]:
            stale.unlink()


def _fields(run: Run) -> list[object]:
    sent = [[e.moment, e.agent, e.delegation, e.request.body, e.reply.raw] for e in run.exchanges]
    return [run.mode, run.passes_query, run.error, sorted(run.transfers), sent]


def _named(key: str) -> str:
    """Other releases of the frameworks may send other requests."""
    return hashlib.sha256(f"{versions()}{key}".encode()).hexdigest()


@cache
def _opening() -> dict[str, list[Any]]:
    with suppress(OSError, EOFError, ValueError, zlib.error):
        return dict(json.loads(gzip.decompress(OPENING.read_bytes())))
    return {}


def _path(key: str) -> Path:
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = Path(os.environ.get(FOLDER_VARIABLE) or caches / "handoff-lens")
    return folder / f"{hashlib.sha256(f'{_code_version()}{key}'.encode()).hexdigest()}.run"


@cache
def _code_version() -> str:
    """Our source itself, since a checkout changes without its version number."""
    digest = hashlib.sha256(json.dumps(versions()).encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()
