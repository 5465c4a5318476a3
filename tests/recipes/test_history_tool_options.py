"""A history tool beside the user's own hooks and `as_tool` options."""

import copy

import pytest
from agents import AgentHooks, MaxTurnsExceeded, RunHooks, SQLiteSession, UserError, tool_namespace
from pydantic import BaseModel, Field

from tests.recipes.history_agents import (
    ask,
    ask_tool,
    assert_whole_history_once,
    call,
    lookup,
    received,
    run,
    say,
    scripted,
    team,
)

EVENTS = [name for name in dir(AgentHooks.__origin__) if name.startswith("on_")]


def logging_hooks(inner=None):
    """Hooks that log every event that the SDK has, and pass it on to `inner`."""
    hooks = AgentHooks()
    hooks.log = []

    def handler(event):
        async def handle(*args, **kwargs):
            hooks.log.append(event)
            if inner is not None:
                await getattr(inner, event)(*args, **kwargs)

        return handle

    for event in EVENTS:
        setattr(hooks, event, handler(event))
    return hooks


def rescript(parent, sub):
    parent.model.extend([[call("lookup")], [ask()], [say("Done.")]])
    sub.model.enqueue([say("Friday.")])


async def events_with(make_tool):
    hooks = logging_hooks()
    closer = scripted("closer", [say("Bye.")])
    replies = [ask()], [call("transfer_to_closer")], [say("Done.")]
    tool = make_tool(scripted("sub", [say("Friday.")]))
    parent = scripted("parent", *replies, tools=[tool], handoffs=[closer], hooks=hooks)
    await run(parent)
    await run(parent)
    return hooks.log


async def test_the_parents_hooks_get_the_same_events_as_with_as_tool():
    events = await events_with(ask_tool)
    assert events == await events_with(lambda sub: sub.as_tool("ask", "Ask."))
    assert set(events) == set(EVENTS)


async def test_the_users_hooks_stay_readable_and_are_wrapped_only_once():
    parent, sub = team()
    parent.hooks = hooks = logging_hooks()
    await run(parent)
    wrapped = parent.hooks
    rescript(parent, sub)
    await run(parent)
    assert parent.hooks is wrapped
    assert parent.hooks.log is hooks.log
    assert copy.deepcopy(parent.hooks).log == hooks.log


@pytest.mark.parametrize("chained", [False, True], ids=["replacing", "chained"])
async def test_hooks_assigned_after_a_run_work_too(chained):
    parent, sub = team()
    await run(parent)
    parent.hooks = hooks = logging_hooks(parent.hooks if chained else None)
    rescript(parent, sub)
    await run(parent)
    assert hooks.log.count("on_llm_start") == 3
    assert_whole_history_once(sub, 1)


async def test_clones_made_before_and_after_a_run_pass_their_history():
    parent, sub = team()
    early = parent.clone(name="early")
    await run(parent)
    for clone in (early, parent.clone(name="late"), parent.clone(hooks=None)):
        rescript(parent, sub)
        await run(clone)
        assert_whole_history_once(sub, -1)
    assert len(sub.model.calls) == 4


async def test_a_tool_copied_into_a_namespace_passes_its_history():
    namespaced = ask()
    namespaced.namespace = "team"
    parent, sub = team([call("lookup")], [namespaced], [say("Done.")])
    parent.tools[1:] = tool_namespace(name="team", description="Team.", tools=parent.tools[1:])
    await run(parent)
    assert_whole_history_once(sub)


async def is_admin(context, agent):
    return context.context == "admin"


@pytest.mark.parametrize(
    ("is_enabled", "context", "offered"),
    [
        (False, None, False),
        (lambda context, agent: agent.name == "parent", None, True),
        (is_admin, "admin", True),
        (is_admin, "guest", False),
    ],
)
async def test_is_enabled_decides_whether_the_tool_is_offered(is_enabled, context, offered):
    parent, _ = team([say("Done.")], is_enabled=is_enabled)
    await run(parent, context=context)
    assert ("ask" in [tool.name for tool in parent.model.calls[0].tools]) is offered


async def test_overwriting_is_enabled_on_the_tool_fails_loudly():
    parent, sub = team()
    parent.tools[1].is_enabled = True
    with pytest.raises(UserError, match="Pass is_enabled to history_tool"):
        await run(parent)
    assert not sub.model.calls


class Parcel(BaseModel):
    city: str


class DescribedParcel(BaseModel):
    city: str = Field(description="Where it goes.")


async def two_messages(options):
    return [
        {"role": "developer", "content": options["summary"]},
        {"role": "user", "content": options["params"]["city"]},
    ]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"input_builder": lambda options: f"Please: {options}"},
        {"parameters": Parcel},
        {"parameters": DescribedParcel},
        {"parameters": Parcel, "include_input_schema": True},
        {"parameters": DescribedParcel, "input_builder": two_messages},
    ],
)
async def test_the_input_after_the_transcript_is_what_as_tool_would_send(options):
    arguments = {"city": "Köln"} if "parameters" in options else {"input": "Köln"}
    sub = scripted("sub", [say("Friday.")], [say("Friday.")])
    for tool in (sub.as_tool("ask", "Ask.", **options), ask_tool(sub, **options)):
        await run(scripted("parent", [call("ask", **arguments)], [say("Done.")], tools=[tool]))
    assert received(sub, 1)[1:] == received(sub, 0)


async def test_run_hooks_on_stream_and_an_output_extractor_see_the_sub_agent():
    started, events = [], []

    class Starts(RunHooks):
        async def on_agent_start(self, context, agent):
            started.append(agent.name)

    async def shout(result):
        return result.final_output.upper()

    parent, sub = team(hooks=Starts(), on_stream=events.append, custom_output_extractor=shout)
    await run(parent)
    assert started == ["sub"]
    assert {event["agent"].name for event in events} == {"sub"}
    assert received(parent, -1)[-1]["output"] == "FRIDAY."
    assert_whole_history_once(sub)


async def test_a_session_given_to_the_tool_stores_what_the_sub_agent_received():
    session = SQLiteSession("sub")
    parent, sub = team(session=session)
    await run(parent)
    assert_whole_history_once(sub)
    assert (await session.get_items())[:-1] == received(sub)


def overrunning_parent(**options):
    sub = scripted("sub", [call("lookup")], tools=[lookup])
    tool = ask_tool(sub, max_turns=1, **options)
    return scripted("parent", [ask()], [say("Done.")], tools=[tool])


async def test_a_sub_agents_failure_goes_through_the_failure_function():
    parent = overrunning_parent(failure_error_function=lambda _, error: type(error).__name__)
    await run(parent)
    assert received(parent, -1)[-1]["output"] == "MaxTurnsExceeded"


async def test_without_a_failure_function_a_sub_agents_failure_is_raised():
    with pytest.raises(MaxTurnsExceeded):
        await run(overrunning_parent(failure_error_function=None))


async def test_bad_arguments_go_back_to_the_model_and_a_retry_gets_the_history():
    parent, sub = team([call("lookup")], [call("ask", "call_bad")], [ask()], [say("Done.")])
    await run(parent)
    assert "error" in received(parent, 2)[-1]["output"]
    assert_whole_history_once(sub)


def test_an_unknown_option_is_rejected_at_once():
    with pytest.raises(TypeError, match="max_turn"):
        ask_tool(scripted("sub"), max_turn=1)
