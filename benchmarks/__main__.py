"""`make bench`: each figure beside what it is measured against, as a Markdown table."""

import os
import sys
from collections.abc import Iterator

from scripts.browser import chromium

from . import app, detectors, engine, files, policy, sets
from .measurement import Measurement


def main(wanted: list[str]) -> None:
    """`wanted` names the parts to run. With none, all run."""
    # Installed libraries have their bytecode. Without ours, each start would compile our source.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print("| what | Handoff Lens | against | ratio | target |\n|---|---|---|---|---|")
    with chromium() as browser:
        for in_browser in (app.starts, app.clicks, app.visitors, app.during_an_audit):
            _report(in_browser.__name__, in_browser(browser), wanted)
    # Playwright has an event loop of its own, so these wait until it is gone.
    for measure in (
        engine.overhead,
        engine.memory,
        files.refusals,
        files.loads,
        policy.policy_calls,
        policy.field_values,
        detectors.detectors,
        sets.audits,
        sets.jobs,
    ):
        _report(measure.__name__, measure(), wanted)


def _report(name: str, results: Iterator[Measurement], wanted: list[str]) -> None:
    if name in wanted or not wanted:
        for result in results:
            print(result, flush=True)


main(sys.argv[1:])
