from playwright.sync_api import expect

from scripts.browser import settle


def test_a_fit_shows_beside_the_board_and_survives_in_its_link(open_page, server):
    page = open_page(wait_for=".hl-verdict")
    page.get_by_role("button", name="Fit a policy").first.dblclick()
    settle(page, ".hl-panel-title")
    board, panel = (page.locator(s).bounding_box() for s in (".hl-board", ".st-key-policy-panel"))
    assert board["x"] + board["width"] <= panel["x"]
    other = open_page(page.url.removeprefix(server), wait_for=".hl-best")
    expect(other.locator(".hl-title").last).to_have_text("Full handoff + policy")


def test_a_cause_opens_its_conversation_and_back_returns(open_page):
    page = open_page("/across", wait_for=".hl-cause")
    page.get_by_role("button", name="Open one").first.click()
    expect(page.get_by_role("heading", name="triage hands over to faq")).to_be_visible()
    settle(page, ".hl-board")
    page.go_back()
    expect(page.locator(".hl-totals")).to_contain_text("recommended")
