"""Markup and Markdown in every field of a scenario, on every page and in the report."""

import json
import re

import pytest
from playwright.sync_api import expect

from handoff_lens import compare, load_scenario
from handoff_lens.views.report import report
from handoff_lens.views.tour import STEPS
from scripts.browser import APP, serve, settle

# Wherever a piece is read as markup, ZZ ends up alone in an element, or in an address.
MARKUP = "<b>ZZ</b> **ZZ** _ZZ_ `ZZ` [ZZ](/ZZ) ![i](/ZZ) <img src=/ZZ> :red[ZZ] $ZZ$ &lt;"
INTERPRETED = """root => [...root.querySelectorAll('*')]
  .filter(e => e.textContent.trim() === 'ZZ'
    || ['src', 'href'].some(name => (e.getAttribute(name) || '').endsWith('/ZZ')))
  .map(e => e.parentElement.outerHTML.slice(0, 300))"""


def marked(field):
    return f"{field} {MARKUP}"


FIRST, SECOND, TOOL = marked("first"), marked("second"), marked("tool")
LOOKUP = {
    "call": TOOL,
    "text": marked("words"),
    "args": {marked("key"): marked("argument")},
    "result": marked("secret"),
}
DELEGATION = {
    "delegate": SECOND,
    "text": marked("handing"),
    "query": marked("query"),
    "needs": [marked("user")],
    "steps": [{"say": marked("answer")}],
}
SCENARIO = {
    "title": marked("title"),
    "description": marked("description"),
    "greeting": marked("greeting"),
    "agents": [
        {"name": FIRST, "instructions": marked("instructions")},
        {"name": SECOND, "description": marked("about"), "must_not_see": [marked("secret")]},
    ],
    "tools": [{"name": TOOL, "description": marked("purpose")}],
    "turns": [
        {
            "user": [{"text": marked("user")}, {"image": "https://example.invalid/ZZ"}],
            "steps": [LOOKUP, DELEGATION, {"say": marked("reply")}],
        }
    ],
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("marked") / "**ZZ** <b>ZZ.json"
    path.write_text(json.dumps(SCENARIO))
    return path


@pytest.fixture(scope="module")
def server(browser, path):
    with serve([*APP, str(path)]) as address:
        yield address


def assert_literal(page):
    expect(page.locator("body")).to_contain_text("<b>ZZ</b> **ZZ**")
    assert page.locator("body").evaluate(INTERPRETED) == []
    expect(page.get_by_test_id("stException")).to_have_count(0)


@pytest.mark.parametrize(
    "address",
    [
        "/?modes=all",
        "/?modes=all&view=sent",
        "/?view=json",
        f"/?model={MARKUP.replace('&', '')}&modes=sdk-tool,{MARKUP.replace('&', '')}",
        "/whole_run",
        "/conversations",
        *(f"/tour?step={step}" for step in STEPS),
    ],
)
def test_on_a_page(open_page, address):
    page = open_page(address)
    if "tour" in address:
        page.get_by_role("combobox").first.click()
    assert_literal(page)


def test_in_the_panels_of_compare(open_page):
    page = open_page("/?modes=all")
    page.get_by_text("What if", exact=True).click()
    expect(page.get_by_role("button", name="Undo edits")).to_be_visible()
    page.get_by_text(re.compile("advisory finding")).click()
    expect(page.locator("[class*=st-key-show-advisory-0]")).to_be_visible()
    assert_literal(page)


@pytest.mark.parametrize("tab", ["Agents", "Messages", "Tools", "YAML"])
def test_in_the_editor(open_page, tab):
    page = open_page("/conversations?open=1", wait_for=".hl-turn")
    page.get_by_role("radio" if tab == "YAML" else "tab", name=tab).click()
    settle(page)
    assert_literal(page)


def test_in_the_report(browser, path):
    page = browser.new_page(offline=True)
    page.set_content(report(compare(load_scenario(path), "all"), 1000))
    expect(page.locator(".js-plotly-plot .cartesianlayer")).to_have_count(4)
    assert_literal(page)
    page.close()


def test_the_check_itself_sees_markup_that_was_interpreted(browser):
    page = browser.new_page(offline=True)
    page.set_content(MARKUP)
    assert len(page.locator("body").evaluate(INTERPRETED)) == 2
    page.close()
