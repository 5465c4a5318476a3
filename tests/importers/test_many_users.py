"""Nobody's words end up in somebody else's conversation."""

import asyncio
import random
from dataclasses import replace

import pytest
from agents import Agent, OpenAIResponsesModel, Runner, function_tool, handoff
from agents.extensions.handoff_filters import remove_all_tools

from handoff_lens.modes import pick_modes
from tests.importers import real_apps as apps
from tests.importers.real_apps import calling, conversations, customers_in, unlabelled
from tests.importers.samples import notes, outline
from tests.loopback import Loopback
from tests.recipes.recorder_clients import lines

CUSTOMERS = 2
CANNOT_TELL = "the log cannot tell"


@pytest.mark.parametrize("alike", [False, True], ids=["own words", "same words"])
@pytest.mark.parametrize("mode", pick_modes("all"), ids=lambda mode: mode.id)
async def test_interleaved_runs_of_any_mode_stay_apart(tmp_path, mode, alike):
    with Loopback() as server:
        await apps.serve(mode, server, tmp_path / "log", alike, CUSTOMERS)
    turn = "lookup_order >shipping[book_courier say]"
    turn += "" if mode.wiring.shape == "handoff" else " say"
    whole = [(f"{turn} | {turn}", 1)] * CUSTOMERS
    for seed in range(4):
        records = apps.interleaved(lines(tmp_path / "log"), seed)
        labelled = conversations(records)
        assert [(outline(each.scenario), len(customers_in(each))) for each in labelled] == whole
        assert {tuple(a.name for a in each.scenario.agents) for each in labelled} == {
            ("triage", "shipping")
        }
        guessed = conversations(unlabelled(records))
        found = [(outline(each.scenario), len(customers_in(each))) for each in guessed]
        assert max(count for _, count in found) == 1
        runs = [each.recorded for each in guessed]
        assert sum(len(run.exchanges + run.asides) for run in runs) == len(records)
        assert found == whole or (alike and CANNOT_TELL in "".join(map(notes, guessed)))


async def test_fifty_filtered_runs_made_three_at_a_time_are_fifty_conversations(tmp_path):
    dice, slots = random.Random(1), asyncio.Semaphore(3)

    def respond(body):
        customer = apps.CUSTOMER.search(str(body["input"]))[0]
        if body["instructions"] == "Ship it.":
            return f"It ships on Friday, {customer}."
        is_first = len(body["input"]) == 1
        reply = calling("lookup_order", customer=customer) if is_first else calling("escalate")
        return replace(reply, delay=dice.random() / 200)

    async def visit(number):
        async with slots:
            await Runner.run(triage, f"I am cust{number}x.", run_config=apps.UNTRACED)

    with Loopback(respond=respond) as server:
        model = OpenAIResponsesModel(apps.MODEL, apps.openai_client(server, tmp_path / "log"))
        shipping = Agent("Shipping Desk", instructions="Ship it.", model=model)
        onward = handoff(shipping, tool_name_override="escalate", input_filter=remove_all_tools)
        tools = [function_tool(apps.lookup_order)]
        triage = Agent("Triage", instructions="Route.", model=model, tools=tools, handoffs=[onward])
        await asyncio.gather(*map(visit, range(50)))
    for records in (lines(tmp_path / "log"), unlabelled(lines(tmp_path / "log"))):
        found = [(outline(c.scenario), len(customers_in(c))) for c in conversations(records)]
        assert found == [("lookup_order >Shipping Desk[say]", 1)] * 50
