"""Work outlasts reloads, lost connections and a change of server, until it is deleted."""

import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from scripts.browser import serve, settle
from tests.browser.acting import box, lag, rest
from tests.browser.relay import Relay
from tests.scenarios import BLENDER

GALLERY = "/conversations"
DISK = "Keep my work on this computer's disk"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("work")


@pytest.fixture(scope="module")
def server(browser, folder):
    """It forgets a session at once, as a usual one does after two minutes."""
    settings = {"DISCONNECTED_SESSION_TTL": "0", "MAX_UPLOAD_SIZE": "1"}
    variables = {f"STREAMLIT_SERVER_{name}": value for name, value in settings.items()}
    with serve(HANDOFF_LENS_DATA=str(folder), **variables) as address:
        yield address


@pytest.fixture
def relay():
    with closing(Relay()) as running:
        yield running


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def choose_file(page, name, text):
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    page.get_by_test_id("stFileUploaderDropzoneInput").set_input_files(file)


def upload(page, title):
    """From the gallery, which then opens it."""
    choose_file(page, f"{title}.yaml", BLENDER.replace("title: Blender", f"title: {title}"))
    expect(page.get_by_role("heading", name=title)).to_be_visible()
    settle(page, ".hl-turn")


def rename_the_agent(page, name):
    box(page, "Name").fill(name)
    page.keyboard.press("Enter")
    expect(delegation_by(page, name)).to_be_visible()
    settle(page)


def delegation_by(page, name):
    return page.get_by_text(f"{name} delegates to").first


def to_the_gallery(page):
    page.get_by_role("button", name=re.compile(r"\bAll$")).click()
    settle(page, ".hl-about")


def reconnect(page, relay, server):
    relay.cut()
    page.wait_for_selector('[data-testid="stApp"]:not([data-test-connection-state="CONNECTED"])')
    relay.lead_to(server)
    page.wait_for_selector('[data-test-connection-state="CONNECTED"]', timeout=90_000)
    rest(page)


def test_work_outlasts_a_lost_connection_and_a_reload_but_no_link_reaches_it(
    open_page, server, relay
):
    relay.lead_to(server)
    page = open_page(GALLERY, address=relay.address)
    upload(page, "Mine")
    rename_the_agent(page, "Desk")
    reconnect(page, relay, server)
    rename_the_agent(page, "Front")
    page.reload()
    expect(delegation_by(page, "Front")).to_be_visible()
    button(page, "Undo").click()
    expect(delegation_by(page, "Desk")).to_be_visible()

    stranger = open_page(page.url.removeprefix(relay.address), address=relay.address)
    expect(stranger.get_by_text("a conversation that this browser does not have")).to_be_visible()
    expect(delegation_by(stranger, "Desk")).to_have_count(0)


def test_two_servers_share_the_disk_and_what_one_deletes_stays_deleted(
    open_page, server, folder, browser
):
    page = open_page(GALLERY)
    upload(page, "Lasting")
    to_the_gallery(page)
    assert not any(b"Lasting" in each.read_bytes() for each in folder.iterdir())
    page.get_by_text(DISK).click()
    expect(page.get_by_text(str(folder))).to_be_visible()
    with serve(HANDOFF_LENS_DATA=str(folder)) as second:
        context = browser.new_context(storage_state=page.context.storage_state())
        with closing(context):
            other = context.new_page()
            other.goto(second + GALLERY)
            settle(other, ".hl-about")
            button(other, "Read and edit").first.click()
            rename_the_agent(other, "Desk")
            page.reload()
            expect(page.get_by_text("1 file and 1 edited conversation")).to_be_visible()

            page.get_by_role("button", name="Delete my work").click()
            button(page, "Delete it all").dblclick()
            expect(page.get_by_role("switch", name=DISK)).not_to_be_checked()
            lag(other, 300)
            box(other, "Title").fill("Too late")
            other.keyboard.press("Enter")
            expect(other.get_by_test_id("stCode")).to_have_text("Too late")
    assert not re.search(b"Lasting|Too late", (folder / "work.sqlite").read_bytes())


def test_opening_the_upload_menu_changes_nothing_and_a_refused_file_is_explained(open_page, folder):
    page = open_page(GALLERY)
    upload(page, "Kept")
    to_the_gallery(page)
    page.get_by_text(DISK).click()
    expect(page.get_by_text(str(folder))).to_be_visible()
    page.goto(page.url.partition(GALLERY)[0] + "/?modes=sdk-tool")
    settle(page, ".hl-board")
    lag(page, 300)
    page.get_by_text("As sent", exact=True).click()
    page.get_by_role("button", name="Upload").click()
    choose_file(page, "large.json", " " * 1_100_000)
    expect(page.get_by_role("alert").filter(has_text="or smaller")).to_be_visible()
    choose_file(page, "bad.json", '{"colour": "blue"}')
    expect(page.get_by_text("bad.json was not loaded")).to_be_visible()
    expect(page.get_by_role("switch", name=DISK)).to_be_checked()
    assert b"title: Kept" in (folder / "work.sqlite").read_bytes()


def test_clicking_twice_removes_one_file(open_page):
    page = open_page(GALLERY)
    for title in ("One", "Two"):
        upload(page, title)
        to_the_gallery(page)
    # A slow second click lands on the Remove that has moved into the first one's place.
    button(page, "Remove").first.click()
    expect(button(page, "Remove")).to_have_count(1)
    settle(page)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    button(page.locator(".st-key-notices"), "Undo").click()
    expect(page.get_by_text("Kept for this browser: 2 files.")).to_be_visible()
