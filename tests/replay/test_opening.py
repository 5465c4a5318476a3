import gzip
from dataclasses import replace

import pytest

from handoff_lens import compare
from handoff_lens.replay import opening
from handoff_lens.replay.opening import OPENING, opening_run
from scripts.generate_example import opening_runs
from tests.scenarios import TANGLE, column


@pytest.fixture(scope="module")
def first_screen():
    return compare("cracked-blender")


def outline(run):
    sent = [(e.moment, e.agent, e.delegation, e.request.body, e.reply.raw) for e in run.exchanges]
    return run.mode, run.passes_query, run.error, run.transfers, sent


def test_the_shipped_runs_of_the_first_screen_are_what_the_frameworks_send(first_screen):
    """If this fails, run `make example`."""
    assert gzip.decompress(OPENING.read_bytes()).decode() == opening_runs()
    for each in first_screen.columns:
        shipped = opening_run(first_screen.timeline, each.mode, first_screen.settings)
        assert outline(shipped) == outline(each.run)


def test_no_run_ships_for_another_conversation_model_or_release(first_screen, monkeypatch):
    timeline, settings = first_screen.timeline, first_screen.settings
    mode = first_screen.columns[0].mode
    assert opening_run(timeline, mode, settings)
    assert opening_run(column(TANGLE, mode.id).timeline, mode, settings) is None
    assert opening_run(timeline, mode, replace(settings, model="gpt-4o")) is None
    monkeypatch.setattr(opening, "versions", lambda: {"langgraph": "0"})
    assert opening_run(timeline, mode, settings) is None
