import json

import pytest
from playwright.sync_api import expect

from scripts.browser import serve

SIX = "sdk-handoff,sdk-handoff-nested,sdk-tool,sdk-tool-history,graph-supervisor,graph-swarm"
MARKUP = "<b>x</b> ![i](/injected.png) __init__ a->b -- $x$ :red[r] :smile: `c`"


def test_a_deep_link_into_a_fresh_server_opens_that_request(open_page):
    with serve() as address:
        page = open_page(
            "/?conversation=second-visit&modes=graph-swarm,sdk-tool&at=d1.1&view=sent",
            address=address,
        )
        expect(page.locator(".hl-title")).to_have_text(["Swarm", "Agent as tool"])
        expect(page.locator(".hl-lane .hl-caption").first).to_have_text("1 · system")


def test_the_second_trip_back_can_be_picked_and_survives_a_reload(open_page):
    page = open_page(wait_for=".hl-board")
    page.get_by_text("back to triage").nth(1).click()
    expect(page.locator(".hl h2")).to_have_text("What triage received back from shipping")
    page.reload()
    expect(page.locator(".hl h2")).to_have_text("What triage received back from shipping")


def test_headers_stay_in_view_on_scrolling(open_page):
    page = open_page("/?conversation=long-house-move", wait_for=".hl-board")
    page.locator(".hl-row").nth(30).scroll_into_view_if_needed()
    expect(page.locator(".hl-header").first).to_be_in_viewport(ratio=1)


def test_long_content_folds_and_opens(open_page):
    card = open_page(wait_for=".hl-board").locator(".hl-card.hl-tools").first
    assert "Dunmarrow" not in card.inner_text()
    card.locator("summary").click()
    assert "Dunmarrow" in card.inner_text()


@pytest.mark.parametrize(("modes", "scrolls"), [(SIX, False), ("all", True)])
def test_six_columns_fit_1024_pixels_and_more_scroll_sideways(open_page, modes, scrolls):
    board = open_page(f"/?modes={modes}", width=1024, wait_for=".hl-board").locator(".hl-board")
    assert board.evaluate("e => e.scrollWidth > e.clientWidth") is scrolls


@pytest.mark.parametrize(
    ("scheme", "color"), [("light", "rgb(255, 255, 255)"), ("dark", "rgb(24, 30, 40)")]
)
def test_cards_follow_the_theme(open_page, scheme, color):
    page = open_page(color_scheme=scheme, wait_for=".hl-board")
    expect(page.locator(".hl-card").first).to_have_css("background-color", color)


def test_users_text_stays_literal(open_page):
    scenario = {
        "title": MARKUP,
        "description": MARKUP,
        "agents": [{"name": "first", "instructions": MARKUP}, {"name": MARKUP}],
        "turns": [
            {"user": f"{MARKUP}\n    indented", "steps": [{"delegate": MARKUP, "query": MARKUP}]}
        ],
    }
    page = open_page(wait_for=".hl-board")
    page.get_by_role("button", name="Upload").first.click()
    file = {"name": "odd.json", "mimeType": "text/plain", "buffer": json.dumps(scenario).encode()}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.locator(".hl h2")).to_have_text(f"What {MARKUP} received from first")
    expect(page.locator(".st-key-stop button").first).to_have_text(f"1 · first → {MARKUP}")
    expect(page.locator(".xtick").last).to_have_text(MARKUP)
    assert f"{MARKUP}\n    indented" in page.locator(".hl-card.hl-user").first.inner_text()
    assert page.locator("img[src*=injected]").count() == 0
