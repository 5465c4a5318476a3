import json

import pytest

from handoff_lens.locations import fixture_paths
from tests.app.reading import click, html_of, text_of, titles_of, upload
from tests.scenarios import BLENDER

CHAT = [
    {"role": "user", "content": "I am ada_17"},
    {"role": "assistant", "content": "Hello"},
    {"role": "user", "content": "Book it"},
    {
        "role": "assistant",
        "tool_calls": [{"id": "1", "function": {"name": "book", "arguments": '{"who": "ada_17"}'}}],
    },
    {"role": "tool", "tool_call_id": "1", "content": "booked"},
    {"role": "assistant", "content": "Done"},
]
CALL = {
    "request": {"model": "gpt-4o", "messages": [{"role": "user", "content": "Hello"}]},
    "response": {
        "choices": [{"message": {"role": "assistant", "content": "Hi"}}],
        "usage": {"prompt_tokens": 9},
    },
}


def field(app, label):
    return next(each for each in [*app.text_input, *app.text_area] if label in each.label)


@pytest.fixture
def opened(visit):
    return visit("conversations", open="1")


def test_the_gallery_shows_what_each_fixture_teaches(visit):
    app = visit("conversations")
    assert len(titles_of(app)) == len(fixture_paths())
    assert "the query alone loses the address" in text_of(app)


def test_pasted_text_opens_with_its_notes_and_can_be_handed_off(visit):
    app = visit("conversations")
    app.text_area(key="pasted").set_value(f"```json\n{json.dumps(CHAT)}\n```")
    click(app, "Import")
    assert "hl-notes" in html_of(app)
    app.button(key="hand-off-1-0").click().run()
    assert "passes every inferred need" in text_of(app)
    assert "depends on the query, which must hold ada_17" in text_of(app)


def test_refused_text_stays_in_the_box(visit):
    app = visit("conversations")
    app.text_area(key="pasted").set_value('{"colour": "blue"}')
    click(app, "Import")
    assert "tau-bench" in app.error[0].value
    assert app.text_area(key="pasted").value == '{"colour": "blue"}'


def test_a_file_of_many_conversations_gets_a_picker(visit):
    app = visit("conversations")
    other = [{"role": "user", "content": "Another matter"}, {"role": "assistant", "content": "Yes"}]
    upload(app, "\n".join(json.dumps({"messages": each}) for each in (CHAT, other)))
    app.selectbox(key="entry").select(app.query_params["conversation"][:-1] + "1").run()
    assert "Another matter" in text_of(app)


def test_an_upload_is_still_there_after_a_change_of_page(visit):
    app = visit()
    upload(app, BLENDER)
    app.switch_page("pages/conversations.py").run()
    assert titles_of(app)[0] == "Blender"
    click(app, "Remove")
    assert "Blender" not in titles_of(app)


def test_a_call_log_offers_as_recorded_with_its_bill(visit):
    app = visit("conversations")
    upload(app, json.dumps(CALL))
    app.switch_page("app.py").run()
    assert titles_of(app)[0] == "As recorded"
    assert "8 tokens" in text_of(app)
    assert "billed 9" in text_of(app)


def test_forms_rename_an_agent_edit_a_query_and_add_a_turn(opened):
    field(opened, "Name").set_value("Front Desk")
    click(opened, "Save agent")
    field(opened, "Query from Front Desk to billing").set_value("Refund?")
    click(opened, "Save messages")
    next(each for each in opened.text_area if each.label == "The user says").set_value("One more")
    click(opened, "Add turn")
    for words in ("Front Desk delegates to billingRefund?", "User, turn 3One more"):
        assert words in text_of(opened)


def test_a_tool_can_be_marked_as_a_sub_agent(opened):
    click(opened, "Mark as a sub-agent")
    assert "triage delegates to lookup_order" in text_of(opened)


def test_a_refused_form_keeps_its_text_and_the_last_good_result(opened):
    field(opened, "Name").set_value("billing")
    click(opened, "Save agent")
    assert "defined twice" in opened.error[0].value
    assert field(opened, "Name").value == "billing"
    assert "triage delegates to billing" in text_of(opened)


def type_yaml(app, typed):
    app.text_area(key="yaml").set_value(typed).run()


def test_a_yaml_draft_warns_once_a_form_has_changed_the_conversation(opened):
    type_yaml(opened, BLENDER.replace("query:", "querry:"))
    assert not opened.warning
    field(opened, "Name").set_value("Front desk")
    click(opened, "Save agent")
    assert "has changed since you typed" in opened.warning[0].value
    type_yaml(opened, BLENDER)
    assert field(opened, "Name").value == "Front desk"
    click(opened, "Apply it anyway")
    assert (field(opened, "Name").value, list(opened.error)) == ("triage", [])


def test_invalid_yaml_keeps_its_text_and_the_last_good_result(opened):
    type_yaml(opened, BLENDER + "# my comment")
    assert opened.text_area(key="yaml").value.endswith("# my comment")
    type_yaml(opened, BLENDER.replace("query:", "querry:"))
    assert "Did you mean 'query'?" in opened.error[0].value
    assert "Line 15 is “querry: Ship a replacement" in opened.error[0].value
    assert "querry" in opened.text_area(key="yaml").value
    assert "Booked for Friday." in text_of(opened)


def test_the_app_opens_on_the_files_it_was_started_with(visit, tmp_path, monkeypatch):
    (tmp_path / "a.yaml").write_text(BLENDER)
    (tmp_path / "b.txt").write_text("not a conversation")
    monkeypatch.setenv("HANDOFF_LENS_FILES", str(tmp_path))
    assert "Ship a replacement for order 7731." in text_of(visit())
    assert "b.txt" in visit("conversations").warning[0].value


def test_undoing_a_what_if_keeps_the_handoff(visit):
    app = visit("conversations")
    upload(app, json.dumps(CHAT))
    app.button(key="hand-off-1-0").click().run()
    app.switch_page("app.py").run()
    app.toggle(key="what-if").set_value(True).run()
    assert next(button for button in app.button if button.label == "Undo edits").disabled
    for query in ("Book for ada_17", "Book it for ada_17"):
        app.text_input(key="edit-query").set_value(query).run()
    click(app, "Undo edits")
    assert app.text_input(key="edit-query").value == "Book it"


def test_each_new_conversation_is_its_own_though_an_earlier_one_was_renamed(visit):
    app = visit("conversations")
    click(app, "New conversation")
    field(app, "Title").set_value("Mine").run()
    click(app, "New")
    assert field(app, "Title").value == "New conversation 2"
    click(app, "All")
    assert {"Mine", "New conversation 2"} <= set(titles_of(app))


def test_the_forms_set_what_is_forbidden_and_name_a_bad_rule(opened):
    rules = opened.multiselect(key="cracked-blender-agents-0-must_not_see")
    rules.set_value(["email"]).run()
    assert "kind: email" in opened.text_area(key="yaml").value
    opened.multiselect(key=rules.key).set_value(["kind: email", "pattern: ("]).run()
    assert "Not saved" in opened.error[0].value
    assert opened.multiselect(key=rules.key).value == ["kind: email"]


def test_deleting_can_be_undone_step_by_step(opened):
    click(opened, "Delete turn")
    click(opened, "Delete agent")
    assert "triage" not in text_of(opened)
    click(opened, "Undo")
    assert "triage delegates to shipping" in text_of(opened)
    assert "triage delegates to billing" not in text_of(opened)
    click(opened, "Undo")
    assert "triage delegates to billing" in text_of(opened)


def test_a_refused_field_outlasts_another_agent_and_stops_compare_until_discarded(opened):
    field(opened, "Name").set_value("billing").run()
    for index in (1, 0):
        opened.selectbox(key="editor-agent").set_value(index).run()
    assert field(opened, "Name").value == "billing"
    click(opened, "Compare")
    assert "Not compared" in opened.error[0].value
    click(opened, "Discard what was not saved")
    assert field(opened, "Name").value == "triage"
