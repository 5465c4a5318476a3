"""What real apps, clients and tracers write, beside the plain form of each format."""

import json

import pytest

from handoff_lens import InputError
from tests.importers.every_format import span
from tests.importers.samples import call, handoff, imported, notes, outline, result, says, user

RESTARTED = [
    *(user("One"), *handoff("billing", "c1"), says("Paid")),
    *(user("Two"), *handoff("billing", "c2"), says("Paid again")),
    *(user("Three"), says("Bye")),
]
PRINTED_TEXT = str({"annotations": [], "text": "Hello", "type": "output_text"})


def chat_span(start, given, said, parent=None, **attributes):
    def messages(pairs):
        parts = ((role, [{"type": "text", "content": t} for t in texts]) for role, *texts in pairs)
        return json.dumps([{"role": role, "parts": each} for role, each in parts])

    attributes["gen_ai.input.messages"] = messages(given)
    attributes["gen_ai.output.messages"] = messages([("assistant", said)])
    return span(f"m{start}", parent, start, attributes)


def test_a_session_that_begins_each_turn_at_the_first_agent():
    got = imported(RESTARTED)
    assert outline(got.scenario) == ">billing[say] | >billing[say] | say"
    assert "each turn was taken to begin at the first agent" in notes(got)


def test_a_run_state_names_the_first_agent_of_its_earlier_turns():
    item = {"raw_item": says("Bye"), "agent": {"name": "Desk"}}
    scenario = imported({"original_input": RESTARTED[:5], "session_items": [item]}).scenario
    assert [agent.name for agent in scenario.agents] == ["Desk", "billing"]
    assert outline(scenario) == ">billing[say] | say"


def test_a_supervisor_whose_handoffs_were_not_kept_is_still_first():
    got = imported([user("2+2?"), says("4", name="math"), says("It is 4", name="supervisor")])
    assert (got.scenario.agents[0].name, outline(got.scenario)) == ("supervisor", ">math[say] say")


def test_an_agent_that_escalates_to_a_supervisor_is_first():
    log = [user("Hi"), *handoff("supervisor", "c1", name="desk"), says("Yes", name="supervisor")]
    assert outline(imported(log).scenario) == ">supervisor[say]"


def test_an_inline_name_is_the_speaker_and_not_its_words():
    scenario = imported([user("Hi"), says("<name>desk</name><content>Hello</content>")]).scenario
    assert (scenario.agents[0].name, scenario.turns[0].steps[0].say) == ("desk", "Hello")


def test_a_langchain_refusal_is_the_answer():
    refusal = {"type": "ai", "content": "", "additional_kwargs": {"refusal": "I cannot"}}
    turn = imported([{"type": "human", "content": "Hi"}, refusal]).scenario.turns[0]
    assert turn.steps[0].say == "I cannot"


def test_cited_blocks_are_one_sentence_and_a_document_is_noted():
    cited = {"type": "text", "text": "blue", "citations": [{"cited_text": "blue"}]}
    found = [{"type": "text", "text": "Found"}, {"type": "document", "source": {"type": "text"}}]
    answer = says([{"type": "text", "text": "It is "}, cited, {"type": "text", "text": "."}])
    got = imported([user("Sky?"), says(None, call("look", "c1")), result("c1", found), answer])
    looked, said = got.scenario.turns[0].steps
    assert (looked.result, said.say) == ("Found", "It is blue.")
    assert "document content" in notes(got)


@pytest.mark.parametrize(
    "reply",
    [
        "ChatCompletionMessage(content='Hello', role='assistant', tool_calls=None)",
        says(
            [
                "ThinkingBlock(thinking='hm', type='thinking')",
                "TextBlock(text='Hello', type='text')",
            ]
        ),
    ],
)
def test_objects_saved_with_default_str_are_read(reply):
    assert imported([user("Hi"), reply]).scenario.turns[0].steps[0].say == "Hello"


def test_langchain_messages_saved_with_str_say_how_to_save_them():
    with pytest.raises(InputError, match="messages_to_dict"):
        imported({"messages": ["content='Hi' additional_kwargs={}"]})


def test_a_genai_reply_that_is_a_printed_message_keeps_its_calls():
    spans = [chat_span(1, [("user", "Hi")], str(says(None, call("lookup", "c1", id=7))))]
    assert imported(spans).scenario.turns[0].steps[0].args == {"id": 7}


def test_printed_genai_parts_are_read_as_parts():
    first = ("user", str({"type": "input_text", "text": "Hi"}))
    later = [first, ("assistant", PRINTED_TEXT), ("user", "Thanks")]
    turns = imported([chat_span(1, [first], "Hello"), chat_span(2, later, "Bye")]).scenario.turns
    assert [(turn.user, turn.steps[0].say) for turn in turns] == [
        ("Hi", "Hello"),
        ("Thanks", "Bye"),
    ]


def test_a_transcript_in_genai_parts_is_opened():
    transcript = (
        "For context, here is the conversation so far:\n"
        "<CONVERSATION HISTORY>\n1. user: Hi\n</CONVERSATION HISTORY>"
    )
    scenario = imported([chat_span(1, [("assistant", transcript)], "Hello")]).scenario
    assert (scenario.greeting, scenario.turns[0].user) == ("", "Hi")


@pytest.mark.parametrize(
    "aside",
    [
        {"openinference.span.kind": "GUARDRAIL"},
        {"gen_ai.operation.name": "guardrail_check"},
        {"metadata": json.dumps({"langgraph_node": "SummarizationMiddleware.before_model"})},
    ],
)
def test_a_guardrails_or_a_middlewares_model_call_is_kept_beside_the_conversation(aside):
    check = chat_span(1, [("user", "Is this safe?")], "SAFE", parent="aside")
    got = imported([span("aside", None, 0, aside), check, chat_span(2, [("user", "Hi")], "Hello")])
    assert [(turn.user, turn.steps[0].say) for turn in got.scenario.turns] == [("Hi", "Hello")]
    assert [part.text for part in got.recorded.asides[0].request.parts()] == ["Is this safe?"]


def test_a_tool_that_no_reply_calls_is_noted():
    ran = span("tool", None, 2, {"gen_ai.operation.name": "execute_tool"}, "lookup")
    got = imported([chat_span(1, [("user", "Hi")], "One moment"), ran])
    assert "no reply in the trace calls, were left out: lookup" in notes(got)


def test_openinference_keeps_an_image_and_a_refusal_that_only_its_raw_values_hold():
    picture = {"type": "image_url", "image_url": {"url": "https://example.com/a.png"}}
    attributes = {
        "openinference.span.kind": "LLM",
        "input.value": json.dumps([user([{"type": "text", "text": "Who?"}, picture])]),
        "llm.input_messages.0.message.role": "user",
        "llm.input_messages.0.message.content": "Who?",
        "output.value": json.dumps([says(None, refusal="I cannot")]),
        "llm.output_messages.0.message.role": "assistant",
    }
    (turn,) = imported([span("m", None, 1, attributes)]).scenario.turns
    assert (turn.parts[1].image, turn.steps[0].say) == ("https://example.com/a.png", "I cannot")


def test_a_document_with_citations_enabled_leaves_the_users_parts_alone():
    document = {"type": "document", "source": {"type": "text"}, "citations": {"enabled": True}}
    picture = {"type": "image", "source": {"url": "https://example.com/a.png"}}
    parts = [document, {"type": "text", "text": "One"}, picture, {"type": "text", "text": "Two"}]
    turn = imported([user(parts), says("Yes")]).scenario.turns[0]
    assert [part.text or part.image for part in turn.parts] == [
        "One",
        "https://example.com/a.png",
        "Two",
    ]
