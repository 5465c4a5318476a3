"""What a policy does not understand is masked or refused, and what must stay whole does."""

import json
from copy import deepcopy

import pytest
from agents import HandoffInputData, nest_handoff_history
from agents.handoffs import reset_conversation_history_wrappers, set_conversation_history_wrappers
from anthropic.types import TextBlock

from handoff_lens.analysis.request_search import RequestSearch
from handoff_lens.policy import PolicyError
from handoff_lens.policy.applying import apply_to_body
from handoff_lens.policy.rules import Rules
from handoff_lens.policy.secrets import Secrets
from handoff_lens.request import read_request
from tests.policy.test_applying import USER, apply, call, result

CARD, DOB = "4111111111111111", "1984-02-17"
ORDER = json.dumps({"order": "A-1", "dob": DOB})
HIDING = Rules(must_not_see=[{"kind": "card"}, "Heron"])


def said(*blocks):
    return {"role": "assistant", "content": list(blocks)}


def hosted(kind, content):
    made = {"type": "server_tool_use", "id": "1", "name": "look", "input": {}}
    return [said(made, {"type": kind, "tool_use_id": "1", "content": content})]


def leaks(body):
    found = RequestSearch().exposures(Secrets(HIDING.must_not_see), read_request(body))
    return {each.found for each in found}


@pytest.mark.parametrize(
    "part",
    [
        {"prompt": {"id": "p", "variables": {"who": {"type": "input_text", "text": CARD}}}},
        {"prediction": {"type": "content", "content": CARD}},
        {"metadata": {"name": "Heron", CARD: "x"}},
        {"next_years_key": {"n": int(CARD)}},
        {"tools": [{"type": "function", "name": "pay", "description": "For Heron."}]},
        {"tools": [{"name": "pay", "input_schema": {"properties": {"url": {"enum": ["Heron"]}}}}]},
        {"text": {"format": {"type": "json_schema", "schema": {"title": "Heron"}}}},
        {"input": [{"type": "next_years_item", "name": "Heron", "Heron": 1, "n": int(CARD)}]},
        {"input": [{**USER, "additional_kwargs": {"who": {"id": "Heron", "type": "Heron"}}}]},
        {"input": [{**USER, "content": f"data:text/plain;base64,AAAA and {CARD}"}]},
        {"input": [call("look"), result([{"type": "file", "id": "Heron", "data": CARD}])]},
        {"input": [call("look"), result([{"type": "file", "id": "Heron", "url": "a.pdf"}])]},
        {"input": [call("look"), result([{"type": "tool_use", "name": "Heron", "id": "Heron"}])]},
        {"input": [call("look"), result({"signature": "Heron", "status": "heron"})]},
    ],
)
def test_every_text_of_a_body_is_seen_and_masked(part):
    body = {"model": "m", "input": [USER], **part}
    given = deepcopy(body)
    after = apply_to_body(HIDING, "me", given)
    assert given == body
    assert leaks(body)
    assert not leaks(after)
    assert [each for each in (CARD, "heron") if each in json.dumps(after).lower()] == []
    assert apply_to_body(HIDING, "me", after) == after


def test_a_body_without_input_is_masked():
    body = {"instructions": "Heron", "prompt": {"id": "Heron", "variables": {"a": "Heron"}}}
    assert apply_to_body(HIDING, "me", body) == {
        "instructions": "[hidden]",
        "prompt": {"id": "Heron", "variables": {"a": "[hidden]"}},
    }


def test_what_wires_a_request_up_stays_whatever_is_forbidden():
    server = {"type": "mcp", "server_label": "low", "headers": {"key": "low 2048"}}
    schema = {"type": "object", "properties": {"text": {"maxLength": 2048}}, "required": ["text"]}
    signed = {**call("low"), "extra_content": {"google": {"thought_signature": "a/low+2048"}}}
    cited = {"type": "url_citation", "start_index": 2048, "url": "a", "title": "b"}
    body = {
        "model": "low-2048",
        "max_output_tokens": 2048,
        "reasoning": {"effort": "low"},
        "tools": [server, {"type": "function", "name": "low", "parameters": schema}],
        "input": [said({"type": "text", "text": "A", "annotations": [cited]}), signed, result("")],
    }
    rules = Rules(must_not_see=["low", "text", "type", "title", "object", {"pattern": r"\d{4}"}])
    assert apply_to_body(rules, "me", body) == body


def test_keys_that_get_one_label_keep_their_values():
    made = {"type": "tool_use", "id": "1", "name": "pay", "input": {"a@b.com": 1, "c@d.com": 2}}
    (after,) = apply("{must_not_see: {kind: email}}", [said(made)])
    assert after["content"][0]["input"] == {"[email]": 1, "[email] 2": 2}


def test_the_pieces_of_masked_words_go():
    words = {"type": "output_text", "text": "Heron", "logprobs": [{"token": "Her"}]}
    (after,) = apply("{must_not_see: Heron}", [said(words)])
    assert after == said({**words, "text": "[hidden]", "logprobs": []})


def test_a_clients_own_objects_are_read():
    (after,) = apply("{must_not_see: Heron}", [said(TextBlock(type="text", text="Heron"))])
    assert after == said({"type": "text", "text": "[hidden]"})
    with pytest.raises(PolicyError, match="iterator"):
        apply("{must_not_see: Heron}", [{"role": "user", "content": iter(["Heron"])}])


MCP = {"type": "mcp_call", "id": "1", "name": "look", "server_label": "crm", "output": ORDER}
RESULTS = {
    "hosted MCP": [MCP],
    "hosted MCP in LangChain": [said(MCP)],
    "wrapped by LangChain": [said({"type": "non_standard", "value": MCP})],
    "LangChain's standard blocks": [
        said(
            {"type": "server_tool_call", "id": "1", "extras": {"tool_name": "look"}},
            {"type": "server_tool_result", "tool_call_id": "1", "output": ORDER},
        )
    ],
    "shell": [
        {"type": "shell_call", "call_id": "1"},
        {"type": "shell_call_output", "call_id": "1", "output": [{"stdout": ORDER, "stderr": ""}]},
    ],
    "code": [{"type": "code_interpreter_call", "id": "1", "outputs": [{"logs": ORDER}]}],
    "file search": [{"type": "file_search_call", "id": "1", "results": [{"text": ORDER}]}],
    "a file's attributes": [
        {"type": "file_search_call", "results": [{"text": "", "attributes": {"dob": DOB}}]}
    ],
    "program": [
        {"type": "program", "call_id": "1", "code": "look()"},
        {"type": "program_output", "call_id": "1", "result": ORDER},
    ],
    "custom tool in LangChain": [
        call("look"),
        result([{"type": "custom_tool_call_output", "output": ORDER}]),
    ],
    "records": [call("look"), result([{"type": "document", "dob": DOB}])],
    "records with a text": [call("look"), result([{"text": "Ann", "dob": DOB}])],
    "a document": [
        call("look"),
        result([{"type": "document", "source": {"type": "text", "data": ORDER}}]),
    ],
    "a code fence": [call("look"), result(f"```json\n{ORDER}\n```")],
    "data after words": [call("look"), result(f"Found: {ORDER}")],
    "Claude's MCP": hosted("mcp_tool_result", [{"type": "text", "text": ORDER}]),
    "Claude's code": hosted("code_execution_tool_result", {"stdout": ORDER, "content": []}),
}


@pytest.mark.parametrize("form", RESULTS)
@pytest.mark.parametrize(
    "rules",
    [
        "{must_not_see: {field: '*.dob'}}",
        "{tools: {'*': {fields: [order]}}}",
        "{tools: {'*': {without: [dob]}}}",
        "{tools: {'*': {clip: 9}}}",
        "{tools: {'*': drop}}",
    ],
)
def test_each_rule_holds_in_each_form_of_result(form, rules):
    after = apply(rules, [USER, *RESULTS[form], USER])
    assert DOB not in json.dumps(after)
    assert len(after) == 2 + ("drop" not in rules) * len(RESULTS[form])
    assert apply(rules, after) == after


@pytest.mark.parametrize(
    "items",
    [
        hosted("web_search_tool_result", [{"type": "web_search_result", "encrypted_content": "x"}]),
        [{"type": "next_years_call", "id": "1", "found": ORDER}],
    ],
)
def test_a_result_that_cannot_be_cut_is_refused(items):
    with pytest.raises(PolicyError, match="keep or drop"):
        apply("{tools: {'*': {clip: 9}}}", [USER, *items, USER])
    assert apply("{tools: {'*': drop}}", [USER, *items, USER]) == [USER, USER]


@pytest.mark.parametrize("markers", [("<history>", "</history>"), ("--\nPast:", "Done.\n--")])
def test_a_transcript_with_the_apps_own_markers_is_opened(markers):
    def nested(*items):
        return list(nest_handoff_history(HandoffInputData(items, (), ())).input_history)

    set_conversation_history_wrappers(start=markers[0], end=markers[1])
    try:
        before, after = nested(USER, call("look"), result(ORDER)), nested(USER)
    finally:
        reset_conversation_history_wrappers()
    assert apply("{tools: {look: drop}}", before) == after


@pytest.mark.parametrize(
    "body",
    [
        {"prompt": {"id": "p"}, "conversation": {"id": "conv_1"}},
        {"messages": [USER], "thread": {"type": "continue", "previous_message_id": "msg_1"}},
        {"messages": [said({"type": "compaction", "content": "So far."}), USER]},
        {"input": [{"id": "msg_1", "type": None}]},
    ],
)
def test_history_on_the_server_is_refused(body):
    with pytest.raises(PolicyError, match="server"):
        apply_to_body(Rules(turns=9), "me", body)
