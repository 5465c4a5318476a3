"""The editor, in the hands of a hurried visitor on a slow connection."""

import re
from itertools import combinations

import pytest
from playwright.sync_api import expect

from handoff_lens import load_scenario
from scripts.browser import settle
from tests.browser.acting import box, button, choose, lag, query, rest

BOXES = """(root) => [...root.querySelectorAll("button, a, input[type=text], textarea")]
  .filter((each) => each.checkVisibility({ opacityProperty: true, visibilityProperty: true }))
  .filter((each) => !each.closest(".stSelectbox, .stMultiSelect, .stTabs [role=tablist]"))
  .concat([...root.querySelectorAll(".stSelectbox")].filter((each) => each.checkVisibility()))
  .map((each) => [each.innerText || each.ariaLabel, each.getBoundingClientRect().toJSON()])"""


@pytest.fixture
def editor(open_page):
    page = open_page("/conversations?open=1", wait_for=".hl-turn")
    expect(page.get_by_role("combobox", name="Must not see")).to_be_visible()
    return page


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def view(page, name):
    page.get_by_role("radio", name=name).click()


def downloaded(page):
    with page.expect_download() as download:
        button(page, "Download").click()
    return download.value


def test_tabbing_quickly_loses_nothing_and_leaves_no_draft(editor):
    lag(editor, 300)
    box(editor, "Name").fill("")
    for words in ("desk ", "gpt-4o", "Greets.", "Be brief."):
        editor.keyboard.press("Control+a")
        editor.keyboard.type(words, delay=30)
        editor.keyboard.press("Tab")
    tab(editor, "Messages")
    box(editor, "The user says").click()
    # Through every field of the turn, while the page is still catching up.
    for _ in range(12):
        editor.keyboard.press("Tab")
    expect(editor.get_by_text("Be brief.")).to_be_attached()
    saved, original = load_scenario(downloaded(editor).path()), load_scenario("cracked-blender")
    first = saved.agents[0]
    assert (first.name, first.model) == ("desk", "gpt-4o")
    assert (first.description, first.instructions) == ("Greets.", "Be brief.")
    assert (saved.agents[1:], saved.turns) == (original.agents[1:], original.turns)
    view(editor, "YAML")
    expect(box(editor, "YAML")).to_have_value(re.compile("instructions: Be brief"))
    expect(editor.get_by_role("alert")).to_have_count(0)


def test_download_gives_the_yaml_in_the_box_also_with_a_mistake(editor):
    lag(editor, 300)
    box(editor, "Title").fill("From the form")
    view(editor, "YAML")
    yaml = box(editor, "YAML")
    assert "title: From the form" in yaml.input_value()
    for old, new in (("From the form", "As typed"), ("query:", "querry:"), ("Friday", "Monday")):
        typed = yaml.input_value().replace(old, new)
        yaml.fill(typed)
        file = downloaded(editor)
        assert (file.path().read_text(), file.suggested_filename) == (typed, "as-typed.yaml")
    editor.locator(".st-key-to-compare").get_by_role("button").click()
    expect(editor.get_by_role("dialog")).to_contain_text("Did you mean 'query'?")


def test_an_edit_in_a_stale_tab_reaches_its_own_turn_or_is_kept_aside(editor):
    other = editor.context.new_page()
    other.goto(editor.url)
    for page in (editor, other):
        tab(page, "Messages")
    lag(editor, 300)
    button(other, "Delete turn").click()
    expect(other.locator(".hl-turn")).to_have_count(1)
    box(editor, "The user says").fill("Typed into the deleted turn")
    editor.keyboard.press("Tab")
    expect(editor.get_by_test_id("stCode")).to_have_text("Typed into the deleted turn")
    assert (
        load_scenario(downloaded(editor).path()).turns == load_scenario("cracked-blender").turns[1:]
    )


def test_a_conversation_is_written_from_nothing_by_one_who_clicks_twice(open_page):
    page = open_page("/conversations", wait_for=".hl-about")
    lag(page, 150)
    button(page, "New conversation").dblclick()
    box(page, "Title").fill("Lost parcel")
    button(page, "Add agent").dblclick()
    expect(box(page, "Name")).to_have_value("specialist")
    box(page, "Name").fill("depot")
    tab(page, "Messages")
    button(page, "Add call").dblclick()
    box(page, "assistant calls").fill("track")
    box(page, "Arguments").fill('{"parcel":7}')
    page.keyboard.press("Tab")
    page.keyboard.type("In Leeds", delay=60)
    button(page, "Add delegation").press("Enter")
    box(page, "Query from assistant to depot").fill("Find parcel 7")
    page.get_by_role("combobox", name="Facts that depot needs").click()
    page.keyboard.type("Leeds")
    page.keyboard.press("Tab")
    expect(page.get_by_text("Needs: Leeds")).to_be_visible()
    file = downloaded(page)
    saved = load_scenario(file.path())
    assert file.suggested_filename == "lost-parcel.yaml"
    assert [agent.name for agent in saved.agents] == ["assistant", "depot"]
    call, delegation, _ = saved.turns[0].steps
    assert (call.call, call.args, call.result) == ("track", {"parcel": 7}, "In Leeds")
    assert (delegation.query, delegation.needs) == ("Find parcel 7", ["Leeds"])


def test_what_is_typed_just_before_another_agent_is_picked_stays_with_its_own(editor):
    lag(editor, 300)
    box(editor, "Instructions").fill("Be brief.")
    choose(editor, "Agent", "billing")
    expect(box(editor, "Name")).to_have_value("billing")
    box(editor, "Instructions").fill("Count twice.")
    agents = load_scenario(downloaded(editor).path()).agents
    assert [each.instructions for each in agents[:2]] == ["Be brief.", "Count twice."]


def test_text_that_is_being_typed_outlasts_a_step_that_arrives_above_it(editor):
    tab(editor, "Messages")
    lag(editor, 1500)
    editor.get_by_role("button", name="Add call").last.click()
    box(editor, "triage says").fill("Half typed")
    expect(editor.get_by_role("textbox", name="triage calls")).to_have_count(2)
    rest(editor)
    expect(box(editor, "triage says")).to_have_value("Half typed")
    expect(box(editor, "triage says")).to_be_focused()


def test_a_reload_asks_about_text_that_is_still_being_typed(editor):
    box(editor, "Instructions").click()
    editor.keyboard.type("Be brief.")
    with editor.expect_event("dialog") as asked:
        editor.evaluate("setTimeout(() => location.reload())")
    asked.value.dismiss()
    expect(box(editor, "Instructions")).to_have_value(re.compile("Be brief"))


def test_compare_on_a_card_is_one_step_of_back(open_page):
    page = open_page("/conversations?modes=sdk-tool", wait_for=".hl-about")
    page.locator(".st-key-link-button-compare-sesame-allergy a").click()
    settle(page, ".hl-board")
    assert query(page)["conversation"] == "sesame-allergy"
    page.go_back()
    expect(button(page, "New conversation")).to_be_visible()


def test_controls_stay_put_while_fields_load_and_when_an_edit_is_saved(open_page):
    page = open_page("/conversations", wait_for=".hl-about")
    held = []
    page.route(re.compile("/(Selectbox|Multiselect|Radio)[.]"), lambda route: held.append(route))
    button(page, "New conversation").click()
    controls = [button(page, name) for name in ("Hand off here", "Add agent", "Download", "Undo")]
    controls += [box(page, "Instructions"), page.get_by_text("A field is saved when")]
    expect(box(page, "Instructions")).to_be_visible()
    placeholders = page.locator('.st-key-workbench [data-testid="stSkeleton"]:visible')
    expect(placeholders).to_have_count(3)
    rest(page)
    before = [each.bounding_box() for each in controls]
    for route in held:
        route.continue_()
    expect(placeholders).to_have_count(0)
    assert [each.bounding_box() for each in controls] == before
    box(page, "Title").fill("Mine")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Mine")).to_be_visible()
    assert [each.bounding_box() for each in controls] == before


def test_no_controls_overlap_on_a_phone(open_page):
    page = open_page("/conversations?open=1", width=390, wait_for=".hl-turn")
    for name in ("Agents", "Messages"):
        tab(page, name)
        expect(page.locator('[data-testid="stSkeleton"]:visible')).to_have_count(0)
        parts = page.locator(".st-key-conversation-bar, .st-key-workbench").all()
        controls = [each for part in parts for each in part.evaluate(BOXES)]
        assert len(controls) > 10
        assert [words for words, edges in controls if edges["right"] > 390] == []
        assert [(a[0], b[0]) for a, b in combinations(controls, 2) if overlap(a[1], b[1])] == []


def overlap(one, other):
    across = min(one["right"], other["right"]) - max(one["left"], other["left"])
    down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
    return min(across, down) > 2


def test_download_waits_for_the_second_of_two_edits_that_are_on_their_way(editor):
    lag(editor, 1500)
    box(editor, "Name").fill("desk")
    box(editor, "Instructions").click()
    editor.keyboard.press("Control+a")
    editor.keyboard.type("Be brief.", delay=90)
    first = load_scenario(downloaded(editor).path()).agents[0]
    assert (first.name, first.instructions) == ("desk", "Be brief.")
