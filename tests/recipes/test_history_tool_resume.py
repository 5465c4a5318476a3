"""A history tool across approval interruptions."""

import json
import subprocess
import sys
from dataclasses import asdict, dataclass

import pytest
from agents import RunState, SQLiteSession, UserError, function_tool

from tests.conftest import ROOT
from tests.recipes.history_agents import (
    MARKER,
    QUERY,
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

both_ways = pytest.mark.parametrize("streamed", [False, True], ids=["run", "streamed"])
any_state = pytest.mark.parametrize("serialised", [False, True], ids=["in memory", "serialised"])


@dataclass(frozen=True)
class Customer:
    name: str


@function_tool(needs_approval=True)
def refund() -> str:
    return "refunded"


async def approved(result, parent, serialised):
    state = result.to_state()
    if serialised:
        state = await RunState.from_string(parent, state.to_string())
    return approve_all(state)


def approve_all(state):
    assert state.get_interruptions()
    for interruption in state.get_interruptions():
        state.approve(interruption)
    return state


def refunding_team(**options):
    sub = scripted("sub", [call("refund")], [say("Refunded.")], tools=[refund])
    replies = [call("lookup")], [ask()], [say("Done.")]
    return scripted("parent", *replies, tools=[lookup, ask_tool(sub, **options)]), sub


@both_ways
@any_state
async def test_an_approved_call_gets_what_an_uninterrupted_one_gets(streamed, serialised):
    plain_parent, plain_sub = team()
    await run(plain_parent)
    parent, sub = team(needs_approval=True)
    paused = await run(parent, streamed=streamed)
    assert [item.tool_name for item in paused.interruptions] == ["ask"]
    assert not sub.model.calls
    result = await run(parent, await approved(paused, parent, serialised), streamed=streamed)
    assert result.final_output == "Done."
    assert received(sub) == received(plain_sub)


@both_ways
@any_state
async def test_a_sub_agent_that_paused_resumes_with_the_history_once(streamed, serialised):
    parent, sub = refunding_team()
    paused = await run(parent, streamed=streamed)
    assert [item.tool_name for item in paused.interruptions] == ["refund"]
    result = await run(parent, await approved(paused, parent, serialised), streamed=streamed)
    assert result.final_output == "Done."
    assert_whole_history_once(sub, 1)
    assert received(sub, 1)[-1]["output"] == "refunded"


@any_state
async def test_the_history_survives_approval_of_the_tool_and_then_inside_it(serialised):
    parent, sub = refunding_team(needs_approval=True)
    result = await run(parent)
    for _ in range(2):
        result = await run(parent, await approved(result, parent, serialised))
    assert result.final_output == "Done."
    assert_whole_history_once(sub, 1)


@any_state
async def test_a_sub_agents_own_history_tool_can_wait_for_approval(serialised):
    expert = scripted("expert", [say("Friday.")])
    inner = ask_tool(expert, needs_approval=True)
    sub = scripted("sub", [ask("call_inner", "When?")], [say("Soon.")], tools=[inner])
    replies = [call("lookup")], [ask()], [say("Done.")]
    parent = scripted("parent", *replies, tools=[lookup, ask_tool(sub)])
    result = await run(parent, await approved(await run(parent), parent, serialised))
    assert result.final_output == "Done."
    assert received_text(expert).count("left the depot") == 1
    assert received(expert)[-1] == {"role": "user", "content": "When?"}


@pytest.mark.parametrize(
    "restore",
    [
        {"context_override": Customer("Ada")},
        {"context_deserializer": lambda saved: Customer(**saved)},
    ],
    ids=["override", "deserializer"],
)
async def test_the_history_survives_whichever_way_a_context_is_restored(restore):
    parent, sub = team(needs_approval=True)
    paused = await run(parent, context=Customer("Ada"))
    saved = paused.to_state().to_string(context_serializer=asdict)
    state = await RunState.from_string(parent, saved, **restore)
    result = await run(parent, approve_all(state))
    assert_whole_history_once(sub)
    assert result.context_wrapper.context == Customer("Ada")


async def test_a_waiting_call_leaves_the_users_context_alone():
    parent, _ = team(needs_approval=True)
    paused = await run(parent, context={"name": "Ada"})
    assert paused.context_wrapper.context == {"name": "Ada"}
    assert paused.context_wrapper.tool_input is None


RESUME = """
import asyncio, json, sys
from agents import RunState
from tests.recipes.history_agents import received, run, say, team

async def resume():
    parent, sub = team([say("Done.")], needs_approval=True)
    state = await RunState.from_string(parent, sys.stdin.read())
    state.approve(state.get_interruptions()[0])
    await run(parent, state)
    print(json.dumps(received(sub)))

asyncio.run(resume())
"""


async def test_a_fresh_process_resumes_with_the_history():
    plain_parent, plain_sub = team()
    await run(plain_parent)
    parent, _ = team(needs_approval=True)
    saved = (await run(parent)).to_state().to_string()
    output = subprocess.check_output(
        [sys.executable, "-c", RESUME], input=saved, text=True, cwd=ROOT, timeout=120
    )
    assert json.loads(output) == received(plain_sub)


@any_state
async def test_an_unapproved_call_stays_paused(serialised):
    parent, sub = team(needs_approval=True)
    state = (await run(parent)).to_state()
    if serialised:
        state = await RunState.from_string(parent, state.to_string())
    again = await run(parent, state)
    assert [item.tool_name for item in again.interruptions] == ["ask"]
    assert not sub.model.calls
    await run(parent, await approved(again, parent, serialised))
    assert_whole_history_once(sub)


async def test_approving_one_call_does_not_approve_the_next():
    parent, sub = team([ask("call_1")], [ask("call_2")], needs_approval=True)
    second = await run(parent, await approved(await run(parent), parent, serialised=True))
    assert [item.raw_item.call_id for item in second.interruptions] == ["call_2"]
    assert len(sub.model.calls) == 1


async def test_a_rejected_call_leaves_no_history_behind():
    parent, sub = team(needs_approval=True)
    state = (await run(parent)).to_state()
    state.reject(state.get_interruptions()[0], rejection_message="Not today.")
    result = await run(parent, state)
    assert not sub.model.calls
    assert received(parent, -1)[-1]["output"] == "Not today."
    assert MARKER not in result.to_state().to_string()


async def test_a_session_does_not_double_the_history_on_resume():
    parent, sub = team(needs_approval=True)
    session = SQLiteSession("chat")
    paused = await run(parent, session=session)
    await run(parent, await approved(paused, parent, serialised=True), session=session)
    assert_whole_history_once(sub)
    assert received(sub)[-1] == QUERY
    assert MARKER not in json.dumps(await session.get_items())


async def test_a_run_paused_without_history_cannot_resume_with_it():
    parent, sub = team(needs_approval=True)
    before = parent.clone(tools=[lookup, sub.as_tool("ask", "Ask.", needs_approval=True)])
    state = await approved(await run(before), parent, serialised=True)
    with pytest.raises(UserError, match="was not recorded"):
        await run(parent, state)
    assert not sub.model.calls
