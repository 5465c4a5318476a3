import pytest

from components.frame import results
from handoff_lens.locations import fixture_paths
from handoff_lens.modes import MODES
from tests.app.reading import click, text_of, titles_of, upload, widget
from tests.scenarios import BLENDER


def test_it_opens_on_a_finished_comparison(visit):
    app = visit()
    assert titles_of(app) == [
        "Full handoff",
        "Tool with history",
        "Query-only supervisor",
        "Handoff without tools",
    ]
    for words in (
        "Handoff without tools keeps the address",
        "A customer has moved",
        "<CONVERSATION HISTORY>",
        "not passed",
        "langgraph 1.",
    ):
        assert words in text_of(app)
    assert len(app.get("plotly_chart")) == 1


@pytest.mark.parametrize("name", fixture_paths())
def test_every_fixture_shows(visit, name):
    assert len(titles_of(visit(conversation=name))) >= 4


# An image, a run that stops early, and a summary. The replay's tests run all the other pairs.
@pytest.mark.parametrize("name", ["meter-photo", "parallel-offsite", "summarised-car-hire"])
def test_every_mode_shows(visit, name):
    assert len(titles_of(visit(conversation=name, modes="all"))) == len(MODES)


def test_a_link_restores_every_selection(visit):
    app = visit(
        modes="graph-swarm,sdk-tool", model="gpt-4o", api="responses", at="d1.1", view="json"
    )
    assert titles_of(app) == ["Swarm", "Agent as tool"]
    for words in ("hands over to billing", '"model": "gpt-4o"', '"input": ['):
        assert words in text_of(app)


def test_selections_are_written_to_the_url(visit):
    app = visit()
    next(box for box in app.checkbox if box.label.startswith("Full handoff ·")).uncheck().run()
    widget(app, "selectbox", "Request").select("t1.3").run()
    assert (
        app.query_params["modes"] == "sdk-tool-history,graph-supervisor-query,sdk-handoff-no-tools"
    )
    assert app.query_params["at"] == "t1.3"
    assert "returns from billing to triage" in text_of(app)


def test_a_stale_link_says_so_and_still_shows_a_comparison(visit):
    app = visit(conversation="own-gone", modes="sdk-tool,nope", at="d99.1", view="x", api="y")
    assert len(app.warning) == 2
    assert titles_of(app) == ["Agent as tool"]


def test_an_upload_is_shown_to_its_visitor_alone(visit):
    mine = visit()
    upload(mine, BLENDER.replace("Alder", "Secret"))
    assert "18 Secret Row" in text_of(mine)
    assert "Secret" not in text_of(visit(conversation=mine.query_params["conversation"]))


def test_a_bad_upload_names_the_place_and_keeps_the_comparison(visit):
    app = visit()
    upload(app, BLENDER.replace("query:", "querry:"))
    assert "turns[0].steps[1].querry (line 15)" in app.error[0].value
    assert len(titles_of(app)) == 4


def test_a_fuller_query_changes_the_verdict_until_it_is_undone(visit):
    app = visit(modes="sdk-handoff,sdk-tool")
    widget(app, "toggle", "What if").set_value(True).run()
    widget(app, "text_input", "Query").set_value("Ship 7731 to 18 Alder Row by Friday.").run()
    assert "✓Agent as tool keeps" in text_of(app)
    assert "✓Agent as tool" not in text_of(visit(modes="sdk-handoff,sdk-tool"))
    click(app, "Undo edits")
    assert "None of the compared modes works" in text_of(app)


def test_editing_needs_and_secrets_checks_again_without_a_replay(visit, monkeypatch):
    app = visit()
    assert "sees the card" in text_of(app)
    monkeypatch.setattr(results, "replay", None)
    widget(app, "toggle", "What if").set_value(True).run()
    widget(app, "multiselect", "shipping must not see").set_value([]).run()
    assert "sees the card" not in text_of(app)
    widget(app, "multiselect", "shipping needs").set_value([]).run()
    assert "no facts checked" in text_of(app)


def test_the_slider_sets_the_windows_budget(visit):
    app = visit(modes="graph-supervisor-window")
    assert "lacks the address" in text_of(app)
    app.slider[0].set_value(4000).run()
    assert "sees the card" in text_of(app)


def test_a_custom_filter_comes_from_the_command_line_and_never_from_the_url(visit, monkeypatch):
    spec = "examples.filters:strip_then_nest"
    assert "strip_then_nest" not in titles_of(visit(custom=spec, modes=spec))
    monkeypatch.setenv("HANDOFF_LENS_CUSTOM", spec)
    assert titles_of(visit())[-1] == "strip_then_nest"


def test_share_says_what_the_files_hold_and_what_a_link_cannot_carry(visit):
    app = visit(view="sent")
    assert app.code[0].value.endswith("?view=sent")
    assert any("hold the conversation's text" in caption.value for caption in app.caption)
    assert not app.warning
    upload(app, BLENDER)
    assert "A link cannot carry your own conversation" in app.warning[0].value


def test_an_address_that_is_late_does_not_undo_a_click(visit):
    app = visit(at="d1.1")
    widget(app, "button_group", "View").set_value("json").run()
    # What a browser sends with its next click, if it has not heard back yet.
    app.query_params = {"at": "d1.1"}
    click(app, "shipping")
    assert app.query_params == {"at": "d2.1", "view": "json"}


def test_an_error_in_a_page_leaves_the_header_and_a_way_on(visit, monkeypatch):
    app = visit()
    monkeypatch.setattr(results, "comparison_of", lambda *_, **__: {}["18 Alder Row"])
    app.run()
    assert "Your files, edits and policies are kept" in app.error[0].value
    assert "Alder" not in app.exception[0].message
    assert {"Compare", "Try again"} <= {button.label for button in app.button}
