"""A log that an app wrote after it took a policy home holds the same conversations as before."""

from dataclasses import replace

import pytest
from agents import OpenAIChatCompletionsModel, Runner, SQLiteSession, function_tool

from handoff_lens.modes import pick_modes
from handoff_lens.policy import Policy
from tests.importers import real_apps as apps
from tests.importers.real_apps import calling, conversations, customers_in
from tests.importers.samples import outline
from tests.loopback import Loopback
from tests.recipes.recorder_clients import lines

STORY = "say | lookup_order say | lookup_order >shipping[book_courier say] | say"


def replies(customer, query):
    looking_up = calling("lookup_order", customer=customer)
    return [
        [f"Hello, {customer}."],
        [looking_up, f"It is a blender, {customer}."],
        [
            looking_up,
            calling("transfer_to_shipping", **query),
            calling("book_courier", customer=customer),
            f"Courier EMP-123456 will come to {customer}.",
        ],
        [f"Goodbye, {customer}."],
    ]


@pytest.mark.parametrize(
    ("mode_id", "agents"),
    [
        ("sdk-handoff", {"*": {"answers": "none"}}),
        ("sdk-handoff", {"triage": {"answers": "none", "tools": {"lookup_order": "drop"}}}),
        ("sdk-handoff", {"triage": {"turns": 1}}),
        ("sdk-handoff", {"triage": {"must_not_see": [{"pattern": r"ust\dx"}]}}),
        ("sdk-handoff-query", {"triage": {"must_not_see": [{"pattern": r"EMP-\d+"}]}}),
    ],
    ids=["no answers", "only questions", "one turn", "masked questions", "masked answer"],
)
async def test_each_customer_is_one_whole_conversation(tmp_path, mode_id, agents):
    [mode] = pick_modes(mode_id)
    policy = Policy.parse({"version": 1, "agents": agents})
    config = replace(apps.UNTRACED, call_model_input_filter=policy.model_input_filter)
    query = {mode.wiring.query_argument: "Ship it."} if mode.wiring.query_argument else {}
    tools = {each.__name__: function_tool(each) for each in (apps.lookup_order, apps.book_courier)}
    with Loopback() as server:
        model = OpenAIChatCompletionsModel(apps.MODEL, apps.openai_client(server, tmp_path / "log"))
        triage = apps.run_snippet(mode, model=model, **tools)["triage"]
        for customer in ("cust1x", "cust2x"):
            session = SQLiteSession(f"chat-{customer}")
            for number, turn in enumerate(replies(customer, query)):
                server.script(*turn)
                question = f"Question {number} from {customer}."
                await Runner.run(triage, question, session=session, run_config=config)
    found = [
        (outline(each.scenario), customers_in(each), len(each.recorded.exchanges))
        for each in conversations(lines(tmp_path / "log"))
    ]
    assert found == [(STORY, {"cust1x"}, 8), (STORY, {"cust2x"}, 8)]
