import json

import pytest
from playwright.sync_api import expect

from scripts.browser import serve, settle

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
    page.get_by_role("button", name="triage", exact=True).nth(2).click()
    expect(page.locator(".hl h2")).to_contain_text("returns from shipping to triage")
    page.reload()
    expect(page.locator(".hl h2")).to_contain_text("returns from shipping to triage")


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
    expect(page.locator(".hl h2")).to_contain_text(f"first hands over to {MARKUP}")
    expect(page.locator(".st-key-path button").nth(1)).to_have_text(MARKUP)
    expect(page.locator(".xtick").last).to_have_text(MARKUP)
    assert f"{MARKUP}\n    indented" in page.locator(".hl-card.hl-user").first.inner_text()
    assert page.locator("img[src*=injected]").count() == 0


OVERLAPS = """() => {
  const boxes = [...document.querySelectorAll(".stMain :is(a, button, [role=combobox])")]
    .filter((each) => each.checkVisibility({opacityProperty: true}))
    .map((each) => [each, each.getBoundingClientRect()]);
  const cross = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
  return boxes.flatMap(([one, a], n) => boxes.slice(0, n)
    .filter(([other, b]) => cross(a, b) && !other.closest(".stSelectbox, .stMultiSelect"))
    .map(([other]) => `${one.textContent} and ${other.textContent}`));
}"""


@pytest.mark.parametrize("path", ["/?panel=policy&what_if=1", "/across", "/tour?rank=picked"])
def test_on_a_phone_no_controls_overlap_and_no_name_holds_markdown(open_page, path):
    page = open_page(path, width=390, wait_for=".hl-verdict, .hl-slide")
    assert page.evaluate(OVERLAPS) == []
    assert page.get_by_test_id("stMain").evaluate("e => e.scrollWidth == e.clientWidth")
    names = page.locator("[aria-label]").evaluate_all("all => all.map((each) => each.ariaLabel)")
    assert names
    assert not [name for name in names if "`" in name or "**" in name]


_NOTE_PLACES = """
  window.places = {};
  const note = () => {
    for (const each of document.querySelectorAll(".st-key-path button")) {
      const { left, top, width } = each.getBoundingClientRect();
      const name = each.closest(".stElementContainer").className.match(/st-key-\\S+/);
      if (width) (places[name] ??= []).push([left, top, width].map(Math.round).join());
    }
    requestAnimationFrame(note);
  };
  requestAnimationFrame(note);
"""


def test_the_path_stands_still_while_the_page_settles(open_page):
    page = open_page(wait_for=".hl-board")
    page.add_init_script(_NOTE_PLACES)
    # A slow network keeps the placeholders on the page for long enough to be seen.
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    slow = {"offline": False, "latency": 100, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.emulateNetworkConditions", slow)
    page.reload()
    settle(page, ".js-plotly-plot")
    places = page.evaluate("Object.values(places).map((each) => [...new Set(each)])")
    assert [len(each) for each in places] == [1] * 5, places
