"""The shipped set of generated conversations, with its audit worked out beforehand."""

import gzip
import json

from pydantic import TypeAdapter

from ..analysis.prices import price_of
from ..importers import read_conversations
from ..locations import app_folder
from ..modes import pick_modes
from ..policy import Policy
from ..replay import versions
from ..run import DEFAULT_MODEL
from .examine import Examined, Plan
from .files import Listed

NAME = "support-desk"
LOG, POLICY, RESULTS = (
    app_folder() / "fixtures" / "sets" / f"{NAME}.{ending}"
    for ending in ("jsonl.gz", "policy.yaml", "audit.json.gz")
)
MODES = "as-recorded,as-recorded+policy,sdk-handoff-nested,sdk-handoff-no-tools,sdk-tool"
_Stored = tuple[str, list[str], dict[int, Examined]]


def log_text() -> str:
    return gzip.decompress(LOG.read_bytes()).decode()


def conversations() -> list[Listed]:
    entries = read_conversations(log_text())
    return [Listed(NAME, index, entry) for index, entry in enumerate(entries)]


def plan() -> Plan:
    policy = Policy.load(POLICY)
    return Plan(tuple(pick_modes(MODES, policy=policy)), policy, framework="sdk")


def packed(examined: dict[int, Examined], fit_lines: list[str]) -> bytes:
    stored = _basis(), fit_lines, dict(sorted(examined.items()))
    return gzip.compress(TypeAdapter(_Stored).dump_json(stored), mtime=0)


def results() -> tuple[list[str], dict[int, Examined]]:
    """What the fit reported, and each outcome. Both are empty if frameworks or prices changed."""
    basis, fit_lines, examined = TypeAdapter(_Stored).validate_json(
        gzip.decompress(RESULTS.read_bytes())
    )
    return (fit_lines, examined) if basis == _basis() else ([], {})


def _basis() -> str:
    return json.dumps([versions(), repr(price_of(DEFAULT_MODEL))])
