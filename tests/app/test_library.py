"""The conversations that a visitor can pick, without any page."""

import pytest

from components.storage import library, visitor
from components.storage.work import Work
from handoff_lens import editing
from tests.scenarios import BLENDER


@pytest.fixture(autouse=True)
def work(monkeypatch):
    kept = Work("me")
    monkeypatch.setattr(visitor, "work", lambda: kept)
    return kept


def retitled(conversation, title):
    return editing.update(conversation.scenario, {("title",): title})


def test_a_copy_leaves_the_edits_of_its_original_and_is_found_again():
    original = library.examples()[0]
    library.edit(original, retitled(original, "Mine"))
    derived = editing.tool_to_agent(original.scenario, "lookup_order")
    copy = library.add_copy(original, derived, "split")
    assert (copy.scenario.title, copy.scenario.turns) == ("Cracked blender (split)", derived.turns)
    assert library.find(original.id).scenario.title == "Mine"
    library.edit(copy, retitled(copy, "My copy"))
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
