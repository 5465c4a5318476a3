"""Work that release 0.1.0 saved still opens whole."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import streamlit as st

from components.storage import visitor
from tests.app.editor_actions import field, pick, view
from tests.app.reading import click, text_of, titles_of

DUMP = Path(__file__).with_name("work.sql").read_text("utf-8")
PARCEL, NOTE = "own-109b31b23a", "own-dc82cb16ba"


@pytest.fixture
def after_a_restart(visit, monkeypatch, tmp_path):
    """Opens a page of a server that has only the release's file to go by."""
    with closing(sqlite3.connect(tmp_path / "work.sqlite")) as database:
        database.executescript(DUMP)
        database.executescript("UPDATE browsers SET seen = strftime('%s', 'now')")
    monkeypatch.setenv("HANDOFF_LENS_DATA", str(tmp_path))
    monkeypatch.setattr(visitor, "secret", lambda: "0" * 64)
    usual = st.get_option
    monkeypatch.setattr(st, "get_option", lambda n: "::1" if n == "server.address" else usual(n))

    def open_page(page, **query):
        monkeypatch.setattr(visitor, "_keeper", visitor.Keeper(10**8, 60))
        return visit(page, **query)

    return open_page


def test_the_files_their_edits_and_the_policy_are_there(after_a_restart):
    app = after_a_restart("conversations")
    assert titles_of(app)[:2] == ["Parcel für Zoë", "My note"]
    assert "2 files, 2 edited conversations and the policy of 1 file" in text_of(app)
    assert not app.warning
    rules = app.session_state["work"].contents["policy", PARCEL].value.rules_for("depot")
    assert (rules.must_not_see[0].kind, rules.must_not_see[1], rules.turns) == ("card", "Heron", 2)


def test_each_draft_is_in_the_field_that_it_was_typed_into(after_a_restart):
    app = after_a_restart("conversations", conversation=PARCEL, open="1")
    assert field(app, "YAML").value == "title: ["
    view(app, "forms")
    pick(app, "Turn", "2.")
    pick(app, "Agent", "depot")
    labels = ("The user says", "Arguments", "Name", "The user says next", "The answer")
    assert [field(app, label).value for label in labels] == [
        "Where is parcel 7?",
        "{parcel: 8",
        "desk",
        "And parcel 9?",
        "Still in Hull.",
    ]
    assert "defined twice" in app.error[0].value


def test_a_draft_stays_with_its_step_when_a_turn_before_it_is_deleted(after_a_restart):
    app = view(after_a_restart("conversations", conversation=PARCEL, open="1"), "forms")
    click(app, "Delete turn")
    app = view(after_a_restart("conversations", conversation=PARCEL, open="1"), "forms")
    assert "Are you a person?" not in text_of(app)
    assert field(app, "Arguments").value == "{parcel: 8"


def test_accepted_yaml_keeps_its_comment(after_a_restart):
    app = view(after_a_restart("conversations", conversation=NOTE, open="1"), "yaml")
    assert field(app, "YAML").value.startswith("# Keep this comment.\ntitle: My note\n")
