"""A trace's calls as recorded requests, and the ways in which tracers write them."""

import json

import pytest

from handoff_lens import compare
from handoff_lens.core.dialects import Bill
from handoff_lens.importers import load, read, read_conversations
from tests.importers.every_format import SAMPLES, span
from tests.importers.samples import (
    CALLS,
    CHAT,
    STEPS,
    call,
    imported,
    lines,
    notes,
    outline,
    result,
    says,
    system,
    tool,
    user,
)

TRACES = ["openinference", "genai", "older genai in otlp", "genai events", "langfuse", "sdk trace"]
NOT_RECORDED = "There is no As recorded column, because the trace is incomplete"


def chat(start, given, said, parent=None, **attributes):
    messages = {"gen_ai.input.messages": given, "gen_ai.output.messages": [said]}
    written = {key: json.dumps(value) for key, value in messages.items()}
    return span(f"m{start}", parent, start, {**written, **attributes})


def generation(given, said, **fields):
    placed = {"id": "g", "traceId": "t", "type": "GENERATION", "startTime": "2026-01-01"}
    return {**placed, "input": given, "output": said, **fields}


def bodies(got):
    return [exchange.request.body for exchange in got.recorded.exchanges]


@pytest.mark.parametrize("name", TRACES)
def test_every_tracers_account_becomes_the_messages_that_were_sent(name):
    got = imported(SAMPLES[name][1])
    assert [body["messages"] for body in bodies(got)] == [CHAT[:at] for _, at in STEPS]
    assert [each.agent for each in got.recorded.exchanges] == [agent for agent, _ in STEPS]


def test_langchains_messages_become_chat_messages():
    assert bodies(imported(SAMPLES["langsmith"][1]))[1]["messages"] == CHAT[:3]


def _langsmith():
    usage = {"input_tokens": 100, "output_tokens": 9, "input_token_details": {"cache_read": 60}}
    reply = {"type": "ai", "content": "Yes", "usage_metadata": usage}
    outputs = {"generations": [[{"message": reply}]]}
    extra = {"invocation_params": {"model": "gpt-4.1"}}
    inputs = {"messages": [[user("Hi")]]}
    return {"id": "r", "run_type": "llm", "inputs": inputs, "outputs": outputs, "extra": extra}


def _genai(given):
    usage = {"input_tokens": given, "output_tokens": "9", "cache_read.input_tokens": "60"}
    counts = {f"gen_ai.usage.{key}": value for key, value in usage.items()}
    return chat(1, [user("Hi")], says("Yes"), **counts, **{"gen_ai.request.model": "gpt-4.1"})


def _openinference():
    usage = {"prompt": 100, "completion": 9, "prompt_details.cache_read": 60}
    attributes = {f"llm.token_count.{key}": value for key, value in usage.items()}
    attributes |= {"openinference.span.kind": "LLM", "llm.model_name": "gpt-4.1-2025-04-14"}
    return span("m", None, 1, {**attributes, "input.value": "Hi", "output.value": "Yes"})


def _langfuse(**usage):
    return generation("Hi", "Yes", model="gpt-4.1", usageDetails={**usage, "total": 109})


@pytest.mark.parametrize(
    "record",
    [
        _langsmith(),
        _genai("100"),
        _genai(40),
        _openinference(),
        _langfuse(input=100, input_cache_read=60, output=9),
        _langfuse(input=40, input_cached_tokens=60, output=5, output_reasoning=4),
        _langfuse(input=40, cache_read_input_tokens=60, output=9),
    ],
)
def test_a_call_has_its_model_and_its_bill(record):
    got = imported([record])
    (exchange,) = got.recorded.exchanges
    assert (exchange.request.model, got.scenario.agents[0].model) == ("gpt-4.1", "gpt-4.1")
    assert exchange.bill == Bill(100, 9, 60)


def test_a_call_to_responses_is_recorded_as_items_with_matching_ids():
    given = [system("Help."), user("Hi"), says(None, call("f", "fc_1")), result("call_1", "R")]
    fields = {"gen_ai.response.id": "resp_1", "gen_ai.tool.definitions": json.dumps([tool("f")])}
    assert bodies(imported([chat(1, given, says("Yes"), **fields)])) == [
        {
            "instructions": "Help.",
            "tools": [{"type": "function", "name": "f", "description": ""}],
            "input": [
                user("Hi"),
                {"type": "function_call", "call_id": "call_1", "name": "f", "arguments": "{}"},
                {"type": "function_call_output", "call_id": "call_1", "output": "R"},
            ],
        }
    ]


def test_a_call_to_anthropic_is_recorded_as_it_was_sent():
    marked = [{"type": "text", "text": "Help.", "cache_control": {"type": "ephemeral"}}]
    tools = [{"name": "lookup", "input_schema": {"type": "object"}}]
    body = {**SAMPLES["anthropic"][1], "model": "claude-sonnet-4-5", "system": marked}
    body |= {"tools": tools, "messages": body["messages"][:3]}
    got = imported([generation({**body, "extra_headers": {"x-api-key": "k"}}, says("Yes"))])
    (sent,) = bodies(got)
    assert sent.keys() == body.keys() and (sent["system"], sent["tools"]) == (marked, tools)
    assert sent["messages"] == body["messages"]


def billed(start, tokens, said):
    return chat(start, [user("Hi")], said, **{"gen_ai.usage.input_tokens": tokens})


RAN = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.call.result": "R"}


@pytest.mark.parametrize(
    ("spans", "why"),
    [
        (
            [billed(1, 9, says("A")), span("b", None, 2, {"gen_ai.operation.name": "chat"})],
            "no mes",
        ),
        ([billed(1, 9, says("A")), billed(2, 90, says("B"))], "billed differently"),
        ([chat(1, [user("__REDACTED__")], says("A"))], "hid the messages"),
        (
            [
                billed(1, 0, says(None, call("f", "c"))),
                span("t", None, 2, RAN, "f"),
                billed(3, 0, says("B")),
            ],
            "leave out the tool calls",
        ),
    ],
)
def test_a_trace_that_lacks_some_input_says_why_it_has_no_recorded_column(spans, why):
    got = imported(spans)
    (note,) = [note for note in got.notes if note.startswith(NOT_RECORDED)]
    assert got.recorded is None and why in note


@pytest.mark.parametrize("raw", [False, True])
@pytest.mark.parametrize("counted", [False, True])
def test_dropped_attributes_are_noted_and_the_raw_input_stands_in(raw, counted):
    said = [user("One"), says("Yes"), user("Two")]
    attributes = {"openinference.span.kind": "LLM", "output.value": "Bye"}
    for number, message in [(0, said[0])] if counted else [(2, said[2])]:
        attributes |= {f"llm.input_messages.{number}.message.{k}": v for k, v in message.items()}
    if raw:
        attributes["input.value"] = json.dumps({"messages": said})
    got = imported([{**span("m", None, 1, attributes), "droppedAttributesCount": 4 * counted}])
    assert "OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT" in notes(got)
    assert (len(got.scenario.turns), bool(got.recorded)) == (1 + raw, raw)


@pytest.mark.parametrize("operation", ["embeddings", "rerank", "invoke_workflow", "my_wrapper"])
def test_only_a_request_to_a_chat_model_is_a_call(operation):
    other = chat(1, [user("shipping policy")], says("x"), **{"gen_ai.operation.name": operation})
    steps = [span("a", "m1", 2, {"gen_ai.x": 1}), span("b", "a", 3, {"gen_ai.x": 1})]
    inside = "b" if operation == "my_wrapper" else None
    got = imported([other, *steps, chat(4, [user("Where is it?")], says("Here"), inside)])
    assert [body["messages"] for body in bodies(got)] == [[user("Where is it?")]]
    assert (len(got.scenario.agents), got.scenario.turns[0].user) == (1, "Where is it?")


def observations():
    return [
        generation(each["request"]["messages"], CHAT[at], id=str(at), startTime=at)
        for each, (_, at) in zip(CALLS, STEPS, strict=True)
    ]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"observations": observations(), "scores": []}),
        json.dumps([{**each, "traceId": None, "depth": 0} for each in observations()]),
        lines([{"data": observations()[1:], "meta": {}}, {"data": observations()[:2], "meta": {}}]),
    ],
    ids=["download", "log view", "pages that overlap"],
)
def test_each_of_langfuses_exports_is_one_conversation(text):
    (entry,) = read_conversations(text)
    assert (outline(entry.load().scenario), len(bodies(entry.load()))) == (
        "lookup >billing[say]",
        3,
    )


def test_the_depths_of_langfuses_log_view_give_each_call_its_agent():
    agent = {"id": "a", "type": "AGENT", "name": "desk", "startTime": 1, "depth": 0}
    got = imported([agent, generation("Hi", "Yes", traceId=None, depth=1)])
    assert got.scenario.agents[0].name == "desk"


def test_a_tools_name_in_place_of_a_role_is_its_result():
    given = [*CHAT[:2], {"role": "lookup", "content": CHAT[2]["content"]}]
    assert bodies(imported([generation(given, says("Yes"))]))[0]["messages"] == CHAT[:3]


@pytest.mark.parametrize("key", ["schema", "schema_"])
def test_the_output_schema_that_a_response_repeats_is_in_its_request(key):
    wanted = {"type": "json_schema", "name": "verdict", "strict": True}
    schema = {"type": "object", "properties": {"ok": {"type": "boolean"}}}
    response = {"id": "resp_1", "object": "response", "output": [says('{"ok": true}')]}
    response |= {"instructions": "Judge.", "text": {"format": {**wanted, key: schema}}}
    got = imported([generation([user("Is it right?")], response)])
    assert bodies(got)[0]["text"] == {"format": {**wanted, "schema": schema}}
    assert "fewer tokens" not in notes(got)


@pytest.mark.parametrize(
    ("given", "said", "lacking"),
    [([], "Yes", "no instructions"), ([system("Judge.")], '{"ok": true}', "no schema")],
)
def test_a_trace_says_what_billed_part_it_may_lack(given, said, lacking):
    got = imported([generation([*given, user("Is it right?")], says(said))])
    (note,) = [note for note in got.notes if "fewer tokens" in note]
    assert lacking in note


def test_the_functions_of_a_namespace_are_the_tools():
    schema = {"type": "object", "properties": {"email": {"type": "string"}}}
    inner = [{"type": "function", "name": "find", "parameters": schema}]
    tools = [{"type": "namespace", "name": "crm", "tools": inner}]
    got = imported({"model": "gpt-5.4", "input": "Hi", "tools": tools})
    assert [(each.name, each.parameters) for each in got.scenario.tools] == [("find", schema)]


@pytest.mark.parametrize(
    "name",
    [
        "langfuse/langgraph_python.trace.json",
        "langfuse/openai_agents.trace.json",
        "langfuse/research_nodes.sdk_trace.json",
        "langsmith/sql_agent.run_ops.jsonl",
        "otel/adk_helm_agent.tempo_otlp.json",
        "otel/agents_sdk_as_tool.openinference.json",
        "otel/agents_sdk_handoff.openinference.json",
        "otel/agents_sdk_two_as_tools.genai.json",
    ],
)
def test_a_public_traces_requests_are_valid_and_count_as_they_were_billed(shared_data, name):
    got = load(shared_data / "conversations" / name)
    (column,) = compare(got, ["as-recorded"]).columns
    assert "invalid" not in [finding.kind for finding in column.findings]
    total = sum(exchange.billed_tokens for exchange in got.recorded.exchanges)
    assert column.input_tokens == pytest.approx(total, rel=0.01)


def test_a_public_trace_without_the_history_says_so(shared_data):
    got = read(shared_data / "conversations/otel/agents_sdk_handoff.genai.json")
    assert got.recorded is None and NOT_RECORDED in notes(got)
