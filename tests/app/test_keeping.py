"""What the pages say about a visitor's work, and what they do after an error."""

import pytest
from streamlit import config

from components.editor import gallery
from components.frame import shell
from components.storage import visitor
from tests.app.reading import click, text_of, upload
from tests.scenarios import BLENDER

QUICK = {"modes": "sdk-tool", "rank": "picked"}


@pytest.fixture
def one_browser(monkeypatch, request):
    monkeypatch.setattr(visitor, "secret", lambda: request.node.nodeid)


def edit_the_query(app):
    app.toggle(key="what-if").set_value(True).run()
    app.text_input(key="edit-query").set_value("Ship it").run()


def test_every_page_warns_that_its_link_cannot_carry_an_edit(visit):
    app = visit(**QUICK)
    assert "cannot carry" not in text_of(app)
    edit_the_query(app)
    for path in shell.PAGES.values():
        assert "A link cannot carry your edits" in text_of(app.switch_page(path).run()), path


def test_a_shared_link_tells_its_reader_that_edits_are_missing(visit):
    app = visit(**QUICK)
    edit_the_query(app)
    assert app.code[0].value.endswith("edited=cracked-blender")
    assert "sender's edits" in text_of(visit("tour", edited="cracked-blender", **QUICK))
    assert "sender's edits" not in text_of(
        visit("modes", edited="cracked-blender", conversation="second-visit")
    )


def test_a_links_policy_does_not_replace_the_visitors_own(visit, one_browser):
    app = visit()
    click(app, "Fit a policy")
    own = app.query_params["policy"]
    assert visit(policy="damaged", **QUICK).query_params["policy"] == own
    other = visit(policy="none", panel="policy", **QUICK)
    assert "Yours is kept" in other.toast[0].value
    assert visit(**QUICK).query_params["policy"] == own
    other.button(key="policy-undo").click().run()
    assert other.query_params["policy"] == own


@pytest.mark.parametrize(("address", "is_offered"), [("127.0.0.1", True), ("0.0.0.0", False)])
def test_the_disk_is_offered_only_where_no_one_else_can_reach(
    visit, monkeypatch, address, is_offered
):
    options = lambda name: address if name == "server.address" else config.get_option(name)  # noqa: E731
    monkeypatch.setattr("streamlit.get_option", options)
    monkeypatch.setattr("streamlit.runtime.context._get_client_context", lambda: None)
    app = visit("conversations")
    assert bool(app.toggle) == is_offered
    assert "stay in the server's memory" in text_of(app)


def test_a_refusal_outlasts_another_run_but_not_a_good_file(visit):
    app = visit(**QUICK)
    upload(app, "{}", "bad.json")
    assert "bad.json was not loaded" in app.run().error[0].value
    upload(app, BLENDER)
    assert not app.error


def test_refused_text_an_unsent_turn_and_undo_outlast_a_reload(visit, one_browser):
    app = visit("conversations", open="1")
    app.text_input(key="cracked-blender-title").set_value("Mine").run()
    app.text_area(key="yaml").set_value("title: [").run()
    app.text_area(key="cracked-blender-new-turn-0-user").set_value("And my refund?").run()

    app = visit("conversations", open="1")
    assert app.text_area(key="yaml").value == "title: ["
    assert "Not applied" in app.error[0].value
    assert app.text_area(key="cracked-blender-new-turn-0-user").value == "And my refund?"
    click(app, "Undo")
    assert app.text_input(key="cracked-blender-title").value == "Cracked blender"


def test_yaml_from_a_stale_tab_does_not_undo_another_tabs_edit(visit, one_browser):
    stale, other = (visit("conversations", open="1") for _ in range(2))
    other.text_input(key="cracked-blender-title").set_value("Mine").run()
    box = stale.text_area(key="yaml")
    box.set_value(box.value.replace("Friday", "Monday")).run()
    assert "has changed since" in stale.error[0].value
    assert stale.text_input(key="cracked-blender-title").value == "Mine"


def test_a_reset_can_be_taken_back_from_the_editor_after_a_reload(visit, one_browser):
    app = visit("conversations", open="1")
    app.text_input(key="cracked-blender-title").set_value("Mine").run()
    click(app, "Reset to the original")
    app = visit("conversations", open="1")
    click(app, "Put back")
    assert app.text_input(key="cracked-blender-title").value == "Mine"


def test_a_file_that_is_uploaded_again_comes_without_its_refused_text(visit):
    app = visit("conversations")
    upload(app, BLENDER)
    app.text_area(key="yaml").set_value("title: [").run()
    click(app, "All")
    upload(app, BLENDER)
    assert app.text_area(key="yaml").value.startswith("version")
    click(app, "All")
    assert "2 files and 1 edited conversation" in text_of(app)


def test_an_error_in_a_page_leaves_one_navigation_and_a_way_on(visit, monkeypatch):
    app = visit("conversations")
    monkeypatch.setattr(gallery, "gallery", lambda: 1 / 0)
    app.run()
    assert app.exception
    assert len(app.get("page_link")) == len(shell.PAGES) + 1
    assert app.button[-1].label == "Try again"
