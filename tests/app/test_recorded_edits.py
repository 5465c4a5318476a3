from components.storage.conversation import DROPPED_NOTE, read_source
from handoff_lens import editing
from handoff_lens.sets import example


def logged():
    return read_source("log", example.log_text().encode(), "own").first()


def test_an_edit_to_the_messages_drops_what_was_recorded_with_a_note():
    conversation = logged()
    edited = conversation.with_document(editing.update(conversation.document, "turns-0", user="Hi"))
    assert (edited.recorded, edited.imported.notes[0]) == (None, DROPPED_NOTE)


def test_a_rename_keeps_what_was_recorded_and_the_model():
    conversation = logged()
    edited = conversation.with_document(editing.rename(conversation.document, "agents-0", "desk"))
    assert (edited.recorded.exchanges[0].agent, edited.scenario.agents[0].model) == (
        "desk",
        "gpt-5.4",
    )


def test_what_was_recorded_comes_back_with_the_words_that_were_recorded():
    conversation = logged()
    retitled = editing.update(conversation.document, editing.WHOLE, title="Mine")
    edited = conversation.with_document(editing.update(retitled, "turns-0", user="Hi"))
    assert edited.recorded is None
    assert len(edited.with_document(retitled).recorded.exchanges) == len(
        conversation.recorded.exchanges
    )
