"""What is kept for a browser, in memory and on disk, without any page."""

import gc
import gzip
import sqlite3
from contextlib import closing

import pytest

from components.storage import saved_work, server_files, work_items
from components.storage.conversation import UPLOAD, Source, read_source
from components.storage.visitor import Keeper
from components.storage.work import Work
from handoff_lens import editing
from handoff_lens.core.errors import InputError
from handoff_lens.importers import read_file
from handoff_lens.locations import fixture_paths
from handoff_lens.policy import Policy
from tests.scenarios import BLENDER


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HANDOFF_LENS_DATA", str(tmp_path / "data"))


def file_item(comment=""):
    data = f"{BLENDER}# {comment}".encode()
    return work_items.of_file(read_source("mine.yaml", data, UPLOAD), data)


def edit_item(source, title):
    first = source.first()
    retitled = editing.update(first.document, editing.WHOLE, title=title)
    return work_items.of_edit(first.with_document(retitled))


def saved(*some, browser="me"):
    work = Work(browser)
    work.put(*some)
    work.keep_on_disk(True)
    return work


def after_a_restart(browser="me"):
    work = Work(browser)
    work.follow_disk()
    return work


def run_sql(statement):
    with closing(sqlite3.connect(saved_work.path())) as database, database:
        return database.execute(statement).fetchall()


def test_each_kind_of_work_comes_back_equal_and_only_to_its_browser():
    file = file_item()
    policy = Policy.parse({"agents": {"*": {"must_not_see": [{"kind": "card"}, "Heron"]}}})
    edits = [edit_item(source, "Größe") for source in (file.value, *server_files.fixtures())]
    assert len(edits) == len(fixture_paths()) + 1
    rules = [
        work_items.of_policy(file.value, policy),
        work_items.of_policy(Source("set", "", []), None),
    ]
    draft = work_items.TypedText(editing.WHOLE, "yaml", "tïtle:", "No title.", "digest")
    typed = work_items.of_drafts(file.value.first(), [draft])
    saved(*edits, file).put(*rules, typed)
    back = after_a_restart().contents
    assert back[file.key].value.first().scenario == file.value.first().scenario
    assert [back[each.key].value.scenario for each in edits] == [e.value.scenario for e in edits]
    assert [back[each.key].value for each in rules] == [policy, None]
    assert back[typed.key].value == typed.value
    assert after_a_restart("someone else").contents == {}


def test_the_file_is_private():
    saved()
    assert saved_work.path().stat().st_mode & 0o077 == 0


def test_parts_keep_their_ids_on_disk():
    file = file_item()
    first = file.value.first()
    edit = work_items.of_edit(
        first.with_document(editing.add_step(first.document, "turns-0", "call"))
    )
    saved(file, edit)
    assert after_a_restart().contents[edit.key].value.document == edit.value.document


def test_two_servers_see_each_others_work_and_neither_wipes_it():
    first, second, third = (file_item(str(number)) for number in range(3))
    one, other = saved(first), after_a_restart()
    one.put(second)
    other.put(third)
    one.drop([first.key])
    for work in (one, other):
        work.follow_disk()
        work.keep_on_disk(True)
        assert set(work.contents) == {second.key, third.key}
    assert set(after_a_restart().contents) == {second.key, third.key}


@pytest.mark.parametrize("has_looked", [True, False])
def test_work_deleted_on_one_server_does_not_come_back_from_another(has_looked):
    old, new = file_item("deleted"), file_item("new")
    one, other = saved(old, edit_item(old.value, "Mine")), after_a_restart()
    one.delete()
    if has_looked:
        other.follow_disk()
    other.put(new)
    other.follow_disk()
    assert (other.is_on_disk, list(other.contents)) == (False, [new.key])
    assert "deleted elsewhere" in other.disk_problem
    other.keep_on_disk(True)
    assert list(after_a_restart().contents) == [new.key]
    assert b"deleted" not in saved_work.path().read_bytes()


def test_an_edit_that_meets_another_servers_edit_on_disk_loses_neither():
    source = server_files.fixtures()[0]
    mine, theirs = edit_item(source, "Mine"), edit_item(source, "Theirs")
    work = Work("me")
    work.put(mine)
    saved(theirs)
    work.follow_disk()
    assert after_a_restart().contents[mine.key].row == mine.row
    work.undo(*work.removals)
    assert after_a_restart().contents[mine.key].row == theirs.row


@pytest.mark.parametrize("cause", ["format 3", "not a database"])
def test_a_newer_or_damaged_file_is_named_and_left_alone(cause):
    saved(file_item())
    run_sql("PRAGMA user_version = 3")
    if cause == "not a database":
        saved_work.path().write_bytes(b"damaged " * 100)
    before = saved_work.path().read_bytes()
    work = after_a_restart()
    work.put(file_item("new"))
    work.keep_on_disk(True)
    assert cause in work.disk_problem
    assert (work.is_on_disk, len(work.contents)) == (False, 1)
    assert saved_work.path().read_bytes() == before


def test_an_edit_to_a_file_that_is_not_served_today_waits_on_disk(tmp_path, monkeypatch):
    path = tmp_path / "served.yaml"
    path.write_text(BLENDER)
    edit = edit_item(read_source(path.name, read_file(path), "file"), "Mine")
    saved(edit)
    without = after_a_restart()
    without.put(file_item())
    assert "'Mine' cannot be read" in without.unreadable[0]
    monkeypatch.setenv("HANDOFF_LENS_FILES", str(path))
    assert after_a_restart().contents[edit.key].value.scenario.title == "Mine"


def test_a_full_disk_is_told_and_the_work_is_saved_once_there_is_room(monkeypatch):
    first, second = file_item("1"), file_item("2")
    monkeypatch.setattr(saved_work, "MOST_BYTES", len(first.row.data))
    work = saved(first)
    work.put(second)
    assert "in memory only" in work.disk_problem
    assert list(after_a_restart().contents) == [first.key]
    work.remove("Removed.", [first.key])
    assert (work.disk_problem, list(after_a_restart().contents)) == ("", [second.key])


def test_expired_and_withdrawn_work_leaves_no_text_in_the_file():
    saved(file_item("expired"), browser="gone")
    run_sql(f"UPDATE browsers SET seen = seen - {saved_work.DAYS * 86_400 + 1}")
    work = saved(file_item("withdrawn"))
    assert b"expired" not in saved_work.path().read_bytes()
    assert b"withdrawn" in saved_work.path().read_bytes()
    work.keep_on_disk(False)
    assert b"withdrawn" not in saved_work.path().read_bytes()
    assert len(work.contents) == 1


def test_undoing_a_reset_does_not_lose_the_edits_made_since():
    source, work = file_item().value, Work("me")
    old, new = edit_item(source, "Old"), edit_item(source, "New")
    work.put(old)
    for _ in range(2):
        work.remove("Reset.", [old.key])
    work.put(new)
    (reset,) = work.removals
    for _ in range(2):
        work.undo(reset)
    assert work.contents[old.key] is old
    work.undo(*work.removals)
    assert work.contents[old.key] is new


def test_a_full_browser_refuses_more_and_what_was_removed_gives_way(monkeypatch):
    first, second, work = file_item("1"), file_item("2"), Work("me")
    monkeypatch.setattr("components.storage.work.MOST_BYTES", len(first.row.data))
    work.put(first)
    with pytest.raises(InputError, match="Remove a file"):
        work.put(second)
    assert list(work.contents) == [first.key]
    work.remove("Removed.", [first.key])
    work.put(second)
    assert work.removals == []


def test_a_gzipped_file_weighs_what_it_unpacks_to():
    assert (
        work_items.of_file(Source("a", "a", []), gzip.compress(b" " * 5000)).unpacked_size == 5000
    )


@pytest.mark.parametrize(("seconds", "left"), [(3600, "acd"), (0, "a")])
def test_the_server_drops_the_expired_and_the_longest_unseen_but_no_open_tab(seconds, left):
    keeper = Keeper(2_000_000, seconds)
    open_tab = keeper.find("a")
    for browser in "abcd":
        work = keeper.find(browser)
        work.put(file_item())
        keeper.hold(work)
    del work
    keeper.hold(keeper.find("one who made nothing"))
    gc.collect()
    assert "".join(each for each in "abcd" if keeper.find(each).contents) == left
    assert keeper.find("a") is open_tab
