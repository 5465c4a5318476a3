"""A policy in real Agents SDK apps."""

import asyncio

import pytest
from agents import (
    Agent,
    HostedMCPTool,
    ModelSettings,
    RunConfig,
    RunState,
    SQLiteSession,
    function_tool,
    handoff,
)
from agents.extensions import ToolOutputTrimmer
from agents.run_config import ModelInputData

from handoff_lens.policy import Policy, PolicyError
from handoff_lens.recipes import history_tool
from tests.loopback import Loopback
from tests.policy.apps import (
    APIS,
    CARD,
    LOG,
    POLICY,
    QUESTION,
    assert_filtered,
    assert_whole,
    book,
    calls,
    run_sdk,
    sdk_model,
    sdk_team,
)

FILTER = POLICY.model_input_filter
LOOK, HAND_OFF, BOOK = calls("lookup", "read_log"), calls("transfer_to_shipping"), calls("book")
both_apis = pytest.mark.parametrize("api", APIS)


@pytest.fixture
def server():
    with Loopback() as server:
        yield server


@both_apis
@pytest.mark.parametrize("way", ["sync", "async", "streamed"])
@pytest.mark.parametrize("nested", [False, True], ids=["plain", "nested"])
def test_only_the_named_agent_is_filtered_and_it_keeps_its_own_work(server, api, way, nested):
    server.script(LOOK, HAND_OFF, BOOK, "Booked.")
    team = sdk_team(sdk_model(server, api))
    result = run_sdk(team, QUESTION, FILTER, way, {"nest_handoff_history": nested})
    assert_whole(server.bodies[1])
    assert_filtered(server.bodies[2])
    assert_filtered(server.bodies[3])
    assert "booked for Friday" in str(server.bodies[3])
    assert_whole(result.to_input_list())


@both_apis
@pytest.mark.parametrize("way", ["async", "streamed"])
def test_a_session_stays_whole_and_a_secret_does_not_come_back(server, api, way):
    server.script(LOOK, HAND_OFF, "Booked.", "On Friday.", "Goodbye.")
    team, session = sdk_team(sdk_model(server, api)), SQLiteSession("chat")
    shipping = run_sdk(team, QUESTION, FILTER, way, session=session).last_agent
    run_sdk(shipping, f"When? My card is {CARD}", FILTER, way, session=session)
    run_sdk(team, "Thanks.", FILTER, way, session=session)
    stored = asyncio.run(session.get_items())
    session.close()
    assert_filtered(server.bodies[3])
    assert_whole(server.bodies[4])
    assert_whole(stored)
    assert f"When? My card is {CARD}" in str(stored)
    assert "[card]" not in str(stored)


@both_apis
@pytest.mark.parametrize("way", ["async", "streamed"])
def test_a_run_that_is_saved_and_resumed_is_still_filtered(server, api, way):
    server.script(LOOK, HAND_OFF, BOOK, "Booked.")
    team = sdk_team(sdk_model(server, api), approval=True)
    saved = run_sdk(team, QUESTION, FILTER, way).to_state().to_string()
    state = asyncio.run(RunState.from_string(team, saved))
    state.approve(state.get_interruptions()[0])
    result = run_sdk(team, state, FILTER, way)
    assert_filtered(server.bodies[3])
    assert "booked for Friday" in str(server.bodies[3])
    assert_whole(result.to_input_list())


@both_apis
@pytest.mark.parametrize("way", ["async", "streamed"])
def test_the_history_tools_transcript_is_filtered(server, api, way):
    server.script(LOOK, calls("ship", input=f"Refund {CARD}."), BOOK, "Booked.", "Done.")
    team = sdk_team(sdk_model(server, api))
    team.tools.append(history_tool(team.handoffs.pop(), "ship", include_conversation_history=True))
    run_sdk(team, QUESTION, FILTER, way)
    assert_filtered(server.bodies[2])
    assert_filtered(server.bodies[3])
    assert "Refund [card]." in str(server.bodies[3])
    assert_whole(server.bodies[4])


def add_note(data):
    note = {"role": "developer", "content": f"The card on file is {CARD}."}
    return ModelInputData([note, *data.model_data.input], data.model_data.instructions)


async def add_note_later(data):
    return add_note(data)


@both_apis
@pytest.mark.parametrize("first", [add_note, add_note_later])
def test_what_the_users_own_filter_adds_is_filtered_too(server, api, first):
    server.script(LOOK, HAND_OFF, "Booked.")
    run_sdk(sdk_team(sdk_model(server, api)), QUESTION, POLICY.model_input_filter_after(first))
    assert f"on file is {CARD}" in str(server.bodies[0])
    assert "on file is [card]" in str(server.bodies[2])
    assert_filtered(server.bodies[2])


def test_it_runs_after_the_trimmer_and_a_handoff_filter(server):
    server.script(LOOK, HAND_OFF, "Booked.")
    team = sdk_team(sdk_model(server, "responses"))
    team.handoffs = [handoff(team.handoffs[0], input_filter=lambda data: data.clone(new_items=()))]
    run_sdk(team, QUESTION, POLICY.model_input_filter_after(ToolOutputTrimmer()))
    assert_filtered(server.bodies[2])
    assert "transfer_to" not in str(server.bodies[2])


def test_a_tool_from_get_all_tools_is_the_agents_own(server):
    class Finding(Agent):
        async def get_all_tools(self, run_context):
            return [function_tool(book)]

    server.script(BOOK, "Booked.")
    run_sdk(Finding("shipping", model=sdk_model(server, "responses")), "Book it.", FILTER)
    assert server.bodies[1]["input"][-1]["output"] == "booked for Friday"


def test_an_agent_is_found_however_its_name_is_spelled(server):
    server.script("Hello.")
    policy = Policy.parse("agents: {billing_agent: {must_not_see: {kind: card}}}")
    agent = Agent("Billing Agent", model=sdk_model(server, "responses"))
    run_sdk(agent, CARD, policy.model_input_filter)
    assert server.bodies[0]["input"] == [{"role": "user", "content": "[card]"}]


@pytest.mark.parametrize("way", ["async", "streamed"])
@pytest.mark.parametrize(
    "held",
    [
        {"previous_response_id": "resp_0"},
        {"auto_previous_response_id": True},
        {"conversation_id": "conv_0"},
    ],
    ids=lambda held: next(iter(held)),
)
def test_a_handoff_into_a_history_on_the_server_raises(server, way, held):
    server.script(LOOK, HAND_OFF, "Booked.")
    with pytest.raises(PolicyError, match="the server holds"):
        run_sdk(sdk_team(sdk_model(server, "responses")), QUESTION, FILTER, way, **held)
    assert len(server.bodies) == 2


@pytest.mark.parametrize(
    ("start", "settings"),
    [
        ([{"type": "item_reference", "id": "msg_0"}], {}),
        ([{"type": "compaction", "encrypted_content": LOG}], {}),
        ("Hello", {"extra_args": {"previous_response_id": "resp_0"}}),
        ("Hello", {"extra_body": {"conversation": "conv_0"}}),
    ],
)
def test_a_first_request_that_shows_a_history_on_the_server_is_not_sent(server, start, settings):
    model = sdk_model(server, "responses")
    agent = Agent("shipping", model=model, model_settings=ModelSettings(**settings))
    with pytest.raises(PolicyError, match="server"):
        run_sdk(agent, start, FILTER)
    assert server.bodies == []


def test_a_runs_own_previous_response_id_shows_only_at_its_first_tool_result(server):
    """The SDK does not tell a filter of it. The manual states this limit."""
    server.script(BOOK, "Booked.")
    shipping = sdk_team(sdk_model(server, "responses")).handoffs[0]
    with pytest.raises(PolicyError, match="the server holds"):
        run_sdk(shipping, CARD, FILTER, previous_response_id="resp_0")
    assert [body["input"] for body in server.bodies] == [[{"role": "user", "content": "[card]"}]]


@pytest.mark.parametrize(
    ("own_config", "sent"), [(None, "[card]"), (RunConfig(tracing_disabled=True), CARD)]
)
def test_an_agent_as_a_tool_inherits_the_filter_unless_it_has_its_own_config(
    server, own_config, sent
):
    server.script(calls("ship", input=CARD), "Booked.", "Done.")
    team = sdk_team(sdk_model(server, "responses"))
    team.tools.append(team.handoffs.pop().as_tool("ship", "Ships.", run_config=own_config))
    run_sdk(team, "Hello", FILTER)
    assert server.bodies[1]["input"] == [{"role": "user", "content": sent}]


@pytest.mark.parametrize(
    "options",
    [
        {"prompt": {"id": "pmpt_1", "variables": {"card": CARD}}},
        {"prompt": lambda data: {"id": "pmpt_1", "variables": {"card": CARD}}},
        {"tools": [function_tool(book, description_override="For Project Heron.")]},
        {"model_settings": ModelSettings(metadata={"card": CARD})},
    ],
)
def test_a_secret_that_a_filter_cannot_change_is_not_sent(server, options):
    agent = Agent("shipping", model=sdk_model(server, "responses"), **options)
    with pytest.raises(PolicyError, match="protect"):
        run_sdk(agent, "Hello", FILTER)
    assert server.bodies == []


def test_the_work_of_an_agents_own_mcp_server_stays(server):
    server.script("Hello.")
    tool = HostedMCPTool({"type": "mcp", "server_label": "crm", "server_url": server.url})
    made = {"type": "mcp_call", "id": "1", "name": "find", "server_label": "crm", "arguments": "{}"}
    start = [made, {"role": "user", "content": "Hello"}]
    run_sdk(Agent("shipping", model=sdk_model(server, "responses"), tools=[tool]), start, FILTER)
    assert server.bodies[0]["input"] == start
