"""A command destroys nothing."""

import gzip
import json
import os
import shutil
from pathlib import Path

import pytest

from handoff_lens.policy import Policy
from tests.release.offered import CALL_LOG
from tests.scenarios import BLENDER

POLICY = "agents: {shipping: {must_not_see: [{kind: card}], turns: 2}}\n"
# Each ends in the option that names an output, and has a place for its input.
WRITERS = [
    "audit {} --modes as-recorded --csv",
    "audit {} --modes as-recorded -o",
    "check {} --mode as-recorded --junit",
    "fit {} --force -o",
    "report {} --modes as-recorded -o",
]


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("logs/old").mkdir(parents=True)
    shutil.copy(CALL_LOG, "logs/old/monday.jsonl")
    shutil.copy(CALL_LOG, "calls.jsonl")
    Path("mine.yaml").write_text(POLICY)


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.fixture
def refused(run, monkeypatch):
    """The message of a command that stops before any work, and leaves every file as it was."""

    def invoke(command):
        before = everything()
        with monkeypatch.context() as patch:
            patch.setattr("handoff_lens.cli.set_commands.conversations_in", None)
            patch.setattr("handoff_lens.cli.commands.load", None)
            code, out, err = run(*command.split())
        assert (code, out, everything()) == (2, "", before)
        return err

    return invoke


@pytest.mark.parametrize("writer", WRITERS)
def test_no_output_replaces_an_input_by_any_of_its_names(refused, writer):
    Path("symbolic").symlink_to("calls.jsonl")
    Path("hard").hardlink_to("calls.jsonl")
    for name in ("calls.jsonl", "logs/../calls.jsonl", "symbolic", "hard"):
        assert "its own input" in refused(f"{writer.format('calls.jsonl')} {name}")
    assert "its own input" in refused(f"{writer.format('logs')} logs/old/monday.jsonl")
    assert "its own input" in refused(f"{writer.format('logs')} mine.yaml --policy mine.yaml")


def test_standard_input_and_a_filter_are_inputs_too(refused, monkeypatch):
    Path("filters.py").write_text("def keep(messages): return messages")
    for spec in ("filters:keep", "graph:filters.py:keep"):
        assert "its own input" in refused(f"audit logs --custom {spec} --csv filters.py")
    with Path("calls.jsonl").open() as piped:
        monkeypatch.setattr("sys.stdin", piped)
        assert "its own input" in refused("audit - --csv calls.jsonl")


@pytest.mark.parametrize("writer", WRITERS)
def test_no_output_replaces_a_call_log_that_is_not_an_input(refused, writer):
    assert "is a call log" in refused(f"{writer.format('logs')} calls.jsonl")


@pytest.mark.parametrize(
    "saved",
    [
        gzip.compress,
        lambda log: log.decode().encode("utf-16"),
        lambda log: log[:100],
        lambda log: log[100:],
        lambda log: json.dumps(list(map(json.loads, log.splitlines())), indent=2).encode(),
        lambda log: BLENDER.encode(),
    ],
    ids=["gzipped", "UTF-16", "only its start", "without its start", "a list", "a scenario"],
)
def test_conversations_are_known_by_their_content(refused, saved):
    Path("other").write_bytes(saved(CALL_LOG.read_bytes()))
    assert "holds conversations" in refused("fit logs --force -o other")


def test_no_report_replaces_a_policy(refused):
    assert "holds a policy" in refused("audit logs --csv mine.yaml")


def test_two_outputs_cannot_share_a_file(refused):
    Path("link").symlink_to("out")
    assert "two outputs" in refused("audit logs --csv out -o link")


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("name", ["absent/out", "logs", "calls.jsonl/out", "x" * 300], ids=range(4))
def test_an_output_that_cannot_be_written_is_found_first(refused, writer, name):
    assert "cannot be written" in refused(f"{writer.format('calls.jsonl')} {name}")


@pytest.mark.parametrize("writer", WRITERS)
def test_a_command_replaces_its_own_earlier_output_through_a_link(run, writer):
    Path("link").symlink_to("out")
    command = *writer.format("calls.jsonl").split(), "link"
    assert run(*command)[0] == 0
    Path("out").chmod(0o600)
    first = Path("out").stat().st_ino
    assert run(*command)[0] == 0
    after = Path("out").stat()
    assert (after.st_ino != first, after.st_mode & 0o777) == (True, 0o600)
    assert Path("link").is_symlink()


def test_a_device_is_written_directly(run):
    assert run("audit", "logs", "--modes", "as-recorded", "--csv", os.devnull)[0] == 0
    assert Path(os.devnull).is_char_device()


def test_fit_replaces_a_policy_only_by_force(run, refused):
    assert "--force" in refused("fit logs -o mine.yaml")
    assert run("fit", "logs", "-o", "mine.yaml", "--force")[0] == 0
    assert Path("mine.yaml").read_text().startswith("# Fitted on 1 conversation")


def test_export_replaces_only_an_export_and_only_by_force(run, refused):
    assert run("export", "mine.yaml", "-o", "app/rules")[0] == 0
    Path("app/rules/notes.txt").write_text("mine")
    Path("mine.yaml").write_text(POLICY.replace("2", "5"))
    assert "--force" in refused("export mine.yaml -o app/rules")
    assert "its own input" in refused("export app/rules/policy.json -o app/rules --force")
    assert run("export", "mine.yaml", "-o", "app/rules", "--force")[0] == 0
    assert Policy.load("app/rules/policy.json").rules_for("shipping").turns == 5
    assert Path("app/rules/notes.txt").read_text() == "mine"
    Path("app/__init__.py").write_text("mine = 1")
    assert "is no export" in refused("export mine.yaml -o app --force")
    assert "cannot be written" in refused("export mine.yaml -o calls.jsonl --force")


@pytest.mark.parametrize(
    "command", ["audit logs --modes as-recorded --csv a -o b", "export mine.yaml -o new/rules"]
)
def test_a_full_disk_leaves_everything_as_it_was(run, monkeypatch, command):
    def fill_up(path, data):
        written.append(write(path, data[:9]))
        if len(written) == 2:
            raise OSError(28, "No space left on device")

    for name in "ab":
        Path(name).write_text("earlier")
    before, write, written = everything(), Path.write_bytes, []
    monkeypatch.setattr(Path, "write_bytes", fill_up)
    code, _, err = run(*command.split())
    assert (code, "No space left" in err, everything()) == (2, True, before)
