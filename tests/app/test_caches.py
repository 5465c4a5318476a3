import pytest
import streamlit as st

from components.frame import results
from handoff_lens.views.board import board
from tests.app.reading import html_of, upload, widget
from tests.scenarios import BLENDER


@pytest.fixture
def replayed(monkeypatch):
    """The modes that are replayed from here on, by a server that has cached nothing yet."""
    monkeypatch.setattr("handoff_lens.replay.opening._stored", dict)
    st.cache_resource.clear()
    modes, real = [], results.replay
    monkeypatch.setattr(results, "replay", lambda *a: (modes.append(a[1].id), real(*a))[1])
    return modes


def test_only_a_new_mode_is_replayed(visit, replayed):
    app = visit(modes="sdk-tool")
    upload(app, BLENDER)
    replayed.clear()
    widget(app, "selectbox", "Request").select("t1.3").run()
    next(box for box in app.checkbox if box.label.startswith("Swarm ·")).check().run()
    assert replayed == ["graph-swarm"]


def test_another_delegation_view_or_page_replays_nothing(visit, replayed):
    app = visit(modes="sdk-tool,sdk-handoff-no-tools")
    app.query_params.update(at="d1.1", view="sent", rank="picked")
    for page in ("app.py", "pages/whole_run.py", "pages/tour.py"):
        assert not app.switch_page(page).run().exception
    assert replayed == ["sdk-tool", "sdk-handoff-no-tools"]


@pytest.mark.parametrize("change", [{"model": "gpt-4o"}, {"api": "responses"}, {"window": "50"}])
def test_other_settings_are_replayed(visit, replayed, change):
    visit(modes="sdk-handoff-window")
    visit(modes="sdk-handoff-window", **change)
    assert len(replayed) == 2


def test_columns_fill_as_they_finish_and_none_is_best_before_the_last(visit, replayed, monkeypatch):
    drawn = []
    spy = lambda *a, **k: drawn.append(board(*a, **k)) or drawn[-1]  # noqa: E731
    monkeypatch.setattr("handoff_lens.views.board.board", spy)
    visit(modes="sdk-handoff-no-tools,sdk-tool")
    assert [(html.count("hl-title"), 'hl-best"' in html) for html in drawn] == [
        (1, False),
        (2, True),
    ]


def test_the_very_first_start_replays_nothing(visit, monkeypatch):
    st.cache_resource.clear()
    monkeypatch.setattr(results, "replay", None)
    assert html_of(visit()).count('class="hl-title"') == 4
