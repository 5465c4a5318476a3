"""What is typed into What if is what is used, however far the server lags behind."""

import re

from playwright.sync_api import expect

from tests.browser.acting import box, button, lag, rest

WHAT_IF = "/?modes=sdk-tool&what_if=1"
TEXTS = ["Project Heron ", "402 Mill Lane", "in", "9 Long Acre"]


def test_texts_entered_one_after_another_are_all_kept_whole(open_page):
    page = open_page(WHAT_IF, wait_for=".hl-board")
    lag(page, 300)
    box(page, "Query").fill("Ship it")
    page.get_by_role("combobox", name="must not see").click()
    for words in TEXTS:
        page.keyboard.type(words, delay=30)
        page.keyboard.press("Enter")
    # Another tab shows what was saved, and not what a widget holds.
    other = page.context.new_page()
    expect(page.locator(".hl-board")).to_contain_text("Ship it")
    rest(page)
    other.goto(page.url)
    chips = other.locator(".st-key-what-if-panel .stMultiSelect").last.locator("[data-tag]")
    expect(chips).to_have_text(["4111 1111 1111 1111", *(words.strip() for words in TEXTS)])
    expect(box(other, "Query")).to_have_value("Ship it")


def test_the_panel_keeps_its_shape_while_its_lists_load(open_page):
    page = open_page("/?modes=sdk-tool", wait_for=".hl-board")
    held = []
    page.route(re.compile("/Multiselect[.]"), lambda route: held.append(route))
    page.get_by_text("What if", exact=True).click()
    controls = [box(page, "Query"), button(page, "Undo edits")]
    expect(controls[0]).to_be_visible()
    placeholders = page.locator('.st-key-what-if-panel [data-testid="stSkeleton"]')
    expect(placeholders).to_have_count(2)
    rest(page)
    before = [each.bounding_box() for each in controls]
    for route in held:
        route.continue_()
    expect(placeholders).to_have_count(0)
    assert [each.bounding_box() for each in controls] == before
