"""Work outlasts reloads, lost connections and restarts, and clicking twice loses none."""

import re
import sys
from contextlib import closing, contextmanager

import pytest
from playwright.sync_api import expect

from scripts.browser import serve, settle
from tests.browser.relay import Relay
from tests.scenarios import BLENDER

GALLERY = "/conversations"
DISK = "Keep my work on this computer's disk"


@pytest.fixture(scope="module")
def server(browser):
    """It forgets a session at once, as a usual one does after two minutes."""
    settings = {"DISCONNECTED_SESSION_TTL": "0", "MAX_UPLOAD_SIZE": "1"}
    variables = {f"STREAMLIT_SERVER_{name}": value for name, value in settings.items()}
    with serve([sys.executable, "-m", "tests.browser.faulty_app"], **variables) as address:
        yield address


@pytest.fixture
def relay():
    with closing(Relay()) as running:
        yield running


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def choose(page, name, text):
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    page.get_by_test_id("stFileUploaderDropzoneInput").set_input_files(file)


def upload(page, title):
    """From the gallery, which then opens it."""
    choose(page, f"{title}.yaml", BLENDER.replace("title: Blender", f"title: {title}"))
    expect(page.get_by_role("heading", name=title)).to_be_visible()
    settle(page, ".hl-turn")


def rename_the_agent(page, name):
    page.get_by_role("textbox", name="Name").first.fill(name)
    button(page, "Save agent").click()
    expect(delegation_by(page, name)).to_be_visible()
    settle(page)


def delegation_by(page, name):
    return page.get_by_text(f"{name} delegates to").first


def to_the_gallery(page):
    page.get_by_role("link", name="Conversations", exact=True).click()
    settle(page, ".hl-about")


def reload(page):
    page.reload()
    settle(page)


@contextmanager
def reconnecting(page, relay):
    relay.cut()
    page.wait_for_selector('[data-testid="stApp"]:not([data-test-connection-state="CONNECTED"])')
    yield
    page.wait_for_selector('[data-test-connection-state="CONNECTED"]', timeout=90_000)


def test_work_outlasts_a_lost_connection_and_a_reload_but_no_link_reaches_it(
    open_page, server, relay
):
    relay.lead_to(server)
    page = open_page(GALLERY, address=relay.address)
    upload(page, "Mine")
    rename_the_agent(page, "Desk")
    with reconnecting(page, relay):
        relay.lead_to(server)
    page.get_by_role("button", name=re.compile(r"\bAll$")).click()
    expect(page.get_by_text("1 file and 1 edited conversation")).to_be_visible()
    reload(page)
    button(page, "Read and edit").first.click()
    expect(delegation_by(page, "Desk")).to_be_visible()
    expect(page.get_by_text("A link cannot carry your own conversation")).to_be_in_viewport()

    stranger = open_page(page.url.removeprefix(relay.address), address=relay.address)
    expect(stranger.get_by_text("a conversation that this browser does not have")).to_be_visible()
    expect(delegation_by(stranger, "Desk")).to_have_count(0)


def test_work_outlasts_a_restart_only_on_disk_and_until_it_is_deleted(open_page, relay, tmp_path):
    folder = {"HANDOFF_LENS_DATA": str(tmp_path)}
    with serve(**folder) as first:
        relay.lead_to(first)
        forgetful, page = (open_page(GALLERY, address=relay.address) for _ in range(2))
        upload(forgetful, "Fleeting")
        to_the_gallery(forgetful)
        upload(page, "Lasting")
        rename_the_agent(page, "Desk")
        to_the_gallery(page)
        assert list(tmp_path.iterdir()) == []
        page.get_by_text(DISK).click()
        expect(page.get_by_text(str(tmp_path))).to_be_visible()
        relay.cut()
    with serve(**folder) as second:
        relay.lead_to(second)
        expect(button(forgetful, "Remove")).to_have_count(0, timeout=90_000)
        upload(forgetful, "Afterwards")
        reload(page)
        expect(page.get_by_role("switch", name=DISK)).to_be_checked()
        button(page, "Read and edit").first.click()
        expect(delegation_by(page, "Desk")).to_be_visible()
        saved = (tmp_path / "work.sqlite").read_bytes()
        assert b"Lasting" in saved
        assert b"Afterwards" not in saved

        to_the_gallery(page)
        page.get_by_role("button", name="Delete my work").click()
        button(page, "Delete it all").dblclick()
        expect(page.get_by_role("switch", name=DISK)).not_to_be_checked()
        expect(button(page, "Remove")).to_have_count(0)
        assert b"Lasting" not in (tmp_path / "work.sqlite").read_bytes()
        relay.cut()


def test_clicking_twice_removes_one_file_and_remove_and_reset_can_be_undone(open_page):
    page = open_page(GALLERY)
    undo = button(page.locator(".st-key-notices"), "Undo")
    upload(page, "One")
    rename_the_agent(page, "Desk")
    page.get_by_role("button", name="Reset").dblclick()
    expect(delegation_by(page, "triage")).to_be_visible()
    undo.press("Enter")
    expect(undo).to_have_count(0)
    to_the_gallery(page)
    expect(page.get_by_text("1 file and 1 edited conversation")).to_be_visible()
    upload(page, "Two")
    to_the_gallery(page)

    button(page, "Remove").first.dblclick()
    expect(page.get_by_text("Removed One.yaml.").first).to_be_visible()
    undo.dblclick()
    expect(page.get_by_text("2 files and 1 edited conversation")).to_be_visible()
    settle(page)

    # A slower second click lands on the Remove that has moved into the first one's place.
    button(page, "Remove").first.click()
    expect(button(page, "Remove")).to_have_count(1)
    settle(page)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    reload(page)
    expect(button(page, "Remove")).to_have_count(1)
    page.get_by_text("1 change can be taken back").click()
    button(page, "Put back").click()
    expect(button(page, "Remove")).to_have_count(2)
    expect(page.get_by_test_id("stException")).to_have_count(0)


def test_an_error_in_a_click_leaves_the_navigation_and_the_work(open_page):
    page = open_page(GALLERY, width=640)
    upload(page, "Faulty")
    expect(page.get_by_text("A link cannot carry your own conversation")).to_be_in_viewport(ratio=1)
    to_the_gallery(page)
    button(page, "Remove").dblclick()
    expect(page.get_by_text("Something went wrong")).to_be_visible()
    settle(page)
    expect(page.get_by_role("link", name="Modes")).to_have_count(1)
    button(page, "Try again").click()
    expect(page.get_by_text("Kept for this browser: 1 file.")).to_be_visible()


def test_every_refused_file_is_explained_and_a_file_comes_back_as_it_was(open_page):
    page = open_page(wait_for=".hl-board")
    page.get_by_role("button", name="Upload").click()
    choose(page, "large.json", " " * 1_100_000)
    reason = page.get_by_role("alert").filter(has_text="or smaller")
    expect(reason).to_be_visible()
    assert reason.bounding_box()["height"] > 10
    for name in ("bad.json", "worse.json", "bad.json"):
        choose(page, name, '{"colour": "blue"}')
        expect(page.get_by_text(f"{name} was not loaded")).to_be_visible()
        settle(page)
    expect(reason).to_be_hidden()

    page.keyboard.press("Escape")
    to_the_gallery(page)
    upload(page, "Mine")
    rename_the_agent(page, "Desk")
    to_the_gallery(page)
    upload(page, "Mine")
    expect(delegation_by(page, "triage")).to_be_visible()
    to_the_gallery(page)
    expect(page.get_by_text("2 files and 1 edited conversation")).to_be_visible()


def test_a_policy_outlasts_back_and_an_address_without_it(open_page, server):
    page = open_page(wait_for=".hl-board")
    button(page, "Fit a policy").first.click()
    column = page.locator(".hl-title").filter(has_text="+ policy").first
    expect(column).to_be_visible(timeout=90_000)
    settle(page)
    for _ in range(5):
        if "policy=" in page.url:
            page.go_back()
    expect(column).to_be_hidden()
    page.goto(server)
    expect(column).to_be_visible(timeout=90_000)
    expect(page).to_have_url(re.compile("policy="))
