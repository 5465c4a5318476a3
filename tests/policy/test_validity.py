"""A request that a provider would have taken is still valid after every rule."""

import pytest

from handoff_lens.policy import PolicyError
from handoff_lens.policy.applying import apply_to_body
from handoff_lens.policy.rules import Rules
from tests.policy.test_applying import USER, apply, call, result
from tests.policy.test_closed import MCP, hosted, said

DROP = "{tools: {look: drop}}"
REASONING = {"type": "reasoning", "id": "rs_1", "summary": []}
THINKING = {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}
SEARCH = {"type": "web_search_call", "id": "ws_1"}
ASKED = {"type": "mcp_approval_request", "id": "a", "name": "look", "server_label": "crm"}
APPROVED = {"type": "mcp_approval_response", "approval_request_id": "a", "approve": True}


def use(tool):
    return {"type": "tool_use", "id": tool, "name": tool, "input": {}}


def answer(tool, text):
    block = {"type": "tool_result", "tool_use_id": tool, "content": text}
    return {"role": "user", "content": [block]}


def test_a_call_goes_with_its_approval():
    items = [ASKED, APPROVED, {**MCP, "approval_request_id": "a"}]
    assert apply(DROP, [USER, *items, USER]) == [USER, USER]
    late = [USER, *items[:2], USER, items[2]]
    assert apply("{turns: 1}", [USER, said("Hi."), *late]) == late


def test_an_approval_is_no_turn():
    messages = [USER, said(ASKED), {"role": "user", "content": [APPROVED]}]
    assert apply("{turns: 1}", messages) == messages


def test_a_program_goes_with_the_calls_that_it_made_and_is_as_much_the_agents_own():
    caller = {"caller": {"type": "program", "caller_id": "p"}}
    program = {"type": "program", "call_id": "p", "code": "look()", "fingerprint": "f"}
    output = {"type": "program_output", "call_id": "p", "result": "private"}
    messages = [USER, program, call("look") | caller, result("private") | caller, output, USER]
    assert apply(DROP, messages) == [USER, USER]
    assert apply("{tools: {'*': drop}}", messages, ["look"]) == messages
    with pytest.raises(PolicyError, match="code of a program"):
        apply("{must_not_see: look}", messages)


@pytest.mark.parametrize(
    ("tool", "items"),
    [
        ({"type": "mcp", "server_label": "crm"}, [ASKED, APPROVED, MCP]),
        ({"type": "web_search_2025_08_26"}, [SEARCH]),
        ({"type": "custom", "custom": {"name": "look"}}, [call("look"), result("a")]),
        ({"type": "web_fetch_20250910", "name": "look"}, hosted("web_fetch_tool_result", "a")),
    ],
)
def test_the_work_of_an_agents_own_hosted_tools_stays(tool, items):
    body = {"input": [USER, *items, USER], "tools": [tool]}
    assert apply_to_body(Rules(tools={"*": "drop"}), "me", body) == body


def test_a_result_that_has_to_stay_keeps_the_shape_of_its_type():
    def last(kind, output):
        made = {"type": f"{kind}_call", "call_id": "1"}
        given = {"type": f"{kind}_call_output", "call_id": "1", "output": output}
        return apply("{tools: {'*': drop}}", [USER, said("Hm."), made, given])[-1]["output"]

    assert last("shell", [{"stdout": "a", "stderr": ""}]) == [{"stdout": "[dropped]", "stderr": ""}]
    blank = last("computer", {"type": "computer_screenshot", "file_id": "file_1"})
    assert list(blank) == ["type", "image_url"]


@pytest.mark.parametrize("shape", [list, lambda items: [said(*items)]], ids=["items", "blocks"])
def test_a_hosted_call_keeps_its_reasoning_and_what_that_led_to(shape):
    def history(text):
        words = {"type": "text", "text": text}
        return [USER, *shape([REASONING, said(words) if shape is list else words, SEARCH]), USER]

    assert apply("{answers: none}", history("Searching.")) == history("[dropped]")


def test_a_dropped_call_that_a_hosted_call_rests_on_loses_only_its_result():
    reply = [USER, REASONING, call("look"), SEARCH]
    assert apply(DROP, [*reply, result("a"), USER]) == [*reply, result("[dropped]"), USER]


def test_in_langchains_standard_blocks_a_call_loses_its_items_id_and_keeps_its_own():
    look, book = (
        {"type": "tool_call", "id": name, "name": name, "extras": {"item_id": "fc"}}
        for name in ("look", "book")
    )
    assert apply(DROP, [said(REASONING, look, book)]) == [said({**book, "extras": {}})]


@pytest.mark.parametrize("key", ["provider_data", "extra_content"])
def test_the_call_that_has_geminis_signature_stays_while_its_turn_is_open(key):
    signature = {"thought_signature": "c2ln"}
    signed = call("look") | {key: signature if key == "provider_data" else {"google": signature}}
    made, booked = [USER, signed, call("book", "2")], result("b", "2")
    assert apply(DROP, [*made, result("a"), booked]) == [*made, result("[dropped]"), booked]
    assert apply(DROP, [*made, result("a"), booked, USER]) == [USER, made[2], booked, USER]


def test_an_open_turn_still_begins_with_thinking():
    start, rest = [USER, said(THINKING, use("look"))], [said(use("book")), answer("book", "b")]
    after = apply(DROP, [*start, answer("look", "a"), *rest])
    assert after == [*start, answer("look", "[dropped]"), *rest]


@pytest.mark.parametrize(
    "reply",
    [
        [said({"type": "reasoning", "reasoning": "Hm.", "extras": {"signature": "c2ln"}}, "Ok.")],
        [{**said("Ok."), "thinking_blocks": [THINKING]}],
        [{**REASONING, "content": [{"text": "Hm."}], "encrypted_content": "c2ln"}, said("Ok.")],
    ],
    ids=["LangChain", "LiteLLM", "Agents SDK"],
)
def test_signed_thinking_is_never_edited(reply):
    after = apply("{must_not_see: Hm}", [USER, *reply, USER])
    assert "c2ln" not in str(after)
    assert after[1]["content"] == ["Ok."]
    with pytest.raises(PolicyError, match="opens this turn"):
        apply("{must_not_see: Hm}", [USER, *reply, call("look"), result("a")])


@pytest.mark.parametrize("setting", [{}, {"thinking": {"type": "adaptive"}}])
def test_an_open_turn_does_without_its_thinking_unless_that_has_a_budget(setting):
    rules, done = Rules(must_not_see=["Hm"]), answer("look", "a")
    body = {"messages": [USER, said(THINKING, use("look")), done], **setting}
    assert apply_to_body(rules, "me", body) == {**body, "messages": [USER, said(use("look")), done]}
    with pytest.raises(PolicyError, match="opens this turn"):
        apply_to_body(rules, "me", {**body, "thinking": {"type": "enabled", "budget_tokens": 1024}})


def test_thinking_goes_once_the_history_before_it_has_been_cut():
    closed = [USER, said(THINKING, "Ok.")]
    open_turn = [USER, said(THINKING, use("look")), answer("look", "a")]
    assert apply("{turns: 2}", [*closed, *open_turn]) == [*closed, *open_turn]
    assert apply("{turns: 2}", [*closed, *closed, *open_turn]) == [USER, said("Ok."), *open_turn]


def test_another_agents_encrypted_reasoning_goes_if_it_had_a_forbidden_value_in_view():
    sealed = {**REASONING, "encrypted_content": "c2ln"}
    transfer, mine = [call("transfer_to_me"), result("ok")], [sealed, call("book"), result("b")]
    messages = [USER, sealed, transfer[0] | {"id": "fc_1"}, transfer[1], *mine]
    assert apply("{must_not_see: Hello}", messages)[1:] == [*transfer, *mine]
    assert apply("{must_not_see: Heron}", messages) == messages


@pytest.mark.parametrize("content", ["", " ", None, [], [{"type": "text", "text": ""}]])
@pytest.mark.parametrize("rules", ["{answers: none}", "{answers: last}", "{turns: 9}"])
def test_an_empty_answer_goes(rules, content):
    assert apply(rules, [USER, {"role": "assistant", "content": content}, USER]) == [USER, USER]
