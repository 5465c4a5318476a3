"""A request must agree with what the provider gave in its earlier replies."""

import pytest

from tests.analysis.logs import checked, logged
from tests.importers.samples import call, result, says, user

HISTORY = [user("Find my berth."), says(None, call("find", "c1")), result("c1", "Berth 9")]
THOUGHT = {"type": "thinking", "thinking": "I should look it up.", "signature": "c2lnbmVk"}
REDACTED = {"type": "redacted_thinking", "data": "c2VhbGVk"}
THINKING_ON = {"thinking": {"type": "enabled", "budget_tokens": 1024}}


def two_calls(dialect, history=HISTORY):
    return [
        logged(dialect, "Help.", HISTORY[:1], dict(HISTORY[1])),
        logged(dialect, "Help.", [dict(each) for each in history], says("Berth 9.")),
    ]


def refusals(records):
    return " ".join(each.detail for each in checked(records).of_kind("invalid"))


@pytest.mark.parametrize("dialect", ["anthropic", "chat"])
@pytest.mark.parametrize(
    ("given", "sent", "settings", "words"),
    [
        (THOUGHT, [THOUGHT], THINKING_ON, ""),
        (THOUGHT, [THOUGHT | {"thinking": "I should."}], THINKING_ON, "edited under its signature"),
        (THOUGHT, [], THINKING_ON, "find without the thinking"),
        (REDACTED, [], THINKING_ON, "find without the thinking"),
        (THOUGHT, [], {"thinking": {"type": "disabled"}}, ""),
        (THOUGHT, [], {"thinking": {"type": "adaptive"}}, ""),
        (
            THOUGHT,
            [THOUGHT | {"thinking": "I"}],
            {"thinking": {"type": "adaptive"}},
            "edited under",
        ),
    ],
)
def test_thinking_comes_back_as_it_was_signed(dialect, given, sent, settings, words):
    first, second = two_calls(dialect)
    second["request"] |= settings
    if dialect == "anthropic":
        first["response"]["content"].insert(0, given)
        second["request"]["messages"][1]["content"][:0] = sent
    else:
        first["response"]["choices"][0]["message"]["thinking_blocks"] = [given]
        second["request"]["messages"][2]["thinking_blocks"] = sent
    found = refusals([first, second])
    assert words in found and bool(found) == bool(words)


def test_the_thinking_of_a_closed_turn_may_go():
    first, second = two_calls("anthropic", [*HISTORY, says("Berth 9."), user("Which?")])
    first["response"]["content"].insert(0, THOUGHT)
    second["request"] |= THINKING_ON
    assert refusals([first, second]) == ""


@pytest.mark.parametrize("is_kept", [True, False])
def test_geminis_signature_comes_back_with_its_call(is_kept):
    first, second = two_calls("chat")
    signed = [call("find", "c1") | {"extra_content": {"google": {"thought_signature": "c2ln"}}}]
    first["response"]["choices"][0]["message"]["tool_calls"] = signed
    second["request"]["model"] = "gemini-3-pro"
    if is_kept:
        second["request"]["messages"][2]["tool_calls"] = signed
    assert ("Gemini 3 refuses" in refusals([first, second])) is not is_kept


@pytest.mark.parametrize(
    ("has_id", "has_reasoning", "is_refused"),
    [(True, True, False), (True, False, True), (False, False, False)],
)
def test_a_call_that_keeps_its_id_needs_its_reasoning(has_id, has_reasoning, is_refused):
    first, second = two_calls("responses")
    reasoning = {"type": "reasoning", "id": "rs_1", "summary": []}
    first["response"]["output"] = [reasoning, first["response"]["output"][0] | {"id": "fc_1"}]
    second["request"]["input"][1] |= {"id": "fc_1"} if has_id else {}
    second["request"]["input"][1:1] = [reasoning] if has_reasoning else []
    assert bool(refusals([first, second])) is is_refused


@pytest.mark.parametrize("key", ["previous_response_id", "conversation"])
@pytest.mark.parametrize(("sent", "is_refused"), [(HISTORY[2], False), (user("Well?"), True)])
def test_a_call_in_the_servers_history_needs_its_result(key, sent, is_refused):
    first, second = two_calls("responses", [sent])
    first["response"]["id"] = second["request"][key] = "stored_1"
    first["request"] |= {key: "stored_1"} if key == "conversation" else {}
    assert ("find from the server's history" in refusals([first, second])) is is_refused
