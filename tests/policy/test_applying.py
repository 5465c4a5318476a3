"""Each rule, on examples. test_properties.py holds what is true of them all."""

import json

import pytest

from handoff_lens.policy import Policy, PolicyError
from handoff_lens.policy.applying import apply_to_body
from handoff_lens.policy.rules import Rules
from handoff_lens.views.policy_file import policy_yaml

USER = {"role": "user", "content": "Hello"}


def apply(rules, messages, own_tools=()):
    return Policy.parse(f"agents: {{me: {rules}}}").apply("me", messages, own_tools=own_tools)


def call(tool, call_id="1"):
    return {"type": "function_call", "call_id": call_id, "name": tool, "arguments": "{}"}


def result(output, call_id="1"):
    return {"type": "function_call_output", "call_id": call_id, "output": output}


@pytest.mark.parametrize(
    ("rule", "output", "expected"),
    [
        ("{fields: [a.b]}", '{"a": [{"b": 1.50, "c": 2}], "d": 3}', '{"a":[{"b":1.50}]}'),
        ("{fields: ['a.*.id']}", '{"a": {"k7": {"id": 1, "c": 2}}}', '{"a":{"k7":{"id":1}}}'),
        ("{fields: [a]}", "{'a': None, 'b': True}", '{"a":null}'),
        ("{fields: [a]}", '{"a": 1, "b": "cut sho', "[dropped]"),
        ("{fields: [a]}", "Error: no such order", "Error: no such order"),
        ("{clip: 5}", "0123456789", "01234…"),
        ("{clip: 5}", "01234", "01234"),
    ],
)
def test_a_result_is_cut(rule, output, expected):
    after = apply(f"{{tools: {{look: {rule}}}}}", [USER, call("look"), result(output)])
    assert after[-1] == result(expected)


def test_a_clip_leaves_no_half_of_a_card():
    rules = "{must_not_see: {kind: card}, tools: {look: {clip: 16}}}"
    after = apply(rules, [USER, call("look"), result("Paid 4111 1111 1111 1111 on Monday")])
    assert after[-1] == result("Paid [card] on M…")


def test_a_fields_value_is_masked_elsewhere_even_if_its_tool_is_dropped():
    said = {"role": "user", "content": "Born 1984-02-17."}
    rules = "{must_not_see: {field: look.dob}, tools: {look: drop}}"
    after = apply(rules, [said, call("look"), result('{"dob": "1984-02-17"}')])
    assert after == [{"role": "user", "content": "Born [dob]."}]


def test_a_short_value_is_masked_only_in_its_own_field():
    after = apply(
        "{must_not_see: {field: look.age}}", [call("look"), result('{"age": 39, "n": 39}')]
    )
    assert json.loads(after[-1]["output"]) == {"age": "[age]", "n": 39}


def test_a_dropped_call_that_the_request_must_end_on_loses_its_result_and_its_picture():
    words = {"role": "assistant", "content": "Looking."}
    output = [{"type": "input_text", "text": "ID"}, {"type": "input_image", "image_url": "a.png"}]
    after = apply("{tools: {look: drop}}", [USER, words, call("look"), result(output)])
    assert after == [USER, words, call("look"), result("[dropped]")]


def test_parallel_calls_with_one_id_are_paired_in_order():
    messages = [USER, call("look"), call("book"), result("private"), result("booked")]
    assert apply("{tools: {look: drop}}", messages) == [USER, call("book"), result("booked")]


def test_calls_with_one_id_in_one_message_go_together():
    made = [{"id": "1", "function": {"name": name, "arguments": "{}"}} for name in ("look", "book")]
    results = [{"role": "tool", "tool_call_id": "1", "content": text} for text in ("a", "b")]
    messages = [USER, {"role": "assistant", "tool_calls": made}, *results]
    assert apply("{tools: {look: drop}}", messages) == [USER]


def test_a_hosted_tool_is_the_agents_own_under_its_preview_name():
    messages = [USER, {"type": "web_search_call", "id": "ws_1"}]
    assert apply("{tools: {'*': drop}}", messages, ["web_search_preview"]) == messages
    assert apply("{tools: {'*': drop}}", messages) == [USER]


def test_without_a_list_of_tools_an_agents_own_are_those_it_calls_after_the_handoff():
    theirs = [call("look", "1"), result("private", "1")]
    mine = [call("transfer_to_me", "2"), result("ok", "2"), call("book", "3"), result("ok", "3")]
    assert apply("{tools: {'*': drop}}", [USER, *theirs, *mine], None) == [USER, *mine]


def test_the_words_before_a_transcript_are_masked():
    text = "On Heron:\n<CONVERSATION HISTORY>\n1. user: Heron\n</CONVERSATION HISTORY>"
    (after,) = apply("{must_not_see: Heron}", [{"role": "assistant", "content": text}])
    assert after["content"] == text.replace("Heron", "[hidden]")


def test_a_listed_agent_does_not_inherit_the_rules_of_the_others():
    policy = Policy.parse("agents:\n  '*': {must_not_see: Hello}\n  triage:\n")
    assert policy.apply("triage", [USER]) == [USER]
    assert policy.apply("other", [USER]) == [{"role": "user", "content": "[hidden]"}]


def test_a_result_without_its_call_raises():
    with pytest.raises(PolicyError, match=r"no call before it.*has trimmed"):
        apply("{turns: 1}", [result("private")])


@pytest.mark.parametrize(
    "body",
    [
        {"instructions": "On Heron.", "input": "Heron?"},
        {"system": [{"type": "text", "text": "On Heron."}], "messages": [USER]},
        {"messages": [{"role": "system", "content": "On Heron."}, USER]},
    ],
    ids=["Responses", "Anthropic", "Chat Completions"],
)
def test_a_whole_body_is_masked_and_keeps_its_shape(body):
    after = apply_to_body(Rules(must_not_see=["Heron"]), "me", {"model": "m", **body})
    assert json.dumps(after) == json.dumps({"model": "m", **body}).replace("Heron", "[hidden]")


def test_the_tools_in_a_body_are_the_agents_own():
    items = [USER, call("look", "1"), result("a", "1"), call("book", "2"), result("b", "2")]
    body = {"input": items, "tools": [{"type": "function", "name": "book"}]}
    assert apply_to_body(Rules(tools={"*": "drop"}), "me", body)["input"] == [USER, *items[3:]]


def test_a_body_that_continues_a_history_on_the_server_raises():
    with pytest.raises(PolicyError, match="the server holds"):
        apply_to_body(Rules(turns=1), "me", {"input": "Hi", "previous_response_id": "resp_1"})


def test_the_older_function_call_goes_with_its_result():
    made = {"role": "assistant", "function_call": {"name": "look", "arguments": "{}"}}
    answer = {"role": "function", "name": "look", "content": "private"}
    assert apply("{tools: {look: drop}}", [USER, made, answer]) == [USER]


def test_a_tool_search_stays_whole():
    search = [{"type": f"tool_search_{half}", "call_id": "1"} for half in ("call", "output")]
    assert apply("{tools: {'*': drop}}", [USER, *search]) == [USER, *search]


def test_in_anthropics_blocks_a_call_goes_with_its_result_and_signed_thinking_with_its_secret():
    thought = {"type": "thinking", "thinking": "On Heron.", "signature": "c2ln"}
    look, book = ({"type": "tool_use", "id": n, "name": n, "input": {}} for n in ("look", "book"))
    seen, booked = ({"type": "tool_result", "tool_use_id": n} for n in ("look", "book"))
    reply = {"role": "assistant", "content": [thought, look, book]}
    messages = [USER, reply, {"role": "user", "content": [seen, booked]}]
    after = apply("{must_not_see: Heron, tools: {look: drop}}", [*messages, USER])
    assert [message["content"] for message in after[1:-1]] == [[book], [booked]]
    with pytest.raises(PolicyError, match="thinking that opens this turn"):
        apply("{must_not_see: Heron}", messages)


def test_thinking_goes_once_nothing_else_is_left_of_its_reply():
    thought = {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}
    reply = {"role": "assistant", "content": [thought, {"type": "text", "text": "Hi."}]}
    assert apply("{answers: none}", [USER, reply, USER]) == [USER, USER]


def test_a_call_whose_reasoning_went_loses_the_id_by_which_the_server_would_ask_for_it():
    reply = [{"type": "reasoning", "id": "rs_1"}, call("look"), {**call("book", "2"), "id": "fc_2"}]
    after = apply("{tools: {look: drop}}", [USER, *reply, result("a"), result("b", "2")])
    assert after == [USER, call("book", "2"), result("b", "2")]


def test_a_clip_makes_no_forbidden_number_of_a_longer_one():
    rules = "{must_not_see: 142, tools: {look: {clip: 8}}}"
    assert apply(rules, [call("look"), result("Room 1423 is free")])[-1] == result("Room …")


def test_ids_and_the_names_of_tools_are_not_masked():
    after = apply("{must_not_see: [look, 77]}", [call("look", "77"), result("look 77", "77")])
    assert after == [call("look", "77"), result("[hidden] [hidden]", "77")]


def test_an_item_that_is_only_an_id_raises():
    with pytest.raises(PolicyError, match="the server holds"):
        apply("{turns: 1}", [{"id": "msg_1"}, USER])


@pytest.mark.parametrize(
    ("rule", "given", "sent"),
    [
        (
            "compact",
            '{"a": 1.50,\n "a": [1e3, "é \\u00e9 \\" x"]}',
            '{"a":1.50,"a":[1e3,"é \\u00e9 \\" x"]}',
        ),
        ("compact", "{'a': 1}", "{'a': 1}"),
        ("compact", "1 2", "1 2"),
        (
            "{without: [a, b.c]}",
            '{"a": 1, "b": [{"c": 2, "d": 3.0}], "new": {}}',
            '{"b":[{"d":3.0}],"new":{}}',
        ),
        ("{without: '*.c'}", "{'b': {'c': 2}, 'c': 1}", '{"b":{},"c":1}'),
        ("{without: [a]}", '{"a": 1, "b', "[dropped]"),
    ],
)
def test_compact_and_without_keep_the_rest_as_it_was(rule, given, sent):
    policy = Policy.parse(f"agents: {{a: {{tools: {{look: {rule}}}}}}}")
    assert Policy.parse(policy_yaml(policy)) == policy
    history = [USER, call("look"), result(given)]
    assert policy.apply("a", history)[-1] == result(sent)
