"""What a history tool passes to its sub-agent."""

import asyncio
import gc
import json
import weakref

import pytest
from agents import RunContextWrapper, SQLiteSession, UserError, function_tool, handoff
from agents.run_config import ModelInputData
from agents.testing import ModelStep
from openai.types.responses import ResponseFunctionWebSearch

from handoff_lens.recipes import history_tool
from tests.recipes.history_agents import (
    MARKER,
    QUERY,
    QUESTION,
    ask,
    ask_tool,
    assert_whole_history_once,
    call,
    lookup,
    received,
    received_text,
    run,
    say,
    scripted,
    team,
)


def records(message):
    """The numbered lines of a transcript."""
    return message["content"].split("\n")[2:-1]


async def test_history_is_off_by_default():
    sub = scripted("sub", [say("Friday.")])
    parent = scripted("parent", [ask()], [say("Done.")], tools=[history_tool(sub, "ask")])
    await run(parent)
    assert received(sub) == [QUERY]
    assert parent.hooks is None


def test_without_history_the_tool_is_the_one_that_as_tool_returns(monkeypatch):
    sub = scripted("sub")
    monkeypatch.setattr(sub, "as_tool", lambda *args, **options: (args, options))
    assert history_tool(sub, "ask", "Ask.", max_turns=2) == (("ask", "Ask."), {"max_turns": 2})


def test_the_parent_is_offered_the_same_tool_either_way():
    sub = scripted("Order tracker")
    tools = history_tool(sub, include_conversation_history=True), sub.as_tool(None, None)
    ours, theirs = [(t.name, t.description, t.params_json_schema) for t in tools]
    assert ours == theirs


@pytest.mark.parametrize("streamed", [False, True])
async def test_the_sub_agent_gets_the_transcript_and_then_the_query(streamed):
    parent, sub = team()
    await run(parent, streamed=streamed)
    transcript, query = received(sub)
    assert transcript["role"] == "assistant"
    assert records(transcript)[0] == f"1. user: {QUESTION}"
    assert query == QUERY
    assert_whole_history_once(sub)


async def test_control_returns_to_a_parent_whose_own_history_is_untouched():
    parent, _ = team()
    result = await run(parent)
    assert (result.last_agent, result.final_output) == (parent, "Done.")
    assert received(parent, -1)[-1]["output"] == "Friday."
    assert MARKER not in received_text(parent, -1)


async def test_an_empty_history_leaves_only_the_call_in_the_transcript():
    parent, sub = team([ask()], [say("Done.")])
    await run(parent, [])
    transcript, query = received(sub)
    assert ["call_ask" in line for line in records(transcript)] == [True]
    assert query == QUERY


async def test_text_beside_the_call_is_forwarded_and_earlier_steps_are_only_transcribed():
    parent, sub = team([say("Looking."), call("lookup")], [say("Asking."), ask()], [say("Done.")])
    await run(parent)
    before, text, after, query = received(sub)
    assert "Looking." in before["content"]
    assert "left the depot" in before["content"]
    assert (text["type"], text["content"][0]["text"]) == ("message", "Asking.")
    assert "call_ask" in after["content"]
    assert query == QUERY


async def test_a_hosted_tool_call_is_forwarded_raw():
    search = ResponseFunctionWebSearch(
        id="ws_1",
        type="web_search_call",
        status="completed",
        action={"type": "search", "query": "depot"},
    )
    parent, sub = team([search, call("lookup")], [ask()], [say("Done.")])
    await run(parent)
    assert [item.get("type") for item in received(sub)] == [None, "web_search_call", None, None]


async def test_a_transcript_from_a_nested_handoff_is_flattened():
    parent, sub = team()
    nested = handoff(parent, nest_handoff_history=True)
    await run(scripted("front", [call("transfer_to_parent")], handoffs=[nested]))
    assert records(received(sub)[0])[0] == f"1. user: {QUESTION}"
    assert_whole_history_once(sub)


async def test_a_sub_agents_own_history_tool_passes_on_one_flat_transcript():
    expert = scripted("expert", [say("Friday.")])
    sub = scripted("sub", [ask("call_inner", "When?")], [say("Soon.")], tools=[ask_tool(expert)])
    replies = [call("lookup")], [ask()], [say("Done.")]
    await run(scripted("parent", *replies, tools=[lookup, ask_tool(sub)]))
    transcript, query = received(expert)
    assert records(transcript)[:5] == [*records(received(sub)[0]), "5. user: Track it."]
    assert transcript["content"].count(MARKER) == 1
    assert query == {"role": "user", "content": "When?"}


async def test_a_second_call_sees_the_first_answer_but_not_the_first_transcript():
    parent, sub = team([ask("call_1")], [ask("call_2")], [say("Done.")])
    sub.model.enqueue([say("Still Friday.")])
    await run(parent)
    assert "Friday." in received_text(sub, 1)
    assert received_text(sub, 1).count(QUESTION) == 1


async def test_parallel_calls_get_the_same_history_and_their_own_query():
    parent, sub = team([ask("call_1", "One"), ask("call_2", "Two")], [say("Done.")])
    sub.model.enqueue([say("Monday.")])
    await run(parent)
    first, second = received(sub, 0), received(sub, 1)
    assert first[:-1] == second[:-1]
    assert QUESTION in first[0]["content"]
    assert {first[-1]["content"], second[-1]["content"]} == {"One", "Two"}


def overlapping_team(runs, call_id=None):
    """Every run is inside its first model call at once."""
    everyone = asyncio.Barrier(runs)

    async def reply(request):
        if len(request.input) > 1:
            return [say("Done.")]
        await everyone.wait()
        question = request.input[0]["content"]
        return [ask(call_id or f"call {question}", question)]

    parent, sub = team(*[ModelStep.respond(reply)] * 2 * runs)
    sub.model.extend([[say("Friday.")]] * (runs - 1))
    return parent, sub


async def test_concurrent_runs_of_one_agent_do_not_see_each_other():
    parent, sub = overlapping_team(5, call_id="call_same")
    context = {}
    await asyncio.gather(*(run(parent, f"secret {n}", context=context) for n in range(5)))
    assert len(sub.model.calls) == 5
    for transcript, query in (request.input for request in sub.model.calls):
        assert records(transcript)[0] == f"1. user: {query['content']}"


async def test_concurrent_runs_that_share_a_context_wrapper_are_refused():
    parent, sub = overlapping_team(2)
    wrapper = RunContextWrapper(None)
    runs = (run(parent, f"secret {n}", context=wrapper) for n in range(2))
    errors = await asyncio.gather(*runs, return_exceptions=True)
    refused = [n for n in range(2) if "share one RunContextWrapper" in str(errors[n])]
    # A run whose reply came first, with no request in between, cannot know of the other.
    assert 0 in refused
    assert len(sub.model.calls) == 2 - len(refused)
    assert "secret 0" not in str([each.input for each in sub.model.calls])


async def test_a_later_run_knows_nothing_of_an_earlier_one():
    parent, sub = team([ask()], [say("Done.")], [ask()], [say("Done.")])
    sub.model.enqueue([say("Monday.")])
    await run(parent)
    await run(parent, "Hello")
    assert QUESTION not in received_text(sub, 1)


async def test_a_finished_run_holds_no_copy_of_the_history():
    parent, _ = team()
    result = await run(parent)
    assert MARKER not in result.to_state().to_string()


async def test_nothing_keeps_a_paused_and_abandoned_run_alive():
    parent, _ = team(needs_approval=True)
    context = weakref.ref((await run(parent)).context_wrapper)
    await asyncio.sleep(0)
    gc.collect()
    assert context() is None


async def test_a_session_supplies_earlier_turns_and_stores_no_transcript():
    parent, sub = team([call("lookup")], [say("On its way.")], [ask()], [say("Done.")])
    session = SQLiteSession("chat")
    await run(parent, session=session)
    await run(parent, "When?", session=session)
    assert_whole_history_once(sub)
    assert "user: When?" in received_text(sub)
    assert MARKER not in json.dumps(await session.get_items())


async def test_what_a_filter_hides_from_the_parent_is_hidden_from_the_sub_agent():
    def redact(data):
        items = data.model_data.input
        if data.agent.name == "parent":
            items = json.loads(json.dumps(items).replace("7731", "XXXX"))
        return ModelInputData(items, data.model_data.instructions)

    parent, sub = team()
    await run(parent, config={"call_model_input_filter": redact})
    assert "order XXXX" in received_text(sub)
    assert "7731" not in received_text(sub)


server_held = pytest.mark.parametrize(
    "option",
    [
        {"previous_response_id": "resp_1"},
        {"conversation_id": "conv_1"},
        {"auto_previous_response_id": True},
    ],
    ids=lambda option: next(iter(option)),
)


@server_held
@pytest.mark.parametrize("streamed", [False, True])
async def test_server_held_history_is_refused_before_the_sub_agent_runs(option, streamed):
    parent, sub = team()
    with pytest.raises(UserError, match="conversation that the server holds"):
        await run(parent, streamed=streamed, **option)
    assert not sub.model.calls


@server_held
async def test_after_a_call_in_the_first_reply_the_refusal_comes_before_the_answer_is_used(option):
    parent, _ = team([ask()], [say("Done.")])
    with pytest.raises(UserError, match="conversation that the server holds"):
        await run(parent, **option)
    assert len(parent.model.calls) == 1


@server_held
async def test_a_server_held_run_that_never_calls_the_tool_is_left_alone(option):
    parent, _ = team([call("lookup")], [say("Done.")])
    assert (await run(parent, **option)).final_output == "Done."


async def test_a_reference_to_an_item_on_the_server_is_refused():
    parent, sub = team([ask()])
    with pytest.raises(UserError, match="conversation that the server holds"):
        await run(parent, [{"type": "item_reference", "id": "msg_1"}])
    assert not sub.model.calls


async def test_a_refusal_inside_a_sub_agent_reaches_the_developer():
    middle, _ = team()
    tool = ask_tool(middle, conversation_id="conv_1")
    with pytest.raises(UserError, match="Run 'parent' without"):
        await run(scripted("top", [ask("call_top")], [say("Done.")], tools=[tool]))


async def test_a_plain_tool_of_the_same_name_elsewhere_is_left_alone():
    parent, _ = team()
    await run(parent)
    plain = function_tool(lambda input: "plain", name_override="ask", strict_mode=False)
    model = scripted("other", [ask()], [say("Done.")]).model
    result = await run(parent.clone(tools=[plain], model=model), conversation_id="conv_1")
    assert result.final_output == "Done."
