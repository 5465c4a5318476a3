"""Audits of many conversations: their time, their memory, and what they cost other visitors."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from handoff_lens.sets import example

from .measurement import Measurement

_IMPORT = """
import sys
from handoff_lens.sets.files import conversations_in
for listed in conversations_in([sys.argv[1]]):
    listed.load()
"""
# The largest process counts, be it the command or one of its workers.
_AUDIT = """
import json, resource, sys
from benchmarks.measurement import peak_megabytes
from handoff_lens.cli import main
assert main(["audit", *sys.argv[1:]]) == 0
peak = max(peak_megabytes(), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
print(json.dumps([peak, bool({"agents", "langgraph"} & sys.modules.keys())]))
"""


def audits() -> Iterator[Measurement]:
    with tempfile.TemporaryDirectory() as folder:
        small, large = (str(write_log(Path(folder), size)) for size in (200, 2000))
        recorded = ["--modes", "as-recorded,as-recorded+policy", "--policy", str(example.POLICY)]
        alone, _ = _timed(_IMPORT, large)
        seconds, (_, has_framework) = _timed(_AUDIT, large, *recorded)
        if has_framework:
            raise SystemExit("An audit of recorded requests loaded a framework.")
        yield Measurement("audit of 2,000 as recorded, against the import", seconds, alone, "s", 3)
        (few, (less, _)), (many, (more, _)) = (
            _timed(_AUDIT, log, "--modes", "sdk-handoff") for log in (small, large)
        )
        yield Measurement("audit of 2,000 against 200, time", many, few, "s", 11)
        yield Measurement("audit of 2,000 against 200, memory", more, less, "MB", 1.5)


def jobs() -> Iterator[Measurement]:
    """Each worker first loads the frameworks, so a small set gains less."""
    with tempfile.TemporaryDirectory() as folder:
        log, modes = write_log(Path(folder), 600), "sdk-handoff,sdk-tool,sdk-handoff-nested"
        one, two = (_timed(_AUDIT, str(log), "--modes", modes, "--jobs", n)[0] for n in "12")
    yield Measurement("600 conversations with 2 jobs, against 1", two, one, "s", 1 / 1.7)


def write_log(folder: Path, size: int) -> Path:
    """The shipped set over and over, each round under ids of its own."""
    calls = [json.loads(line) for line in example.log_text().splitlines()]
    names = list(dict.fromkeys(call["conversation"] for call in calls))
    path = folder / f"{size}.jsonl"
    with path.open("w") as file:
        for number in range(size):
            for call in (
                each for each in calls if each["conversation"] == names[number % len(names)]
            ):
                line = json.dumps({**call, "conversation": str(number)})
                print(line.replace('"call_', f'"call_{number}'), file=file)
    return path


def _timed(program: str, *arguments: str) -> tuple[float, tuple[float, bool]]:
    start = time.perf_counter()
    lines = subprocess.check_output([sys.executable, "-c", program, *arguments]).splitlines()
    peak, has_framework = json.loads(lines[-1]) if lines else (0, False)
    return time.perf_counter() - start, (peak, has_framework)
