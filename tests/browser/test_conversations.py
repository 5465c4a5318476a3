import re

from playwright.sync_api import expect

from handoff_lens import load_scenario
from scripts.browser import settle


def test_a_tau_bench_file_gets_from_upload_to_a_verdict_in_three_clicks(open_page, shared_data):
    page = open_page(wait_for=".hl-board")
    page.get_by_role("link", name="Conversations").click()
    settle(page, ".hl-about")
    with page.expect_file_chooser() as chooser:
        page.get_by_test_id("stFileUploaderDropzone").locator("button").first.click()
    chooser.value.set_files(
        shared_data / "conversations/tau_bench/airline_gpt4o_reused_call_ids.json"
    )
    page.get_by_role("button", name="Hand off here").nth(3).click()
    expect(page.locator(".hl-verdict")).to_contain_text("passes every inferred need")


def test_an_edited_scenario_downloads_and_loads_again(open_page, tmp_path):
    page = open_page("/conversations?open=1", wait_for=".hl-turn")
    page.get_by_role("textbox", name="Name").fill("Front Desk")
    page.get_by_role("button", name="Save agent").click()
    expect(page.get_by_text("Front Desk delegates to billing")).to_be_visible()
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    saved = load_scenario(download.value.path())
    assert saved.agents[0].name == "Front Desk"
    assert saved.turns == load_scenario("cracked-blender").turns


def test_a_form_stays_on_its_turn_when_a_save_renames_that_turn(open_page):
    page = open_page("/conversations?open=1", wait_for=".hl-turn")
    page.get_by_role("tab", name="Messages").click()
    settle(page)
    page.get_by_role("combobox", name="Turn").click()
    page.get_by_role("option").nth(1).click()
    form = page.get_by_role("tabpanel", name="Messages")
    expect(form.get_by_role("textbox").first).to_have_value(re.compile("^Thanks"))
    for box, words in ((0, "First edit"), (1, "Second edit")):
        settle(page)
        form.get_by_role("textbox").nth(box).fill(words)
        page.get_by_role("button", name="Save messages").click()
        expect(page.locator(".hl-card").filter(has_text=words)).to_be_visible()
    expect(form.get_by_role("textbox").first).to_have_value("First edit")
