"""A history tool after a failed call, under a history mapper, and from `get_all_tools`."""

import pytest
from agents import Agent, RunContextWrapper, UserError, default_handoff_history_mapper
from agents.testing import ScriptedModel
from openai import InternalServerError

from tests.loopback import Loopback, Reply
from tests.policy.apps import sdk_model
from tests.recipes.history_agents import (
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
from tests.recipes.test_history_tool_resume import approved, both_ways, refund

LOOK_UP, ASK = Reply(calls=[("lookup", {})]), Reply(calls=[("ask", {"input": "Track it."})])
FAILURE = Reply("The server is down.", status=500)


def served_team(server):
    sub = scripted("sub", [say("Friday.")])
    tools = [lookup, refund, ask_tool(sub)]
    return Agent("parent", model=sdk_model(server, "responses"), tools=tools), sub


@both_ways
async def test_a_state_can_be_resumed_again_after_a_failed_model_call(streamed):
    with Loopback(LOOK_UP, Reply(calls=[("refund", {})]), FAILURE, ASK, "Done.") as server:
        parent, sub = served_team(server)
        state = await approved(await run(parent, streamed=streamed), parent, serialised=False)
        with pytest.raises(InternalServerError):
            await run(parent, state, streamed=streamed)
        result = await run(parent, state, streamed=streamed)
    assert result.final_output == "Done."
    assert_whole_history_once(sub)


@both_ways
async def test_a_context_can_be_used_again_after_a_failed_model_call(streamed):
    context = RunContextWrapper(None)
    with Loopback(FAILURE, LOOK_UP, ASK, "Done.") as server:
        parent, sub = served_team(server)
        with pytest.raises(InternalServerError):
            await run(parent, "A question that failed", context=context, streamed=streamed)
        await run(parent, context=context, streamed=streamed)
    assert_whole_history_once(sub)
    assert "failed" not in received_text(sub)


def without_results(items):
    return default_handoff_history_mapper([item for item in items if "output" not in item])


@both_ways
@pytest.mark.parametrize("paused", [False, True], ids=["at once", "after approval"])
async def test_what_the_mapper_removes_does_not_reach_the_sub_agent(streamed, paused):
    parent, sub = team(needs_approval=paused)
    options = {"streamed": streamed, "config": {"handoff_history_mapper": without_results}}
    result = await run(parent, **options)
    if paused:
        await run(parent, await approved(result, parent, serialised=True), **options)
    assert "left the depot" not in received_text(sub)
    assert QUESTION in received_text(sub)
    assert received(sub)[-1] == QUERY


async def test_the_mapper_is_given_what_a_nested_handoff_gives_it():
    given = []

    def mapper(items):
        given.append(items)
        return items[:1]

    config = {"handoff_history_mapper": mapper, "nest_handoff_history": True}
    start = [{"role": "user", "content": "Two\nlines"}, {"role": "user", "content": QUESTION}]
    parent, sub = team([say("Looking."), call("lookup")], [ask()], [say("Done.")])
    await run(parent, start, config=config)
    replies = [say("Looking."), call("lookup")], [call("transfer_to_sub")]
    handoffs = [scripted("sub", [say("Friday.")])]
    await run(scripted("parent", *replies, tools=[lookup], handoffs=handoffs), start, config=config)
    by_tool, by_handoff = given
    assert by_tool[:-1] == by_handoff[:-2]
    assert received(sub) == [start[0], QUERY]


def finding_parent(find):
    class Finding(Agent):
        async def get_all_tools(self, run_context):
            return [*await super().get_all_tools(run_context), await find(run_context, self)]

    model = ScriptedModel([[call("lookup")], [ask()], [say("Done.")]])
    return Finding("parent", model=model, tools=[lookup])


@both_ways
async def test_a_tool_from_get_all_tools_works_when_it_is_told_its_caller(streamed):
    sub = scripted("sub", [say("Friday.")])

    async def find(context, agent):
        return ask_tool(sub, caller=agent)

    await run(finding_parent(find), streamed=streamed)
    assert_whole_history_once(sub)


async def test_a_tool_from_get_all_tools_works_when_that_asks_is_enabled():
    sub = scripted("sub", [say("Friday.")])
    tool = ask_tool(sub)

    async def find(context, agent):
        assert await tool.is_enabled(context, agent)
        return tool

    await run(finding_parent(find))
    assert_whole_history_once(sub)


async def test_a_tool_that_never_met_its_caller_says_what_to_add():
    sub = scripted("sub", [say("Friday.")])

    async def find(context, agent):
        return ask_tool(sub)

    with pytest.raises(UserError, match="caller=self"):
        await run(finding_parent(find))
    assert not sub.model.calls
