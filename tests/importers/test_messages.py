import json

import pytest

from handoff_lens.request import read_request
from tests.importers.samples import (
    ANTHROPIC,
    CHAT,
    FOUND,
    QUESTION,
    RECEIPT,
    RESPONSES,
    call,
    handoff,
    imported,
    notes,
    outline,
    result,
    says,
    system,
    user,
)


def steps(messages):
    return imported(messages).scenario.turns[0].steps


def test_results_go_to_the_nearest_open_call_whatever_their_order():
    both = says(None, call("a", "1"), call("b", "2"))
    again = [says(None, call("c", "1")), result("1", "third")]
    together, last = steps([user("Hi"), both, result("2", "second"), result("1", "first"), *again])
    assert [step.result for step in (*together.together, last)] == ["first", "second", "third"]


def test_the_function_calls_from_before_tool_calls_are_paired_by_name():
    asked = says(None, function_call={"name": "now", "arguments": "{}"})
    (step,) = steps([user("Hi"), asked, {"role": "function", "name": "now", "content": "Noon"}])
    assert (step.call, step.result) == ("now", "Noon")


def test_a_transfer_back_is_a_return_and_names_the_first_agent():
    back = [says("Done.", call("transfer_back_to_desk", "2")), result("2", "Transfered to Desk.")]
    got = imported([user("Hi"), *handoff("billing", "1"), *back, says("Bye")])
    assert outline(got.scenario) == ">billing[say] say"
    assert [agent.name for agent in got.scenario.agents] == ["Desk", "billing"]
    assert "was taken to be: Desk" in notes(got)


def test_the_supervisors_own_hand_back_is_removed():
    back = says("Transferring back to boss", call("transfer_back_to_boss", "2"), name="billing")
    work = [
        says("Done.", name="billing"),
        back,
        result("2", "Successfully transferred back to boss"),
    ]
    got = imported([user("Hi"), *handoff("billing", "1", name="boss"), *work, says("Bye")])
    assert outline(got.scenario) == ">billing[say] say"
    assert got.scenario.turns[0].steps[0].steps[0].say == "Done."


def test_a_teams_supervisor_is_not_taken_for_the_one_above_it():
    def back(name, id):
        made = call("transfer_back_to_supervisor", id)
        return [says("Transferring back to supervisor", made, name=name), result(id, "Back")]

    down = [*handoff("team", "1", name="supervisor"), *handoff("worker", "2", name="supervisor")]
    team = [says("Done", name="worker"), *back("worker", "3"), says("Done", name="supervisor")]
    got = imported([user("Hi"), *down, *team, *back("team", "4"), says("Bye", name="supervisor")])
    assert outline(got.scenario) == ">team[>worker[say] say] say"


def test_a_sub_agent_that_keeps_the_conversation_answers_the_next_turn():
    got = imported([*CHAT, user("When?"), says("Friday.")])
    assert outline(got.scenario) == "lookup >billing[say] | @billing say"
    assert "keep the conversation into the next turn: billing" in notes(got)


def test_a_name_shows_that_the_first_agent_has_the_conversation_again():
    first = [user("Hi"), *handoff("billing", "1", name="boss"), says("Done.", name="billing")]
    got = imported([*first, user("And?"), says("No.", name="boss")])
    assert outline(got.scenario) == ">billing[say] | say"


def test_parallel_handoffs_each_get_their_own_steps():
    both = says(None, call("transfer_to_a", "1"), call("transfer_to_b", "2"), name="boss")
    receipts = [result(id, f"Successfully transferred to {to}") for id, to in ("1a", "2b")]
    answers = [says("Said", name=name) for name in ("b", "a", "boss")]
    got = imported([user("Hi"), both, *receipts, *answers])
    assert outline(got.scenario) == "(>a[say] >b[say]) say"


def test_an_ignored_second_handoff_is_only_offered():
    both = says(None, call("transfer_to_billing", "1"), call("transfer_to_sales", "2"))
    ignored = result("2", "Multiple handoffs detected, ignoring this one.")
    scenario = imported([user("Hi"), both, ignored, result("1", RECEIPT), says("Yes")]).scenario
    assert outline(scenario) == ">billing[say]"
    assert scenario.agents[0].delegates == ["billing", "sales"]


@pytest.mark.parametrize(
    ("made", "output"),
    [
        (call("transfer_to_human_agents", "1", summary="Angry"), "Transfer successful"),
        (call("transfer_to_savings", "1", amount=5), "Successfully transferred to savings"),
        (call("transfer_to_billing", "1"), "Error: not a valid tool"),
    ],
)
def test_a_transfer_that_no_agent_takes_over_stays_a_call(made, output):
    got = imported([user("Hi"), says(None, made), result("1", output), says("Yes")])
    assert outline(got.scenario) == f"{made['function']['name']} say"


def test_a_handoffs_own_query_is_kept_and_not_labelled_as_derived():
    made = call("transfer_to_billing", "1", task="Refund it.", urgency="high")
    got = imported([user("Hi"), says(None, made), result("1", RECEIPT), says("Yes")])
    step = got.scenario.turns[0].steps[0]
    assert (step.query, step.query_derived) == ("Refund it.", False)
    assert "only a query: urgency" in notes(got)


def test_a_workers_answer_under_a_user_role_is_the_workers():
    got = imported([user("Hi"), says("Go", name="boss"), user("Found it", name="researcher")])
    assert outline(got.scenario) == "say >researcher[say]"


def test_a_saved_requests_instructions_belong_to_the_agent_that_was_asked():
    body = {"model": "gpt-4o", "messages": [system("You refund."), *CHAT[:-1]]}
    assert [agent.instructions for agent in imported(body).scenario.agents] == ["", "You refund."]


def test_a_nested_handoffs_transcript_is_unfolded_and_not_doubled():
    entries = [f"user: {QUESTION}", *map(json.dumps, RESPONSES[2:6])]
    numbered = "\n".join(f"{number}. {entry}" for number, entry in enumerate(entries, 1))
    folded = says(
        "For context, here is the conversation so far:\n"
        f"<CONVERSATION HISTORY>\n{numbered}\n</CONVERSATION HISTORY>"
    )
    assert imported([folded, *RESPONSES[2:]]).scenario == imported(RESPONSES).scenario


@pytest.mark.parametrize(
    "block",
    [
        {"type": "image_url", "image_url": {"url": "data:image/gif;base64,AAAA"}},
        {"type": "input_image", "image_url": "data:image/gif;base64,AAAA"},
        {"type": "image", "source": {"type": "base64", "media_type": "image/gif", "data": "AAAA"}},
        {"type": "image", "base64": "AAAA", "mime_type": "image/gif"},
    ],
)
def test_an_image_is_kept_in_any_dialect(block):
    (part,) = imported([user([block]), says("A cat.")]).scenario.turns[0].user
    assert part.image == "data:image/gif;base64,AAAA"


@pytest.mark.parametrize(
    ("messages", "note"),
    [
        ([says([{"type": "thinking", "thinking": "Hm"}])], "cannot hold it: reasoning"),
        ([{"type": "web_search_call", "id": "1"}], "web_search_call items"),
        ([user([{"type": "input_audio"}])], "input_audio content"),
        ([user("Again")], "in a row were joined"),
        ([says("Yes"), system("Hurry."), says("Now")], "System messages in the middle"),
        ([says(None, call("now", "1"))], "no result, so an empty one stands in for: now"),
        ([result("9", "Stray")], "no call asked for it"),
        ([says(None, {"name": "run", "arguments": "{cut"})], "kept as text under 'input': run"),
    ],
)
def test_what_is_dropped_or_guessed_is_noted_once(messages, note):
    got = imported([user("Hi"), *messages, user("Hi"), *messages])
    assert notes(got).count(note) == 1


def test_an_anthropic_request_reads_like_a_chat_one():
    tools = [{"name": "lookup", "input_schema": {"type": "object"}}]
    request = read_request({"system": "Help.", "messages": ANTHROPIC[:3], "tools": tools})
    assert [message.role for message in request.messages] == ["system", "user", "assistant", "tool"]
    assert [part.text for part in request.parts()] == ["Help.", QUESTION, '{"id": 7}', FOUND]
    assert request.tools[0]["parameters"] == {"type": "object"}
