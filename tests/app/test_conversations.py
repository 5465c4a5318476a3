import json
from urllib.parse import parse_qsl

import pytest

from handoff_lens import load_scenario
from handoff_lens.importers import read_scenario
from handoff_lens.locations import fixture_paths
from handoff_lens.sets import example
from tests.app.editor_actions import field, pick, type_yaml, view
from tests.app.reading import click, html_of, text_of, titles_of, upload, widget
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


def hand_off(app):
    [each for each in app.button if each.label == "Hand off here"][1].click().run()


@pytest.fixture
def opened(visit):
    return visit("conversations", open="1")


def test_the_gallery_shows_what_each_fixture_teaches(visit):
    app = visit("conversations")
    assert len(titles_of(app)) == len(fixture_paths())
    assert load_scenario("cracked-blender").description in text_of(app)


def test_pasted_text_opens_with_its_notes_and_can_be_handed_off(visit):
    app = visit("conversations")
    app.text_area(key="pasted").set_value(f"```json\n{json.dumps(CHAT)}\n```")
    click(app, "Import")
    assert "hl-notes" in html_of(app)
    hand_off(app)
    assert app.query_params["at"] == "d1.1"
    assert "depends on the query, which must hold ada_17" in text_of(app)


def test_refused_text_stays_in_the_box(visit):
    app = visit("conversations")
    app.text_area(key="pasted").set_value('{"colour": "blue"}')
    click(app, "Import")
    assert "tau-bench" in app.error[0].value
    assert app.text_area(key="pasted").value == '{"colour": "blue"}'


def test_the_conversation_picked_from_a_file_of_many_stays_picked(visit):
    app = visit("conversations")
    other = [{"role": "user", "content": "Another matter"}, {"role": "assistant", "content": "Yes"}]
    upload(app, "\n".join(json.dumps({"messages": each}) for each in (CHAT, other)))
    second = app.query_params["conversation"][:-1] + "1"
    widget(app, "selectbox", "Conversation in this file").select(second).run()
    click(app, "All")
    assert dict(parse_qsl(compare_links(app)[0].query_string))["conversation"] == second
    click(app, "Read and edit")
    assert "Another matter" in text_of(app)


def compare_links(app):
    """The cards' links, which follow that of the header."""
    return [each.proto for each in app.get("page_link") if each.proto.label == "Compare"][1:]


def test_a_conversation_picked_from_the_shipped_set_has_a_card(visit):
    app = visit("conversations", conversation=f"{example.NAME}.7")
    click(app, "Read and edit")
    assert app.query_params["conversation"] == f"{example.NAME}.7"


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
    opened.run()
    field(opened, "Query from Front Desk to billing").set_value("Refund?")
    opened.run()
    field(opened, "The user says next").set_value("One more")
    click(opened, "Add turn")
    for words in ("Front Desk delegates to billingRefund?", "User, turn 3One more"):
        assert words in text_of(opened)


def test_a_tool_can_be_marked_as_a_sub_agent(opened):
    click(opened, "Mark as a sub-agent")
    assert "triage delegates to lookup_order" in text_of(opened)


def test_a_refused_form_keeps_its_text_and_the_last_good_result(opened):
    field(opened, "Name").set_value("billing")
    opened.run()
    assert "defined twice" in opened.error[-1].value
    assert field(opened, "Name").value == "billing"
    assert "triage delegates to billing" in text_of(opened)


def test_a_yaml_draft_warns_once_a_form_has_changed_the_conversation(opened):
    type_yaml(opened, BLENDER.replace("query:", "querry:"))
    assert not opened.warning
    field(view(opened, "forms"), "Name").set_value("Front desk").run()
    assert "has changed since you typed" in view(opened, "yaml").warning[0].value
    type_yaml(opened, BLENDER)
    assert "Front desk delegates" in text_of(opened)
    click(opened, "Apply it anyway")
    assert (field(view(opened, "forms"), "Name").value, list(opened.error)) == ("triage", [])


def test_invalid_yaml_keeps_its_text_and_the_last_good_result(opened):
    type_yaml(opened, BLENDER + "# my comment")
    assert field(opened, "YAML").value.endswith("# my comment")
    type_yaml(opened, BLENDER.replace("query:", "querry:"))
    assert "Did you mean 'query'?" in opened.error[-1].value
    assert "Line 15 is “querry: Ship a replacement" in opened.error[-1].value
    assert "querry" in field(opened, "YAML").value
    assert "Booked for Friday." in text_of(opened)


def test_the_app_opens_on_the_files_it_was_started_with(visit, tmp_path, monkeypatch):
    (tmp_path / "a.yaml").write_text(BLENDER)
    (tmp_path / "b.txt").write_text("not a conversation")
    monkeypatch.setenv("HANDOFF_LENS_FILES", str(tmp_path))
    assert "Ship a replacement for order 7731." in text_of(visit())
    assert "b.txt" in visit("conversations").warning[0].value


def test_what_if_is_undone_at_once_and_the_handoff_before_it_by_the_editor(visit):
    app = visit("conversations", modes="sdk-tool")
    upload(app, json.dumps(CHAT))
    hand_off(app)
    app.switch_page("app.py").run()
    widget(app, "toggle", "What if").set_value(True).run()
    assert widget(app, "button", "Undo edits").disabled
    for query in ("Book for ada_17", "Book it for ada_17"):
        field(app, "Query").set_value(query).run()
    click(app, "Undo edits")
    assert field(app, "Query").value == "Book it"
    app.query_params["open"] = "1"
    assert "delegates to specialist" in text_of(app.switch_page("pages/conversations.py").run())
    click(app, "Undo")
    assert "specialist" not in text_of(app)


def test_each_new_conversation_is_its_own_though_an_earlier_one_was_renamed(visit):
    app = visit("conversations")
    click(app, "New conversation")
    field(app, "Title").set_value("Mine").run()
    click(app, "New")
    assert field(app, "Title").value == "New conversation 2"
    click(app, "All")
    assert {"Mine", "New conversation 2"} <= set(titles_of(app))


def test_a_conversation_written_from_nothing_cannot_be_reset_to_nothing(opened):
    field(opened, "Title").set_value("Mine").run()
    assert not widget(opened, "button", "Reset to the original").disabled
    click(opened, "New")
    field(opened, "Title").set_value("Mine too").run()
    assert not [each for each in opened.button if "Reset" in each.label]


def test_the_forms_set_what_is_forbidden_and_keep_a_bad_rule_with_the_reason(opened):
    widget(opened, "multiselect", "Must not see").set_value(["email"]).run()
    widget(opened, "multiselect", "Must not see").set_value(["kind: email", "pattern: ("]).run()
    assert "Not saved" in opened.error[-1].value
    assert widget(opened, "multiselect", "Must not see").value == ["kind: email", "pattern: ("]
    saved = read_scenario(field(view(opened, "yaml"), "YAML").value)
    assert [rule.kind for rule in saved.agents[0].must_not_see] == ["email"]


def test_deleting_a_step_leaves_a_refused_text_in_its_own_field(opened):
    click(opened, "Add call")
    _, second = (each for each in opened.text_input if each.label == "Arguments")
    second.set_value("{order: 8").run()
    click(opened, "Delete call")
    assert field(opened, "Arguments").value == "{order: 8"
    click(opened, "Delete call")
    assert opened.code[0].value == "{order: 8"
    click(opened, "Undo")
    assert (field(opened, "Arguments").value, list(opened.code)) == ("{order: 8", [])


def test_a_field_stays_the_same_widget_when_its_text_is_tidied(opened):
    for label, typed in (("Name", "desk "), ("Arguments", '{"order_id":"8"}')):
        key = field(opened, label).key
        field(opened, label).set_value(typed).run()
        assert field(opened, label).key == key
    assert 'desk calls lookup_order{"order_id": "8"}' in text_of(opened)


def test_no_label_holds_backticks_whatever_the_agents_are_called(visit):
    app = visit("conversations", modes="sdk-tool")
    upload(app, BLENDER.replace("triage", "__init__").replace("shipping", "a -- b"))
    labels = [e.label for e in (*app.text_input, *app.text_area, *app.selectbox, *app.multiselect)]
    widget(app.switch_page("app.py").run(), "toggle", "What if").set_value(True).run()
    labels += [each.label for each in app.multiselect]
    assert {"The agent delegates to", "The agent must not see"} <= set(labels)
    assert not [label for label in labels if "`" in label]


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
    for name in ("billing", "triage"):
        pick(opened, "Agent", name)
    assert field(opened, "Name").value == "billing"
    assert not compare_links(opened)
    assert "First mend or discard" in opened.error[0].value
    click(opened, "Discard what was not saved")
    assert field(opened, "Name").value == "triage"
    assert compare_links(opened)
