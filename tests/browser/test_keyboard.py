"""The keyboard, the Back button, and slides that fit."""

import pytest
from playwright.sync_api import expect

from handoff_lens.views.tour import STEPS
from scripts.browser import settle
from tests.browser.acting import button, choose, lag, query, rest


@pytest.mark.parametrize("path", ["/", "/across"])
def test_tab_goes_from_a_menus_button_into_the_menu_and_escape_comes_back(open_page, path):
    page = open_page(path)
    opener = page.locator("[class*='modes-menu'] button").first
    opener.press("Enter")
    menu = page.get_by_test_id("stPopoverBody")
    expect(menu.locator("input").first).to_be_attached()
    for _ in range(2):
        page.keyboard.press("Tab")
        expect(menu.locator(":focus")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(opener).to_be_focused()


def test_the_policy_panel_comes_straight_after_the_toolbar(open_page):
    page = open_page(wait_for=".hl-board")
    page.get_by_label("Policy", exact=True).press("Space")
    settle(page, "text=Use it in my app")
    for _ in range(2):
        page.keyboard.press("Tab")
    expect(page.locator(".st-key-policy-panel :focus")).to_have_text("Fit for me")


@pytest.mark.parametrize(
    ("path", "act"),
    [
        ("/?at=d1.1&agent=billing", lambda page: choose(page, "Conversation", "Three-hop")),
        ("/?view=sent", lambda page: button(page, "Fit a policy").press("Enter")),
        ("/?panel=policy", lambda page: button(page, "Hide it").click()),
        (
            "/conversations",
            lambda page: page.get_by_role("link", name="Compare").nth(2).click(),
        ),
        (
            "/?modes=sdk-tool&rank=picked",
            lambda page: page.get_by_role("link", name="Tour").click(),
        ),
    ],
)
def test_one_action_is_one_step_of_back(open_page, path, act):
    page = open_page(path)
    start, steps = page.url, page.evaluate("history.length")
    act(page)
    expect(page).not_to_have_url(start)
    rest(page)
    assert page.evaluate("history.length") == steps + 1
    page.go_back()
    rest(page)
    assert page.url == start


def test_a_finding_scrolls_to_its_request(open_page):
    page = open_page("/?at=d1.1", wait_for=".hl-board")
    button(page, "Show the request").focus()
    expect(page.locator(".hl h2")).not_to_be_in_viewport()
    page.keyboard.press("Enter")
    expect(page.locator(".hl h2")).to_contain_text("triage hands over to shipping")
    expect(page.locator(".hl h2")).to_be_in_viewport()


def test_the_tour_starts_again_on_a_new_conversation_and_counts_every_arrow(open_page):
    page = open_page("/tour?step=cost&rank=picked&modes=sdk-tool", wait_for=".hl-slide")
    choose(page, "Conversation", "Three-hop")
    expect(page.get_by_text("Step 1 of 6")).to_be_visible()
    settle(page)
    page.get_by_text("Step 1 of 6").click()
    lag(page)
    for _ in range(3):
        page.keyboard.press("ArrowRight")
        page.wait_for_timeout(250)
    expect(page.get_by_text("Step 4 of 6")).to_be_visible()
    assert query(page)["conversation"] == "three-hop-repair"


def test_every_slide_fits_a_projector_with_all_modes(open_page):
    page = open_page("/tour?modes=all", width=1280, wait_for=".hl-slide")
    page.set_viewport_size({"width": 1280, "height": 720})
    for number in range(1, len(STEPS) + 1):
        settle(page, f"text=Step {number} of")
        expect(page.locator(".st-key-tour-stage")).to_be_in_viewport(ratio=1)
        assert (
            page.locator(".hl-slide").evaluate("e => parseFloat(getComputedStyle(e).fontSize)") > 14
        )
        page.keyboard.press("ArrowRight")


@pytest.mark.parametrize(
    ("path", "part"),
    [("/modes", ".hl-guide-row > :first-child"), ("/tour?step=received", ".hl-bar")],
)
def test_nothing_is_squeezed_at_640_pixels(open_page, path, part):
    page = open_page(path, width=640, wait_for=part)
    assert min(each.bounding_box()["width"] for each in page.locator(part).all()) > 200
    assert page.get_by_test_id("stMain").evaluate("e => e.scrollWidth == e.clientWidth")
    expect(page.locator(".st-key-nav").get_by_text("Modes")).to_be_in_viewport(ratio=1)


def test_a_slow_double_click_leaves_the_drawer_open(open_page):
    page = open_page("/modes", wait_for=".hl-guide-row")
    button(page, "Open Full handoff").click(position={"x": 20, "y": 10})
    expect(page.get_by_role("dialog")).to_be_visible()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    rest(page)
    expect(page.get_by_role("dialog")).to_be_visible()
    page.mouse.click(20, 400)
    expect(page.get_by_role("dialog")).to_have_count(0)
