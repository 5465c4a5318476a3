"""The conversations that a visitor can pick, without any page."""

import pytest

from components.storage import changes, library, visitor
from components.storage.work import Work
from handoff_lens import editing
from tests.scenarios import BLENDER


@pytest.fixture(autouse=True)
def work(monkeypatch):
    kept = Work("me")
    monkeypatch.setattr(visitor, "work", lambda: kept)
    return kept


def retitle(conversation, title):
    changes.make(conversation.id, lambda each: editing.update(each, editing.WHOLE, title=title))


def test_a_copy_leaves_the_edits_of_its_original_and_is_found_again():
    original = library.examples()[0]
    retitle(original, "Mine")
    derived = editing.tool_to_agent(original.document, "lookup_order").scenario
    copy = library.add_copy(original, derived, "split")
    assert (copy.scenario.title, copy.scenario.turns) == ("Cracked blender (split)", derived.turns)
    assert library.find(original.id).scenario.title == "Mine"
    retitle(copy, "My copy")
    again = library.add_copy(original, derived, "split")
    assert (again.id, again.scenario.title) == (copy.id, "My copy")
    assert library.titles(original)[copy.id] == "My copy (edited)"


def test_a_copy_is_in_no_set_and_does_not_count_as_an_upload(monkeypatch):
    monkeypatch.setattr(library.limits, "UPLOADS", 1)
    original = library.examples()[0]
    library.add_copy(original, original.scenario, "one")
    upload = library.add("mine.yaml", BLENDER.encode())
    library.add_copy(original, original.scenario, "two")
    assert (library.own(), len(library.copies())) == ([upload.source], 2)


def test_no_two_new_conversations_share_an_id_even_if_the_first_was_removed(work):
    first = library.add_blank()
    work.drop(list(work.contents))
    second, third = library.add_blank(), library.add_blank()
    assert len({first.id, second.id, third.id}) == 3
    assert [each.scenario.title for each in (second, third)] == [
        "New conversation",
        "New conversation 2",
    ]
