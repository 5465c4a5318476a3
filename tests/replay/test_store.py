import gzip
import zlib

import pytest

from handoff_lens.replay import store as run_store
from handoff_lens.replay.store import OPENING, load_run, save_run
from scripts.generate_example import opening_runs
from tests.scenarios import PARALLEL, TANGLE, column


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv(run_store.FOLDER_VARIABLE, str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def run():
    return column(TANGLE, "sdk-tool").run


def outline(run):
    sent = [(e.moment, e.agent, e.delegation, e.request.body, e.reply.raw) for e in run.exchanges]
    return run.mode, run.passes_query, run.error, sent


@pytest.mark.parametrize("api", ["chat", "responses"])
@pytest.mark.parametrize(("text", "mode"), [(TANGLE, "sdk-tool"), (PARALLEL, "graph-swarm")])
def test_a_run_comes_back_as_it_was_saved(folder, text, mode, api):
    run = column(text, mode, api).run
    save_run("key", run)
    assert outline(load_run("key")) == outline(run)
    assert load_run("another key") is None


def test_other_code_or_frameworks_do_not_see_it(folder, run, monkeypatch):
    save_run("key", run)
    monkeypatch.setattr(run_store, "versions", lambda: {"langgraph": "0"})
    monkeypatch.setattr(run_store, "_code_version", run_store._code_version.__wrapped__)
    assert load_run("key") is None


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-9],
        lambda data: data[:40] + bytes([data[40] ^ 1]) + data[41:],
        lambda data: zlib.compress(b"{}"),
        lambda data: zlib.compress(b'["m", true, null, [[1, 2, 3, 4, 5]]]'),
    ],
    ids=["empty", "cut", "flipped", "another shape", "other values"],
)
def test_a_damaged_file_is_a_miss_and_is_replaced(folder, run, damage):
    save_run("key", run)
    (file,) = folder.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert load_run("key") is None
    save_run("key", run)
    assert outline(load_run("key")) == outline(run)


def test_a_folder_that_cannot_be_written_is_no_error(folder, run):
    folder.write_text("A file in its place stops root too, which permissions do not.")
    save_run("key", run)
    assert load_run("key") is None


def test_the_number_of_files_is_bounded(folder, run, monkeypatch):
    monkeypatch.setattr(run_store, "_MOST_FILES", 3)
    for key in "abcde":
        save_run(key, run)
    assert len(list(folder.iterdir())) == 3


def test_the_shipped_runs_of_the_first_screen_are_what_the_frameworks_send():
    """If this fails, run `make example`."""
    assert gzip.decompress(OPENING.read_bytes()).decode() == opening_runs()
