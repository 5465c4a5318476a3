import pytest

from handoff_lens.analysis.caching import CacheUse
from handoff_lens.analysis.prices import Usage, price_of
from tests.analysis.test_caching import LONG, call, size, system, tool, user, uses
from tests.analysis.test_prices import DAY

ON = {"type": "ephemeral"}
ASSUMED = " (assuming automatic caching is on)"


def body(*messages, model="claude-sonnet-4-5", **rest):
    return {"model": model, "messages": list(messages), **rest}


def marked(text):
    return [{"type": "text", "text": text, "cache_control": ON}]


def test_without_cache_control_automatic_caching_is_assumed_and_named():
    first, second = body(user(LONG)), body(user(LONG), user("More."))
    assert uses(first, second) == [
        CacheUse(0, size(first), "first request" + ASSUMED, 1),
        CacheUse(
            size(first), size(second) - size(first), "extends an earlier request" + ASSUMED, 2
        ),
    ]


def test_automatic_caching_that_is_asked_for_is_no_assumption():
    request = body(user(LONG), cache_control=ON)
    assert uses(request, request)[1] == CacheUse(
        size(request), 0, "repeats an earlier request", None
    )


@pytest.mark.parametrize(
    ("model", "minimum"),
    [
        ("claude-opus-5", 512),
        ("anthropic/claude-sonnet-4-6", 1024),
        ("claude-3-5-haiku-latest", 2048),
        ("claude-opus-4-7", 2048),
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", 4096),
        ("vertex_ai/claude-opus-4-5@20251101", 4096),
    ],
)
def test_each_model_has_its_own_minimum(model, minimum):
    short, long = (body(user(" word" * n), model=model) for n in (minimum * 2 // 3, minimum))
    assert uses(short, short)[1] == CacheUse(0, 0, f"under {minimum:,} tokens" + ASSUMED, None)
    assert uses(long, long)[1].cached == size(long)


def test_shared_instructions_are_a_hit_only_if_they_are_marked():
    assert uses(*(body(user(end), system=LONG) for end in ("Red", "Blue")))[1].cached == 0
    first, second = uses(*(body(user(end), system=marked(LONG)) for end in ("Red", "Blue")))
    assert first.written == size(body(system=LONG))
    assert second == CacheUse(first.written, 0, "differs from message 2 on", 2)


def test_marked_tools_are_a_hit_under_other_instructions():
    tools = [{"name": "a", "description": LONG, "input_schema": {"a": 1}, "cache_control": ON}]
    first, second = uses(*(body(user("Hi"), system=text, tools=tools) for text in "AB"))
    assert first.written == second.cached == size(body(tools=tools))


@pytest.mark.parametrize(
    "message",
    [
        user(marked(LONG)),
        {**user(LONG), "cache_control": ON},
        user([{"type": "tool_result", "content": LONG, "cache_control": ON}]),
        user([{"type": "tool_result", "content": marked(LONG)}]),
    ],
)
def test_nothing_is_written_after_the_last_mark(message):
    assert uses(body(message, user(LONG)))[0].written == size(body(message))


def test_a_mark_that_moves_on_does_not_break_the_prefix():
    first = body(user(marked(LONG)))
    assert uses(first, body(user(LONG), user(marked("More."))))[1].cached == size(first)


@pytest.mark.parametrize(("added", "hits"), [(19, True), (20, False)])
def test_the_search_covers_20_blocks(added, hits):
    second = uses(body(user(LONG)), body(user(LONG), *[user("More.")] * added))[1]
    assert bool(second.cached) is hits


def test_calls_in_a_row_are_one_block():
    assert uses(body(user(LONG)), body(user(LONG), *[call("a")] * 30))[1].cached > 0


def test_another_tool_choice_keeps_the_instructions_and_loses_the_messages():
    first = body({**system(LONG), "cache_control": ON}, user(marked(LONG)), tools=[tool("a")])
    second = uses(first, {**first, "tool_choice": "required"})[1]
    assert second.cached > 2000
    assert second.written == size(body(user(LONG)))


def test_writes_cost_a_quarter_more_and_reads_a_tenth():
    cost = price_of("claude-sonnet-4-5", DAY).cost
    assert cost(Usage(1000, 0, written=1000)) == pytest.approx(1.25 * cost(Usage(1000, 0)))
    assert cost(Usage(1000, 0, cached=1000)) == pytest.approx(0.1 * cost(Usage(1000, 0)))
