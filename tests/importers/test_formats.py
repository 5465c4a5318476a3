import json
import subprocess
import sys

import pytest

from handoff_lens import InputError
from handoff_lens.importers import FORMATS, load, read, read_conversations
from handoff_lens.importers.formats import plain_chat, pretty_print, sqlite_session
from tests.importers.every_format import SAMPLES, span
from tests.importers.samples import (
    ANSWER,
    CHAT,
    FOUND,
    QUESTION,
    call,
    imported,
    lines,
    notes,
    outline,
    result,
    says,
    system,
    user,
)


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_gives_the_same_conversation(name):
    format, data = SAMPLES[name]
    got = imported(data)
    lookup, billing = got.scenario.turns[0].steps
    assert (got.format, outline(got.scenario)) == (format, "lookup >billing[say]")
    assert (got.scenario.turns[0].user, lookup.args, lookup.result) == (QUESTION, {"id": 7}, FOUND)
    assert (billing.query, billing.query_derived, billing.steps[0].say) == (QUESTION, True, ANSWER)


def test_every_format_has_a_sample():
    # These are not data, and have tests of their own.
    others = {plain_chat.NAME, pretty_print.NAME, sqlite_session.NAME}
    sampled = {format for format, _ in SAMPLES.values()}
    assert {*sampled, *others, load("cracked-blender").format} == {*FORMATS}


@pytest.mark.parametrize(
    "data",
    [
        [user("Hi"), says([{"type": "tool-call", "toolCallId": "1", "toolName": "x"}])],
        [user([{"text": "Hi"}]), says([{"toolUse": {"name": "x"}}])],
        [user("Hi"), says("", toolCalls=[{"name": "x"}])],
        [{"type": "SystemMessage", "content": "x"}, {"type": "UserMessage", "content": "Hi"}],
        {"history": [user("Hi"), says("Yes")]},
        {"events": [{"author": "user", "content": {"role": "user", "parts": [{"text": "Hi"}]}}]},
        {"conversations": [{"from": "human", "value": "Hi"}]},
        [span("a", None, 0, {"http.method": "GET"})],
    ],
)
def test_a_look_alike_is_refused_with_the_supported_formats(data):
    with pytest.raises(InputError, match=r"Supported formats: .*Langfuse"):
        imported(data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"data": [{"span_data": {"type": "response"}}]}, "holds no message text"),
        ([span("a", None, 0, {"gen_ai.operation.name": "chat"})], "capture of message content"),
        ({"id": "t", "observations": ["an id"]}, "with its observations"),
        ([{"id": "r", "run_type": "chain"}], "child runs"),
        ([[["agent:1"], [{"type": "AIMessageChunk", "content": "a"}, {}]]], "LangGraph stream"),
        ([says("Hello")], "no user message"),
        ([user("Hi"), says(None, {"id": "1"})], r"messages\[1\]: a tool call has no name"),
        ([], "holds no messages"),
    ],
)
def test_a_file_without_a_conversation_says_why(data, cause):
    with pytest.raises(InputError, match=cause):
        imported(data)


def test_one_bad_conversation_does_not_sink_the_rest():
    text = lines([{"messages": CHAT}, {"messages": [user("Hi"), 5]}, {"x": 1}, {"messages": CHAT}])
    entries = read_conversations(text)
    assert [entry.label for entry in entries] == [QUESTION, "Hi", "Cannot be read", QUESTION]
    assert entries[3].load().scenario.title == QUESTION
    with pytest.raises(InputError, match=r"conversation 1 of 4: messages\[1\]"):
        read(text, 1)


def test_without_an_index_the_first_conversation_comes_with_a_note():
    runs = [{"task_id": number, "traj": [user(f"Hi {number}"), says("Yes")]} for number in (4, 5)]
    assert "holds 2 conversations" in imported(runs).notes[0]
    assert imported(runs, 1).scenario.title == "Task 5: Hi 5"
    assert "holds 2" not in notes(imported(runs, 0))
    with pytest.raises(InputError, match="indexes 0 to 1"):
        imported(runs, -1)


def test_tau2_keeps_the_policy_and_drops_what_no_agent_saw():
    messages = [
        says("Hello!"),
        user(None, tool_calls=[{"id": "u", "name": "restart_phone", "arguments": {}}]),
        {"role": "tool", "id": "u", "content": "Restarted", "requestor": "user"},
        user("No signal."),
        says(None, {"id": "a", "name": "check_line", "arguments": {"line": 2}}),
        {"role": "tool", "id": "a", "content": "Active", "requestor": "assistant"},
        says("It works."),
        user("###STOP###"),
    ]
    info = {"environment_info": {"policy": "Be kind."}}
    got = imported({"info": info, "simulations": [{"task_id": "a", "messages": messages}]})
    assert (got.scenario.greeting, got.scenario.agents[0].instructions) == ("Hello!", "Be kind.")
    assert outline(got.scenario) == "check_line say"
    assert "customer's own tool calls" in notes(got)


def test_traces_are_separate_conversations_unless_they_share_a_session():
    def turn(trace, messages, session):
        attributes = {
            "gen_ai.input.messages": json.dumps(messages),
            "gen_ai.output.messages": json.dumps([says(f"Answer {trace}")]),
            "session.id": session,
        }
        return {**span(trace, None, int(trace), attributes), "trace_id": trace}

    later = [user("One"), says("Answer 1"), user("Two")]
    spans = [turn("1", [user("One")], "s"), turn("2", later, "s"), turn("3", [user("Three")], "")]
    entries = read_conversations(json.dumps(spans))
    assert [outline(entry.load().scenario) for entry in entries] == ["say | say", "say"]


def test_a_result_that_no_request_repeats_comes_from_the_tools_span():
    item = "ResponseFunctionToolCall(arguments='{}', call_id='c', name='now', type='function_call')"
    model = {
        "gen_ai.input.messages": json.dumps([user("Time?")]),
        "gen_ai.output.messages": json.dumps(
            [{"role": "assistant", "parts": [{"type": "text", "content": item}]}]
        ),
    }
    ran = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.call.result": "Noon"}
    got = imported([span("m", None, 1, model), span("t", None, 2, ran, "execute_tool now")])
    assert got.scenario.turns[0].steps[0].result == "Noon"


@pytest.mark.parametrize(
    ("kind", "expected"), [("invoke_agent", ">expert[say] say"), ("chain", "ask say")]
)
def test_a_model_call_inside_a_tool_is_a_delegation_only_under_an_agent(kind, expected):
    def model(id, parent, start, messages, reply):
        said = {"input": messages, "output": [reply]}
        return span(id, parent, start, {f"gen_ai.{k}.messages": json.dumps(said[k]) for k in said})

    asked = [user("Hi"), says(None, call("ask", "1", topic="tax")), result("1", "Summary")]
    spans = [
        model("a", None, 1, asked[:1], asked[1]),
        span("t", None, 2, {"gen_ai.operation.name": "execute_tool"}, "ask"),
        span("e", "t", 3, {"gen_ai.operation.name": kind}, "expert"),
        model("b", "e", 4, [user("Explain tax.")], says("It is due.")),
        model("c", None, 5, asked, says("Done")),
    ]
    got = imported(spans)
    assert outline(got.scenario) == expected
    assert len(got.recorded.asides) == (kind == "chain")


def test_nested_attributes_as_phoenix_exports_them_are_read():
    said = {
        f"{way}put_messages": [{"message": m}]
        for way, m in [("in", user("Hi")), ("out", says("Yes"))]
    }
    record = {"context": {"span_id": "a"}, "span_kind": "LLM", "attributes": {"llm": said}}
    assert imported([record]).scenario.turns[0].steps[0].say == "Yes"


def test_graph_nodes_that_share_no_messages_are_one_conversation():
    def node(name, start, prompt):
        said = {"input": [system(f"You {name}."), user(prompt)], "output": says(f"{name} is done")}
        place = {"traceId": "t", "startTime": start, "metadata": {"langgraph_node": name}}
        return {"id": name, "type": "GENERATION", **said, **place}

    scenario = imported([node("plan", 1, "Go"), node("write", 2, "Plan: go")]).scenario
    assert outline(scenario) == "say >write[say]"
    assert scenario.turns[0].steps[1].query == "Plan: go"


def test_messages_that_a_tracer_cut_short_are_not_read_as_words():
    cut = {"id": "g", "traceId": "t", "type": "GENERATION", "input": json.dumps(CHAT)[:50]}
    with pytest.raises(InputError, match="cut them short"):
        imported([cut])


def test_spans_without_times_are_ordered_by_their_history():
    got = imported([{**each, "start_time": None} for each in SAMPLES["genai"][1]])
    assert outline(got.scenario) == "lookup >billing[say]"
    assert "no start time" in notes(got)


def test_importing_the_package_loads_no_framework():
    code = "import sys, handoff_lens.importers; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    heavy = {"agents", "openai", "langchain_core", "handoff_lens.replay", "handoff_lens.analysis"}
    assert not heavy.intersection(loaded.stdout.split())
