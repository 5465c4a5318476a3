"""The library leaves its caller's process as it was, and its results can leave that process."""

import logging
import os
import pickle
import subprocess
import sys
import threading

import pytest

from handoff_lens import InputError, compare
from handoff_lens.analysis.column import Column
from handoff_lens.core import limits
from handoff_lens.importers import read_conversations
from handoff_lens.modes.custom import custom_modes
from tests.conftest import ROOT

UNTOUCHED = """
import os, warnings
from handoff_lens import compare
before = dict(os.environ), list(warnings.filters)
result = compare("cracked-blender", "sdk-tool,graph-supervisor")
assert [column.run.error for column in result.columns] == [None, None]
assert (dict(os.environ), list(warnings.filters)) == before
"""
HANGING = """
from handoff_lens import compare
from handoff_lens.core import limits
from handoff_lens.modes.custom import custom_modes
limits.FILTER_SECONDS = 0.2
print(compare("cracked-blender", custom_modes([{spec!r}])).columns[0].run.error)
"""


def python(program, **env):
    command, env = [sys.executable, "-c", program], {**os.environ, **env}
    return subprocess.run(command, env=env, cwd=ROOT, capture_output=True, text=True, timeout=120)


def test_compare_keeps_the_environment_and_the_warning_filters():
    done = python(UNTOUCHED, LANGCHAIN_TRACING="true", LANGCHAIN_HANDLER="langchain")
    assert (done.returncode, done.stderr) == (0, "")


def test_exit_does_not_wait_for_a_filter_that_hangs(tmp_path):
    (tmp_path / "slow.py").write_text("import time\ndef keep(data): time.sleep(9999)")
    done = python(HANGING.format(spec=f"sdk:{tmp_path / 'slow.py'}:keep"))
    assert "keep gave no result in 0.2 seconds" in done.stdout


@pytest.mark.parametrize("kind", ["def", "async def"])
def test_a_filter_that_loops_is_ended(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(limits, "FILTER_SECONDS", 0.2)
    (tmp_path / "loop.py").write_text(f"{kind} keep(messages):\n    while True: pass")
    before = set(threading.enumerate())
    column = compare("cracked-blender", custom_modes([f"{tmp_path / 'loop.py'}:keep"])).columns[0]
    assert "keep gave no result" in column.run.error
    for thread in set(threading.enumerate()) - before:
        thread.join(30)
        assert not thread.is_alive()


def test_a_bug_in_our_set_up_is_not_blamed_on_the_framework(monkeypatch, caplog):
    monkeypatch.setattr("handoff_lens.replay.sdk._agent", lambda wire, member: None)
    with caplog.at_level(logging.ERROR, "handoff_lens.replay"):
        error = compare("cracked-blender", "sdk-handoff").columns[0].run.error
    assert error.startswith("Handoff Lens could not set this mode up: it raised AttributeError")
    assert caplog.records[0].exc_info[0] is AttributeError


def test_one_long_check_does_not_block_another(monkeypatch):
    slow, quick = compare("cracked-blender", "sdk-handoff,sdk-tool").columns
    started, release = threading.Event(), threading.Event()

    def findings(run, *_):
        if run is slow.run:
            started.set()
            assert release.wait(30)
        return []

    monkeypatch.setattr(f"{Column.__module__}.findings_of", findings)
    waiting = threading.Thread(target=lambda: slow.findings)
    waiting.start()
    started.wait(30)
    assert (quick.findings, waiting.is_alive()) == ([], True)
    release.set()


def test_results_survive_pickling():
    modes = ["sdk-handoff", *custom_modes(["examples/filters.py:user_messages_only"])]
    result = compare("three-hop-repair", modes)
    whole = result.to_dict()
    assert pickle.loads(pickle.dumps(result)).to_dict() == whole
    outcome = result.columns[0].outcome(result.price, result.settings)
    assert pickle.loads(pickle.dumps(outcome)) == outcome
    assert outcome.input_tokens == whole["runs"][0]["input_tokens"]


def test_entries_survive_pickling_with_their_refusals():
    entries = read_conversations('[{"role": "user", "content": "Hi"}]\n{"odd": 1}')
    good, bad = pickle.loads(pickle.dumps(entries))
    assert good.load().scenario == entries[0].load().scenario
    with pytest.raises(InputError, match="not a supported format"):
        bad.load()


def test_two_windows_stand_side_by_side():
    small, large = compare("long-house-move", "sdk-handoff-window:100,sdk-handoff-window").columns
    assert (small.mode.budget, large.mode.budget) == (100, 500)
    assert small.input_tokens < large.input_tokens
    assert "budget=100" in small.mode.snippet
