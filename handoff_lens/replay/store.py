"""Keeps the runs of shipped fixtures on disk, so that a start need not load the frameworks.

A cache is only ever a shortcut: whatever goes wrong with it, the run is simply replayed.
"""

import hashlib
import json
import os
import tempfile
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

from ..request import RequestReader, read_message
from ..run import Exchange, Run
from . import versions

FOLDER_VARIABLE = "HANDOFF_LENS_CACHE"
_MOST_FILES = 400


def load_run(key: str) -> Run | None:
    try:
        # zlib carries a checksum, so a damaged file fails here and is never shown.
        mode, passes_query, error, routes, sent = json.loads(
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


def save_run(key: str, run: Run) -> None:
    sent = [[e.moment, e.agent, e.delegation, e.request.body, e.reply.raw] for e in run.exchanges]
    fields = [run.mode, run.passes_query, run.error, sorted(run.transfers), sent]
    data = zlib.compress(json.dumps(fields).encode(), 1)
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
