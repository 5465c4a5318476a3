"""What the pages say about a visitor's work, and what they do after an error."""

import pytest
from streamlit import config

from components.frame import shell
from components.storage import library, visitor
from tests.app.editor_actions import field, pick, type_yaml, view
from tests.app.reading import click, text_of, upload, widget
from tests.scenarios import BLENDER

QUICK = {"modes": "sdk-tool", "rank": "picked"}


@pytest.fixture
def one_browser(monkeypatch, request):
    monkeypatch.setattr(visitor, "secret", lambda: request.node.nodeid)


def what_if(app):
    return widget(app, "toggle", "What if").set_value(True).run()


def edit_the_query(app):
    field(what_if(app), "Query").set_value("Ship it").run()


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
    field(app, "Title").set_value("Mine").run()
    field(app, "The user says next").set_value("And my refund?").run()
    type_yaml(app, "title: [")

    app = visit("conversations", open="1")
    assert field(app, "YAML").value == "title: ["
    assert "Not applied" in app.error[-1].value
    assert field(view(app, "forms"), "The user says next").value == "And my refund?"
    click(app, "Undo")
    assert field(app, "Title").value == "Cracked blender"


def test_what_if_can_be_undone_after_a_reload(visit, one_browser):
    edit_the_query(visit(**QUICK))
    app = what_if(visit(**QUICK))
    click(app, "Undo edits")
    assert field(app, "Query").value.startswith("Ship a replacement")
    assert "cannot carry" not in text_of(app)


@pytest.fixture
def two_tabs(visit, one_browser):
    return [visit("conversations", open="1") for _ in range(2)]


def test_an_edit_goes_to_the_turn_that_was_shown_though_another_tab_moved_it(two_tabs):
    stale, other = two_tabs
    field(other, "The user says next").set_value("A third turn")
    click(other, "Add turn")
    pick(stale, "Turn", "2.")
    pick(other, "Turn", "1.")
    click(other, "Delete turn")
    field(stale, "The user says").set_value("Changed").run()
    assert "User, turn 1Changed" in text_of(stale)
    assert "User, turn 2A third turn" in text_of(stale)


def test_an_edit_of_a_turn_that_another_tab_deleted_is_refused_and_its_text_kept(two_tabs):
    stale, other = two_tabs
    click(other, "Delete turn")
    field(stale, "The user says").set_value("Changed").run()
    assert "Changed" not in text_of(stale)
    assert [app.code[0].value for app in (stale, other.run())] == ["Changed", "Changed"]
    click(stale, "Discard this text")
    assert not stale.code


def test_a_click_on_a_turn_that_another_tab_deleted_deletes_no_other(two_tabs):
    stale, other = two_tabs
    click(other, "Delete turn")
    click(stale, "Delete turn")
    assert "no longer there" in stale.error[0].value


@pytest.mark.parametrize(("deleted", "is_refused"), [("1.", False), ("2.", True)])
def test_what_if_edits_the_delegation_that_it_showed(visit, one_browser, deleted, is_refused):
    stale, other = what_if(visit(**QUICK, at="d2.1")), visit("conversations", open="1")
    pick(other, "Turn", deleted)
    click(other, "Delete turn")
    field(stale, "Query").set_value("Ship it").run()
    assert ("delegates to shippingShip it" in text_of(other.run())) != is_refused
    assert "billingShip it" not in text_of(other)
    assert ("Ship it" in [each.value for each in stale.code]) == is_refused


def test_a_tab_that_is_still_open_brings_back_nothing_that_was_deleted(visit, one_browser):
    uploading = visit("conversations")
    upload(uploading, BLENDER)
    example, gallery = visit("conversations", open="1"), visit("conversations")
    field(example, "Title").set_value("Deleted title").run()
    click(gallery, "Delete it all")
    field(uploading, "Title").set_value("Too late").run()
    assert uploading.code[0].value == "Too late"
    assert "Kept for this browser" not in text_of(gallery.run())
    field(example, "Name").set_value("desk").run()
    assert field(example, "Title").value == "Cracked blender"


def test_yaml_from_a_stale_tab_does_not_undo_another_tabs_edit(two_tabs):
    stale, other = two_tabs
    box = field(view(stale, "yaml"), "YAML")
    field(other, "Title").set_value("Mine").run()
    box.set_value(box.value.replace("Friday", "Monday")).run()
    assert "has changed since" in stale.error[-1].value
    assert "Monday" in field(stale, "YAML").value
    assert field(other.run(), "Title").value == "Mine"


def test_a_reset_can_be_taken_back_from_the_editor_after_a_reload(visit, one_browser):
    app = visit("conversations", open="1")
    field(app, "Title").set_value("Mine").run()
    click(app, "Reset to the original")
    app = visit("conversations", open="1")
    click(app, "Put back")
    assert field(app, "Title").value == "Mine"


def test_a_removed_file_comes_back_with_its_edits(visit):
    app = visit("conversations")
    upload(app, BLENDER)
    field(app, "Title").set_value("Mine").run()
    for label in ("All", "Remove", "Undo"):
        click(app, label)
    assert "1 file and 1 edited conversation" in text_of(app)


def test_a_file_that_is_uploaded_again_comes_without_its_refused_text(visit):
    app = visit("conversations")
    upload(app, BLENDER)
    type_yaml(app, "title: [")
    click(app, "All")
    upload(app, BLENDER)
    assert field(view(app, "yaml"), "YAML").value.startswith("version")
    click(app, "All")
    assert "2 files and 1 edited conversation" in text_of(app)


def test_an_error_in_a_click_leaves_the_navigation_and_the_work(visit, monkeypatch):
    app = visit("conversations")
    upload(app, BLENDER)
    click(app, "All")
    monkeypatch.setattr(library, "remove", lambda source: 1 / 0)
    click(app, "Remove")
    assert "Something went wrong" in app.error[0].value
    assert len(app.get("page_link")) == len(shell.PAGES) - 1
    click(app, "Try again")
    assert "Kept for this browser: 1 file." in text_of(app)
