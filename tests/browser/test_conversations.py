import re

from playwright.sync_api import expect

from handoff_lens import load_scenario
from scripts.browser import settle
from tests.browser.acting import box, button, choose, lag, rest


def test_a_tau_bench_file_gets_from_upload_to_a_verdict_in_three_clicks(open_page, shared_data):
    page = open_page(wait_for=".hl-board")
    page.get_by_role("link", name="Conversations", exact=True).click()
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
    for place, words in ((0, "First edit"), (1, "Second edit")):
        settle(page)
        form.get_by_role("textbox").nth(place).fill(words)
        page.get_by_role("button", name="Save messages").click()
        expect(page.locator(".hl-card").filter(has_text=words)).to_be_visible()
    expect(form.get_by_role("textbox").first).to_have_value("First edit")


def downloaded(page):
    with page.expect_download() as download:
        button(page, "Download").click()
    return download.value


def test_yaml_is_downloaded_as_typed_and_a_mistake_stops_compare(open_page):
    page = open_page("/conversations?open=1", wait_for=".hl-turn")
    page.get_by_role("tab", name="YAML").click()
    yaml = box(page, "YAML")
    expect(yaml).to_have_value(re.compile("title: Cracked"))
    lag(page, 400)
    for title in ("First try", "Second try"):
        yaml.fill(re.sub("(?m)^title: .*", f"title: {title}", yaml.input_value()))
        file = downloaded(page)
        assert load_scenario(file.path()).title == title
    assert file.suggested_filename == "second-try.yaml"

    yaml.fill(yaml.input_value().replace("query:", "querry:"))
    button(page, "Compare").click()
    expect(page.get_by_role("alert").first).to_contain_text("Not compared")
    assert "querry:" in downloaded(page).path().read_text()
    page.get_by_role("link", name="Compare").click()
    expect(page.get_by_role("alert").first).to_contain_text("This is the last good version")


def test_no_form_empties_another(open_page):
    page = open_page("/conversations?open=1", wait_for=".hl-turn")
    lag(page, 400)
    page.get_by_role("tab", name="Add a turn").click()
    unsent = page.get_by_role("tabpanel", name="Add a turn").get_by_role("textbox").first
    unsent.fill("Not added yet")
    page.get_by_role("tab", name="Agents").click()
    box(page, "Name").fill("desk")
    box(page, "Instructions").fill("Be brief.")
    choose(page, "Agent", "billing")
    expect(box(page, "Name")).to_have_value("billing")
    box(page, "Instructions").fill("Count twice.")
    button(page, "Compare").click()
    settle(page, ".hl-board")
    page.go_back()
    page.get_by_role("tab", name="Add a turn").click()
    expect(unsent).to_have_value("Not added yet")
    settle(page)
    first, second, *_ = load_scenario(downloaded(page).path()).agents
    assert (first.name, first.instructions) == ("desk", "Be brief.")
    assert (second.name, second.instructions) == ("billing", "Count twice.")


def test_a_list_stays_open_when_a_new_name_reaches_it(open_page):
    page = open_page("/conversations?open=1", wait_for=".hl-turn")
    agents = page.get_by_role("combobox", name="Agent").first
    lag(page, 1000)
    box(page, "Name").fill("desk")
    agents.click()
    expect(agents).to_have_value("desk")
    expect(page.get_by_role("option")).to_have_text(["desk", "billing", "shipping"])
    page.get_by_role("option", name="billing").click()
    expect(box(page, "Name")).to_have_value("billing")
    expect(page.get_by_role("option")).to_have_count(0)


def test_a_reload_asks_about_text_that_is_still_being_typed(open_page):
    page = open_page("/conversations?open=1", wait_for=".hl-turn")
    box(page, "Instructions").click()
    page.keyboard.type("Be brief.")
    with page.expect_event("dialog") as asked:
        page.evaluate("setTimeout(() => location.reload())")
    asked.value.dismiss()
    expect(box(page, "Instructions")).to_have_value(re.compile("Be brief"))


def test_a_conversation_is_written_from_nothing_by_one_who_clicks_twice(open_page):
    page = open_page("/conversations", wait_for=".hl-about")
    button(page, "New conversation").dblclick(delay=60)
    box(page, "Title").fill("Lost parcel")
    button(page, "Add agent").dblclick(delay=60)
    expect(box(page, "Name")).to_have_value("specialist")
    box(page, "Name").fill("depot")
    page.keyboard.press("Tab")
    page.keyboard.type("gpt-4o")
    page.get_by_role("tab", name="Messages").click()
    button(page, "Add call").dblclick(delay=60)
    box(page, "assistant calls").fill("track")
    box(page, "Arguments").fill('{"parcel": 7}')
    page.keyboard.press("Tab")
    page.keyboard.type("In Leeds", delay=60)
    button(page, "Add delegation").press("Enter")
    box(page, "Query from assistant to depot").fill("Find parcel 7")
    page.get_by_role("combobox", name="Facts that depot needs").click()
    page.keyboard.type("Leeds")
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Delete reply").last.dblclick(delay=60)
    rest(page)
    file = downloaded(page)
    saved = load_scenario(file.path())
    assert file.suggested_filename == "lost-parcel.yaml"
    assert [(a.name, a.model) for a in saved.agents] == [("assistant", ""), ("depot", "gpt-4o")]
    call, delegation = saved.turns[0].steps
    assert (call.call, call.args, call.result) == ("track", {"parcel": 7}, "In Leeds")
    assert (delegation.query, len(delegation.steps)) == ("Find parcel 7", 1)
    assert delegation.needs == ["Leeds"]
    button(page, "Compare").click()
    expect(page.locator(".hl h2")).to_have_text("What depot received from assistant")


def test_a_button_stays_put_while_the_fields_around_it_load(open_page):
    page = open_page("/conversations", wait_for=".hl-about")
    held = []
    page.route(re.compile("/(Selectbox|Multiselect|Radio)[.]"), lambda route: held.append(route))
    button(page, "New conversation").click()
    buttons = [button(page, name) for name in ("Hand off here", "Add agent", "Save agent")]
    expect(box(page, "Instructions")).to_be_visible()
    placeholders = page.locator('.st-key-workbench [data-testid="stSkeleton"]:visible')
    expect(placeholders).to_have_count(3)
    before = [each.bounding_box()["y"] for each in buttons]
    for route in held:
        route.continue_()
    expect(placeholders).to_have_count(0)
    assert [each.bounding_box()["y"] for each in buttons] == before


def scroll_by(page, pixels):
    page.get_by_test_id("stMain").evaluate(
        """(main, pixels) => new Promise((done) => {
          main.scrollBy(0, pixels);
          requestAnimationFrame(() => requestAnimationFrame(done));
        })""",
        pixels,
    )


def test_a_text_in_a_list_outlasts_scrolling_and_is_saved_when_the_field_is_left(open_page):
    page = open_page("/conversations?open=1", wait_for=".hl-turn")
    scroll_by(page, 200)
    rules = page.get_by_role("combobox", name="Must not see")
    rules.click()
    page.keyboard.type("Heron")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    rest(page)
    rules.click()
    page.keyboard.type("Mill")
    scroll_by(page, -60)
    page.keyboard.type(" Lane")
    # An open list hides the rest of the page from a search by role.
    with page.expect_download() as download:
        page.locator(".st-key-download button").click()
    assert load_scenario(download.value.path()).agents[0].must_not_see == ["Heron", "Mill Lane"]
