import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handoff_lens.analysis.caching import CacheUse, cache_use
from handoff_lens.analysis.tokens import TokenCounter, count_tokens
from handoff_lens.core.messages import read_message
from handoff_lens.request import RequestReader, read_request

LONG = "word " * 2000


def user(text):
    return {"role": "user", "content": text}


def system(text):
    return {"role": "system", "content": text}


def tool(name):
    return {"type": "function", "function": {"name": name, "description": "Looks it up."}}


def call(name, call_id="1"):
    function = {"name": name, "arguments": "{}"}
    return {"role": "assistant", "tool_calls": [{"id": call_id, "function": function}]}


def body(*messages, model="gpt-5.4", **rest):
    return {"model": model, "messages": list(messages), **rest}


def uses(*bodies):
    return cache_use(list(map(RequestReader().read, bodies)), TokenCounter())


def size(request):
    count = count_tokens(read_request(request))
    return count.total - count.overhead


def test_a_growing_conversation_is_read_in_steps_of_128():
    assert uses(body(user(LONG)), body(user(LONG), user("More."))) == [
        CacheUse(0, 0, "first request", 1),
        CacheUse(1920, 0, "extends an earlier request", 2),
    ]


@pytest.mark.parametrize(("words", "cached"), [(1019, 0), (1020, 1024)])
def test_caching_starts_at_1024_shared_tokens(words, cached):
    first = user(" word" * words)
    assert size(body(first)) == words + 4
    assert uses(body(first), body(first, user(LONG)))[1].cached == cached


def test_a_short_request_says_that_it_is_too_short():
    assert uses(body(user("Hi")), body(user("Hi")))[1] == CacheUse(0, 0, "under 1,024 tokens", None)


def test_other_instructions_lose_the_history_behind_them():
    second = uses(body(system("Route."), user(LONG)), body(system("Ship."), user(LONG)))[1]
    assert second == CacheUse(0, 0, "other instructions", 1)


def test_other_tools_or_another_order_of_them_lose_everything():
    lists = [[tool("a"), tool("b")], [tool("b"), tool("a")], [tool("a")], []]
    later = uses(*(body(user(LONG), tools=tools) for tools in lists))[1:]
    assert later == [CacheUse(0, 0, "other tools", 1)] * 3


def test_a_parent_finds_its_own_prefix_after_a_delegation():
    parent = system("Route."), user(LONG)
    back = uses(body(*parent), body(system("Ship."), user(LONG)), body(*parent, user("Done.")))[2]
    assert back == CacheUse(1920, 0, "extends an earlier request", 3)


def test_transcripts_that_start_alike_share_their_start():
    first, second = (body(system("Ship."), user(LONG + end * 900)) for end in ("red ", "blue "))
    assert uses(first, second)[1] == CacheUse(1920, 0, "differs from message 2 on", 2)


def test_the_same_words_from_another_speaker_are_not_shared():
    assert uses(body(user(LONG)), body({**user(LONG), "name": "ada"}))[1].cached == 0


def test_ids_and_key_order_and_content_blocks_do_not_break_the_prefix():
    result = {"role": "tool", "content": LONG}
    reordered = {"content": [{"text": "Hi", "type": "text"}], "role": "user"}
    flipped = dict(reversed(tool("a").items()))
    first = body(user("Hi"), call("a", "1"), {**result, "tool_call_id": "1"}, tools=[tool("a")])
    second = body(reordered, call("a", "2"), {**result, "tool_call_id": "2"}, tools=[flipped])
    assert uses(first, second)[1] == CacheUse(2048, 0, "repeats an earlier request", None)


def test_instructions_on_responses_are_the_first_message():
    first = {"model": "gpt-5.4", "instructions": LONG, "input": "Red."}
    second = uses(first, {**first, "input": "Blue."})[1]
    assert second == CacheUse(1920, 0, "differs from message 2 on", 2)


def test_models_do_not_share_a_cache():
    assert uses(body(user(LONG)), body(user(LONG), model="gpt-4o"))[1].cached == 0


@pytest.mark.parametrize(
    "model",
    [
        "gpt-3.5-turbo",
        "gpt-4",
        "gpt-4o-2024-05-13",
        "gpt-5.4-pro",
        "gemini/gemini-2.5-flash",
        "claude-2.1",
    ],
)
def test_a_model_without_a_modelled_cache_gets_no_hits(model):
    assert [use.cached for use in uses(*[body(user(LONG), model=model)] * 2)] == [0, 0]


def test_from_gpt_5_6_hits_are_unrounded_and_the_rest_is_written():
    first = body(user(LONG), model="gpt-5.6")
    second = body(user(LONG), user("More."), model="gpt-5.6")
    assert [(use.cached, use.written) for use in uses(first, second)] == [
        (0, size(first)),
        (size(first), size(second) - size(first)),
    ]


def test_from_gpt_5_6_a_short_request_is_not_written():
    assert uses(body(user("Hi"), model="gpt-5.6"))[0].written == 0


def test_from_gpt_5_6_a_shared_start_is_no_hit_unless_a_request_ended_there():
    first, second = (body(system(LONG), user(end), model="gpt-5.6") for end in ("Red", "Blue"))
    assert uses(first, second)[1] == CacheUse(0, size(second), "differs from message 2 on", 2)


@pytest.mark.parametrize(("words", "cached"), [(2000, 0), (2044, 2048), (4000, 2048), (4200, 4096)])
def test_gpt_5_5_reads_in_steps_of_2048(words, cached):
    second = uses(*[body(user(" word" * words), model="azure/gpt-5.5")] * 2)[1]
    assert (second.cached, second.written) == (cached, 0)


@pytest.mark.parametrize(("added", "hits"), [(20, True), (21, False)])
def test_from_gpt_5_6_the_search_goes_back_over_20_ends(added, hits):
    first = body(user(LONG), model="gpt-5.6")
    second = uses(first, body(user(LONG), *[user("More.")] * added, model="gpt-5.6"))[1]
    assert second.cached == (size(first) if hits else 0)
    assert ("reaches no saved prefix" in second.why) is not hits


def test_from_gpt_5_6_the_end_of_the_instructions_is_always_searched():
    first = body(system(LONG), model="gpt-5.6")
    second = body(system(LONG), *[user("More.")] * 30, model="gpt-5.6")
    assert uses(first, second)[1].cached == size(first)


def test_from_gpt_5_6_nothing_is_saved_after_an_assistant_message():
    request = body(user(LONG), {"role": "assistant", "content": LONG}, model="gpt-5.6")
    question = size(body(user(LONG), model="gpt-5.6"))
    assert [(u.cached, u.written) for u in uses(request, request)] == [(0, question), (question, 0)]


def test_from_gpt_5_6_only_the_last_result_of_a_group_ends_a_hit():
    result = {"role": "tool", "content": "Done.", "tool_call_id": "1"}
    first = body(user(LONG), call("a"), result, model="gpt-5.6")
    assert uses(first, body(*first["messages"], user("Go on."), model="gpt-5.6"))[1].cached > 0
    assert uses(first, body(*first["messages"], result, model="gpt-5.6"))[1].cached == 0


@settings(deadline=None)
@given(st.lists(st.text("abc", min_size=1, max_size=5), min_size=2, max_size=12))
def test_the_search_finds_what_comparing_with_every_earlier_request_finds(runs):
    for model in ("gpt-5.4", "gpt-5.5", "gpt-5.6", "claude-sonnet-4-5"):
        *earlier, last = (
            body(*(user(letter + " word" * 600) for letter in run), model=model) for run in runs
        )
        best = max(uses(other, last)[1].cached for other in earlier)
        assert uses(*earlier, last)[-1].cached == best


def recorded_calls(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_the_model_matches_the_supervisor_bills_but_for_one_hit_from_outside_the_log(shared_data):
    calls = recorded_calls(
        shared_data / "conversations/openai_chat/langgraph_supervisor.calls.jsonl"
    )
    usages = [call["response"]["usage"] for call in calls]
    billed = [usage["prompt_tokens_details"]["cached_tokens"] for usage in usages]
    modelled = [use.cached for use in uses(*(call["request"] for call in calls))]
    # The fifth and sixth requests are the math agent's.
    assert modelled == [0, 0, 0, 0, 0, 2816, 2688]
    assert billed == [0, 0, 1664, 0, 0, 2816, 2688]
    # The third hit is longer than all that the log had sent and received by then, so the cache
    # was warm, most likely from an earlier run with the same question.
    assert billed[2] > sum(usage["total_tokens"] for usage in usages[:2])


def test_output_is_the_words_and_the_calls_with_their_frames():
    request = read_request(body(user("Hi"), model="gpt-4o", tools=[tool("add")]))
    replies = [{"role": "assistant", "content": "One two"}, call("add")]
    replies.append({**replies[0], **replies[1]})
    counts = [TokenCounter().output_tokens(read_message(reply), request) for reply in replies]
    assert counts == [4, 10, 14]


def test_output_estimates_match_the_recorded_bills_without_reasoning(shared_data):
    logs = sorted(shared_data.glob("conversations/openai_*/*.calls.jsonl"))
    calls = [call for log in logs for call in recorded_calls(log)]
    # One response reports no usage at all.
    calls = [call for call in calls if call["response"]["usage"]["total_tokens"]]
    assert len(calls) == 20
    assert list(map(estimated_output, calls)) == list(map(visible_output, calls))


def estimated_output(call):
    response, request = call["response"], read_request(call["request"])
    items = response.get("output") or [response["choices"][0]["message"]]
    return sum(
        TokenCounter().output_tokens(read_message(item), request)
        for item in items
        if item.get("type") != "reasoning"
    )


def visible_output(call):
    usage = call["response"]["usage"]
    if "completion_tokens" in usage:
        return usage["completion_tokens"]
    return usage["output_tokens"] - usage["output_tokens_details"]["reasoning_tokens"]
