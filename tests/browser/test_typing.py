"""What is typed or ticked is what is used, however far the server lags behind."""

import pytest
from playwright.sync_api import expect

from scripts.browser import settle
from tests.browser.acting import button, choose, lag, query, rest

TEXTS = ["Project Heron ", "402 Mill Lane", "in", "9 Long Acre"]
DIMMED = """[...document.querySelectorAll(".stElementContainer")]
  .filter((each) => getComputedStyle(each).opacity !== "1").length"""


@pytest.mark.parametrize(
    ("switch", "field"),
    [("What if", ".st-key-edit-must_not_see"), ("Policy", ".st-key-rule-shipping-secrets")],
)
def test_texts_entered_one_after_another_are_all_kept_whole(open_page, switch, field):
    page = open_page(wait_for=".hl-board")
    page.get_by_text(switch, exact=True).click()
    page.locator(f"{field} input").click()
    lag(page, 300)
    for words in TEXTS:
        page.keyboard.type(words, delay=40)
        page.keyboard.press("Enter")
    rest(page)
    # Closing the panel drops the widget, so what comes back is what was saved.
    page.keyboard.press("Escape")
    page.get_by_text(switch, exact=True).click()
    expect(page.locator(field)).to_have_count(0)
    page.get_by_text(switch, exact=True).click()
    expect(page.locator(f"{field} [data-tag]").last).to_have_text(TEXTS[-1])
    saved = page.locator(f"{field} [data-tag]").all_inner_texts()
    assert saved[-4:] == [words.strip() for words in TEXTS]


def test_modes_ticked_in_a_hurry_stay_ticked_and_back_unticks_them(open_page):
    page = open_page("/?modes=sdk-tool", wait_for=".hl-board")
    button(page, "1 mode").click()
    lag(page)
    ticked = ["sdk-handoff", "graph-swarm", "graph-tool"]
    for mode in ticked:
        page.locator(f".st-key-mode-{mode} label").click()
    rest(page)
    assert query(page)["modes"].split(",") == ["sdk-tool", *ticked]
    expect(page.get_by_role("dialog").get_by_role("checkbox", checked=True)).to_have_count(4)

    page.keyboard.press("Escape")
    while query(page)["modes"] != "sdk-tool":
        page.go_back()
    rest(page)
    page.get_by_text("What if", exact=True).click()
    rest(page)
    assert query(page)["modes"] == "sdk-tool"
    button(page, "1 mode").click()
    expect(page.get_by_role("dialog").get_by_role("checkbox", checked=True)).to_have_count(1)


def test_the_last_of_two_quick_picks_wins(open_page):
    page = open_page(wait_for=".hl-board")
    lag(page)
    page.locator(".st-key-stop button").first.click()
    page.get_by_text("back to triage").nth(1).click()
    page.get_by_text("What if", exact=True).click()
    rest(page)
    expect(page.locator(".hl h2")).to_have_text("What triage received back from shipping")


def test_typed_prices_are_kept_and_go_along_to_the_next_page(open_page):
    page = open_page("/whole_run?rank=picked&modes=sdk-tool&model=mine")
    lag(page)
    for name, price in (("in", "1.5"), ("out", "6"), ("cached", "0.25")):
        page.locator(f".st-key-price_{name} input").click()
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


def test_what_is_out_of_date_is_dimmed_until_a_replay_has_ended(open_page):
    page = open_page("/?modes=sdk-tool,graph-tool&model=not-replayed-yet", wait_for=".hl-board")
    choose(page, "Conversation", "Long house move")
    page.wait_for_function(f"{DIMMED} > 0")
    settle(page, "text=What crew received")
    assert page.evaluate(DIMMED) == 0
