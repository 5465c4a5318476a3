"""What was chosen just before a link or a download goes along, however far the server lags."""

import re

from playwright.sync_api import expect

from scripts.browser import settle
from tests.browser.acting import button, lag, query


def test_typed_prices_go_along_to_the_next_page(open_page):
    page = open_page("/whole_run?rank=picked&modes=sdk-tool&model=mine")
    lag(page)
    for name, price in (("Input", "1.5"), ("Output", "6"), ("Cached input", "0.25")):
        page.get_by_label(name, exact=True).click()
        page.keyboard.type(price, delay=30)
    page.get_by_role("link", name="Compare").click()
    page.wait_for_selector(".hl-board")
    prices = [query(page).get(f"price_{name}") for name in ("in", "out", "cached")]
    assert prices == ["1.5", "6.0", "0.25"]


def test_a_download_holds_the_modes_that_were_picked_just_before(open_page):
    page = open_page("/?modes=sdk-tool", wait_for=".hl-board")
    button(page, "1 mode").click()
    lag(page, 1500)
    button(page.get_by_role("dialog"), "Default").click()
    page.keyboard.press("Escape")
    button(page, "Share").click()
    with page.expect_download() as download:
        button(page, "CSV").click()
    assert len(download.value.path().read_text().splitlines()) == 1 + 4


def test_a_policy_outlasts_back_and_an_address_without_it(open_page, server):
    page = open_page(wait_for=".hl-board")
    button(page, "Fit a policy").click()
    column = page.locator(".hl-title").filter(has_text="+ policy").first
    expect(column).to_be_visible(timeout=90_000)
    settle(page)
    page.go_back()
    expect(column).to_be_hidden()
    page.goto(server)
    expect(column).to_be_visible(timeout=90_000)
    expect(page).to_have_url(re.compile("policy="))
