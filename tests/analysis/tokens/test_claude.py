"""Claude's counting rules, and how near they come to what Anthropic billed."""

import json
import statistics
from dataclasses import astuple
from pathlib import Path

import pytest

from benchmarks import token_accuracy as accuracy
from handoff_lens.analysis.tokens import TokenCounter, count_tokens, is_rough
from handoff_lens.analysis.tokens.claude.images import image_tokens
from handoff_lens.analysis.tokens.claude.meter import FITTED
from handoff_lens.analysis.tokens.claude.models import identify_claude
from handoff_lens.core.messages import read_message
from handoff_lens.request import read_request

USER = {"role": "user", "content": "Where is order 7731?"}
SCHEMA = {"type": "object", "properties": {"id": {"type": "string"}}}
TOOL = {"name": "find", "description": "Finds an order.", "input_schema": SCHEMA}


def count(*messages, model="claude-sonnet-4-5", **rest):
    return count_tokens(read_request({"model": model, "messages": list(messages), **rest}))


@pytest.mark.parametrize(
    ("model", "free", "forced"),
    [
        ("claude-3-opus-latest", 530, 281),
        ("claude-3-5-sonnet-20240620", 294, 261),
        ("anthropic.claude-3-5-haiku-20241022-v1:0", 264, 355),
        ("claude-sonnet-4-20250514", 313, 315),
        ("vertex_ai/claude-sonnet-4@20250514", 313, 315),
        ("openrouter/anthropic/claude-sonnet-4.5", 496, 588),
        ("us.anthropic.claude-opus-4-6-v1", 497, 589),
        ("litellm/anthropic/claude-opus-4-7", 675, 804),
        ("claude-sonnet-5", 354, 474),
        ("claude-fable-5-1", 286, 406),
    ],
)
def test_the_tool_prompt_depends_on_the_model_and_the_choice(model, free, forced):
    assert identify_claude(model).sizes[:2] == (free, forced)
    usual = count(USER, model=model, tools=[TOOL]).tools
    assert free < usual < free + 70
    for choice in ({"type": "any"}, {"type": "tool"}, "required", {"type": "function"}):
        tools = count(USER, model=model, tools=[TOOL], tool_choice=choice).tools
        assert tools - usual == forced - free
    assert count(USER, model=model, tools=[TOOL], tool_choice="none").tools == usual


def test_one_conversation_costs_the_same_in_all_three_formats():
    function = {"name": "find", "description": "Finds an order.", "parameters": SCHEMA}
    call = {"name": "find", "arguments": '{"id":"7731"}'}
    use = {"type": "tool_use", "name": "find", "input": {"id": "7731"}}
    native = count(
        USER,
        {"role": "assistant", "content": [{**use, "id": i} for i in "ab"]},
        {"role": "user", "content": [{"type": "tool_result", "content": "Sent."}] * 2},
        system=[{"type": "text", "text": "Be brief."}],
        tools=[TOOL],
    )
    chat = count(
        {"role": "system", "content": "Be brief."},
        USER,
        {"role": "assistant", "tool_calls": [{"id": i, "function": call} for i in "ab"]},
        *({"role": "tool", "tool_call_id": i, "content": "Sent."} for i in "ab"),
        tools=[{"type": "function", "function": function}],
    )
    items = [
        USER,
        *({"type": "function_call", "call_id": i, **call} for i in "ab"),
        *({"type": "function_call_output", "call_id": i, "output": "Sent."} for i in "ab"),
    ]
    body = {"model": "anthropic/claude-sonnet-4-5", "instructions": "Be brief.", "input": items}
    responses = count_tokens(read_request(body | {"tools": [{"type": "function", **function}]}))
    assert native.total == chat.total == responses.total


def test_a_bedrock_body_without_a_model_is_claudes():
    unnamed = count(USER, model=None, anthropic_version="bedrock-2023-05-31", tools=[TOOL])
    assert unnamed.total == count(USER, model="claude-sonnet-4-6", tools=[TOOL]).total
    assert any("names no model" in caveat for caveat in unnamed.caveats)


@pytest.mark.parametrize("model", ["claude-opus-4-7", "claude-sonnet-5", "claude-mythos-preview"])
def test_text_costs_30_percent_more_from_opus_4_7(model):
    long = {"role": "user", "content": "word " * 1000}
    assert count(long, model=model).total / count(long).total == pytest.approx(1.3, abs=0.01)


@pytest.mark.parametrize(
    ("size", "older", "newer"),
    [((200, 200), 64, 64), ((1920, 1080), 1560, 2691), ((3840, 2160), 1560, 4784), ((1, 9), 1, 1)],
)
def test_an_image_costs_its_patches_within_the_models_limits(size, older, newer):
    assert image_tokens(size, identify_claude("claude-opus-4-6")) == older
    assert image_tokens(size, identify_claude("claude-opus-4-7")) == newer


def test_a_remote_image_is_taken_to_be_1024_pixels_square():
    image = {"type": "image", "source": {"type": "url", "url": "https://example.com/a.png"}}
    assert count({"role": "user", "content": ["Look.", image]}).parts[0][1] == 37 * 37


def test_older_models_drop_the_thinking_of_earlier_turns():
    thought = {"type": "thinking", "thinking": "word " * 100, "signature": "QUJD" * 999}
    reply = {"role": "assistant", "content": ["Well.", thought]}
    result = {"role": "user", "content": [{"type": "tool_result", "content": "Sent."}]}
    kept = count(USER, reply, result).parts[1][1]
    assert 100 < kept < 120
    assert count(USER, reply, USER).parts[1][1] == 0
    assert count(USER, reply, USER, model="claude-sonnet-4-6").parts[1][1] == kept
    assert count(USER, thinking={"type": "enabled"}).tools == 29


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"model": "claude-opus-9"}, "nearest relative"),
        ({"tools": [{"type": "web_search_20250305", "name": "web_search"}]}, "web search"),
        ({"tools": [TOOL | {"defer_loading": True}]}, "Deferred"),
        ({"output_config": {"format": {"schema": SCHEMA}}}, "structured output"),
    ],
)
def test_what_is_guessed_gets_a_caveat(options, words):
    assert any(words in caveat for caveat in count(USER, **options).caveats)


@pytest.mark.parametrize(
    "model",
    ["gpt-6", "azure/gpt-4.1", "o3", "ft:o4-mini:a::1", "codex-mini", "us.anthropic.claude-opus-5"],
)
def test_openais_models_and_claude_are_not_rough(model):
    assert not is_rough(model)


@pytest.mark.parametrize("model", ["", "gemini/gemini-2.5-flash", "openai/llama3", "marco-o1"])
def test_any_other_model_is_rough(model):
    assert is_rough(model)


def test_the_bills_are_met_and_the_documented_figures_are_the_measured_ones(shared_data):
    path = shared_data / "billed" / "claude.jsonl"
    bills = accuracy.read_bills(path)
    groups = accuracy.errors_by_group(path) | accuracy.held_out_errors(bills)
    assert statistics.median(groups["all"]) <= 0.08
    assert accuracy.percentile(groups["all"], 90) <= 0.15
    assert astuple(accuracy.fit(bills)) == pytest.approx(astuple(FITTED), rel=0.15)
    page = (Path(__file__).parents[3] / "docs" / "tokens.md").read_text(encoding="utf-8")
    for group, errors in groups.items():
        assert accuracy.claude_row(group, errors) in page


def test_a_real_multi_agent_run_is_met_within_5_percent(shared_data):
    log = shared_data / "conversations/anthropic/langgraph_travel_handoffs.calls.jsonl"
    counter = TokenCounter()
    for call in map(json.loads, log.read_bytes().splitlines()):
        request, usage = read_request(call["request"]), call["response"]["usage"]
        output = counter.output_tokens(read_message(call["response"]), request)
        assert counter.count(request).total == pytest.approx(usage["input_tokens"], rel=0.05)
        assert output == pytest.approx(usage["output_tokens"], rel=0.05)
