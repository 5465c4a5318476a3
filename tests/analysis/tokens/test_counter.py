"""The counter's rules and promises. None of these tests needs the real bills."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handoff_lens.analysis.tokens import TokenCounter, apportion, count_tokens, meter
from handoff_lens.analysis.tokens.models import identify
from handoff_lens.request import RequestReader, read_request
from handoff_lens.text.tokenizer import count_text

USER = {"role": "user", "content": "Where is order 7731?"}
TOOL = {"type": "function", "function": {"name": "lookup", "description": "Find an order."}}


def chat(*messages, model="gpt-5.4", **options):
    return count_tokens(read_request({"model": model, "messages": list(messages), **options}))


def responses(*items, model="gpt-5.4", **options):
    return count_tokens(read_request({"model": model, "input": list(items), **options}))


def calls(*ids, **fields):
    function = {"name": "lookup", "arguments": '{"id": "7731"}'}
    return {
        "role": "assistant",
        "tool_calls": [{"id": i, "function": function} for i in ids],
    } | fields


def result(call_id, text="shipped"):
    return {"role": "tool", "tool_call_id": call_id, "content": text}


def call_item(call_id):
    return {"type": "function_call", "call_id": call_id, "name": "lookup", "arguments": "{}"}


def result_item(call_id):
    return {"type": "function_call_output", "call_id": call_id, "output": "shipped"}


def test_a_special_marker_is_counted_as_ordinary_text():
    assert count_text("<|endoftext|>", "gpt-4o") == 7


def test_a_lone_surrogate_counts_as_a_replacement_character():
    assert count_text("cut \ud83d", "gpt-4o") == count_text("cut \ufffd", "gpt-4o")


@pytest.mark.parametrize("model", ["gpt-4", "openai/gpt-4-turbo", "ft:gpt-3.5-turbo:acme::1"])
def test_models_before_gpt_4o_use_the_older_vocabulary(model):
    assert count_text("お誕生日おめでとう", model) == 9
    assert count_text("お誕生日おめでとう", "gpt-4o") == 8


@pytest.mark.parametrize(
    ("given_name", "name", "family"),
    [
        ("gpt-4o-2024-08-06", "gpt-4o", "gpt-4"),
        ("openai/GPT-4o", "gpt-4o", "gpt-4"),
        ("ft:gpt-4o-mini-2024-07-18:acme::9x", "gpt-4o-mini", "gpt-4"),
        ("chatgpt-4o-latest", "gpt-4o-latest", "gpt-4"),
        ("openai:o3-mini", "o3-mini", "o1"),
        ("o4-mini-2025-04-16", "o4-mini", "o3"),
        ("gpt-6", "gpt-6", "gpt-5"),
        ("olmo2", "gpt-5.4", "gpt-5"),
    ],
)
def test_a_model_is_recognised_through_prefixes_and_dates(given_name, name, family):
    model = identify(given_name)
    assert (model.name, model.family) == (name, family)


def test_spare_units_go_to_the_largest_remainders():
    assert apportion(10, [1, 2, 4]) == [1, 3, 6]


def test_zero_weights_share_evenly_and_no_weights_share_nothing():
    assert apportion(5, [0, 0]) == [3, 2]
    assert apportion(5, []) == []


@given(st.integers(0, 10**6), st.lists(st.integers(0, 10**6), min_size=1).filter(any))
def test_shares_add_up_and_each_is_within_one_of_its_proportion(total, weights):
    shares = apportion(total, weights)
    assert sum(shares) == total
    for share, weight in zip(shares, weights, strict=True):
        assert abs(share * sum(weights) - total * weight) < sum(weights)


@pytest.mark.parametrize(("model", "priming"), [("gpt-4o", 3), ("gpt-5.4", 2), ("o3", 2)])
def test_a_message_costs_its_text_and_a_frame_and_the_reply_is_primed(model, priming):
    count = chat(USER, model=model)
    words = count_text(USER["content"], model)
    assert (count.parts, count.tools, count.overhead) == (((words + 4,),), 0, priming)
    assert count.total == words + 4 + priming
    assert count.caveats == ()


@pytest.mark.parametrize(("content", "times"), [(None, 1), ("Looking.", 2)])
def test_a_name_is_billed_with_the_calls_and_again_with_any_words(content, times):
    named, plain = calls("a", content=content, name="triage"), calls("a", content=content)
    assert chat(named).total - chat(plain).total == times * (1 + count_text("triage", "gpt-5.4"))


def test_call_ids_are_free():
    long = "call_" + "x9" * 20
    assert chat(calls(long), result(long)) == chat(calls("a"), result("a"))


def test_a_batch_is_shared_out_by_size_even_when_results_come_out_of_order():
    (first, second), (bulky,), (small,) = chat(
        calls("a", "b"), result("b", "word " * 200), result("a")
    ).parts
    assert abs(first - second) <= 1
    assert 0 < small < 10 < 190 < bulky


def test_a_repeated_call_id_is_billed_each_time():
    once = chat(calls("a"), result("a")).parts
    assert chat(calls("a"), result("a"), calls("a"), result("a")).parts == once * 2


@pytest.mark.parametrize(("model", "one_by_one"), [("gpt-5", True), ("gpt-5.4", False)])
def test_responses_batches_parallel_calls_only_on_newer_models(model, one_by_one):
    a, b, out_a, out_b = call_item("a"), call_item("b"), result_item("a"), result_item("b")
    parallel = responses(a, b, out_a, out_b, model=model)
    assert (parallel.total == responses(a, out_a, b, out_b, model=model).total) is one_by_one


def test_a_result_finds_its_call_across_an_assistant_message():
    aside = {"role": "assistant", "content": "Looking."}
    call, _, output = responses(call_item("a"), aside, result_item("a")).parts
    assert (call, output) == responses(call_item("a"), result_item("a")).parts


def test_tools_are_charged_to_tools_and_not_to_the_instructions_they_join():
    system = {"role": "system", "content": "Be brief."}
    count = chat(system, USER, tools=[TOOL])
    assert count.parts == chat(system, USER).parts
    assert count.tools > 84


def test_tools_join_a_developer_message_as_they_join_a_system_message():
    system, developer = ({"role": role, "content": "Be brief."} for role in ("system", "developer"))
    assert chat(developer, tools=[TOOL]) == chat(system, tools=[TOOL])


def test_legacy_functions_cost_the_same_as_tools():
    assert chat(USER, functions=[TOOL["function"]]) == chat(USER, tools=[TOOL])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"model": None}, "names no model"),
        ({"model": "llama3"}, "llama3 is not a known OpenAI model"),
        ({"model": "gpt-6"}, "No bills for gpt-6"),
        ({"previous_response_id": "resp_1"}, "OpenAI's server"),
        ({"tools": [{"type": "web_search"}]}, "Hosted"),
        ({"reasoning": {"mode": "pro"}}, "Pro reasoning"),
        ({"text": {"format": {"type": "json_schema", "schema": {}}}}, "structured output"),
    ],
)
def test_an_option_that_is_not_modelled_gets_a_caveat(options, words):
    (caveat,) = responses(USER, **options).caveats
    assert words in caveat


@pytest.mark.parametrize(
    ("item", "words"),
    [
        ({"type": "reasoning", "encrypted_content": "gAAA" * 999}, "Reasoning"),
        ({"role": "user", "content": [{"type": "input_file", "file_data": "QUJD" * 999}]}, "Files"),
        ({"type": "item_reference", "id": "msg_1"}, "OpenAI's server"),
        ({"type": "hologram", "data": "QUJD" * 999}, "hologram"),
    ],
)
def test_an_unreadable_item_is_flagged_once_and_not_counted_as_text(item, words):
    count = responses(item, item)
    (caveat,) = count.caveats
    assert words in caveat
    assert count.total <= 10


IDS = st.sampled_from(["a", "b", ""])
TEXTS = st.text(max_size=8) | st.sampled_from(["\ud83d", '"\\ud83d"', "1e999", "[" * 2000])
ITEMS = st.one_of(
    st.fixed_dictionaries(
        {"role": st.sampled_from(["system", "user", "assistant", "function"])},
        optional={"content": st.none() | TEXTS | st.lists(TEXTS, max_size=2), "name": TEXTS},
    ),
    st.lists(IDS, max_size=3).map(lambda ids: calls(*ids)),
    st.builds(result, IDS, TEXTS),
    st.builds(call_item, IDS),
    st.builds(result_item, IDS),
    st.just({"type": "reasoning"}),
)


@given(
    st.lists(ITEMS, max_size=8),
    st.sampled_from(["messages", "input"]),
    st.sampled_from(["gpt-4o", "gpt-5.4", "o3", "", "claude-haiku-4-5", "claude-opus-5"]),
)
def test_any_history_gets_one_count_for_each_part_and_a_shared_counter_agrees(items, key, model):
    reader, counter = RequestReader(), TokenCounter()
    for end in range(len(items) + 1):
        request = reader.read({"model": model, key: items[:end], "tools": [TOOL]})
        count = counter.count(request)
        numbers = [number for row in count.parts for number in row]
        assert [len(row) for row in count.parts] == [len(m.parts) for m in request.messages]
        assert min(*numbers, count.tools, count.overhead) >= 0
        assert count.total == sum(numbers) + count.tools + count.overhead
        assert count == count_tokens(request)


def test_a_shared_counter_keeps_models_and_options_apart():
    reader, counter = RequestReader(), TokenCounter()
    other_tool = {"type": "function", "function": {"name": "refund_an_order"}}
    for options in ({}, {"tool_choice": "required"}, {"model": "gpt-5"}, {"tools": [other_tool]}):
        request = reader.read({"model": "gpt-4o", "input": [USER], "tools": [TOOL]} | options)
        assert counter.count(request) == count_tokens(request)


def test_a_growing_history_is_tokenised_once(monkeypatch):
    seen = []
    monkeypatch.setattr(meter, "count_text", lambda text, model: seen.append(text) or len(text))
    reader, counter, history = RequestReader(), TokenCounter(), [USER]
    for turn in range(20):
        history += [calls(str(turn)), result(str(turn), f"result {turn}")]
        counter.count(reader.read({"messages": history, "tools": [TOOL]}))
    assert "result 0" in seen
    assert len(seen) == len(set(seen))


def test_the_functions_of_a_namespace_are_counted():
    function = {"type": "function", "name": "look", "description": "Looks it up."}
    space = {"type": "namespace", "name": "crm", "tools": [function]}
    plain, nested = (read_request({"input": "Hi", "tools": [each]}) for each in (function, space))
    assert count_tokens(nested).tools == count_tokens(plain).tools > 0
