from components.storage.conversation import DROPPED_NOTE, read_source
from handoff_lens import editing
from handoff_lens.sets import example


def logged():
    return read_source("log", example.log_text().encode(), "own").first()


def test_an_edit_to_the_messages_drops_what_was_recorded_with_a_note():
    conversation = logged()
    scenario = editing.update(conversation.scenario, {("turns", 0, "user"): "Hi"})
    edited = conversation.with_scenario(scenario)
    assert (edited.recorded, edited.imported.notes[0]) == (None, DROPPED_NOTE)


def test_a_rename_keeps_what_was_recorded_and_the_model():
    conversation = logged()
    scenario = editing.update_agent(conversation.scenario, "triage", name="desk")
    edited = conversation.with_scenario(scenario)
    assert (edited.recorded.exchanges[0].agent, edited.scenario.agents[0].model) == (
        "desk",
        "gpt-5.4",
    )
