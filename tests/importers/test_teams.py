"""One call that runs several agents, `task` tools, and tools that answer for their agent."""

from dataclasses import replace

import pytest

from handoff_lens import InputError, compare
from handoff_lens.scenario import Scenario
from tests.importers.samples import (
    call,
    exchange,
    imported,
    notes,
    outline,
    result,
    says,
    tool,
    user,
)

QUESTION, TASK = user("Can we sail on Friday?"), "Judge Friday for a sail to the island."
ANSWERS = {"Wind Agent": "The wind is a steady force 3.", "tides": "Noon."}


def team_log(prompt=TASK, question=QUESTION):
    asks = says(None, call("ask_all", "c1", task=TASK))
    joined = "".join(f"Agent {name}: {answer}" for name, answer in ANSWERS.items())
    return [
        exchange("Lead.", [question], asks),
        *(exchange(f"You are {name}.", [user(prompt)], says(a)) for name, a in ANSWERS.items()),
        exchange("Lead.", [question, asks, result("c1", joined)], says("Yes.")),
    ]


@pytest.mark.parametrize("prompt", [TASK, f"You are in a team.\n\n<task>\n{TASK}\n</task>"])
def test_one_call_that_runs_a_team_delegates_to_each_member(prompt):
    got = imported(team_log(prompt))
    assert outline(got.scenario) == "(>Wind Agent[say] >tides[say]) say"
    assert len(got.recorded.exchanges) == 4
    assert "conversations" not in notes(got)
    assert not compare(got, ["as-recorded"]).columns[0].blocking


def test_a_stranger_whose_answer_is_not_in_the_result_is_no_member():
    log = team_log()
    log.insert(2, exchange("You are a poet.", [user(TASK)], says("Roses are red.")))
    got = imported(log)
    assert outline(got.scenario) == "(>Wind Agent[say] >tides[say]) say"
    assert "holds 2 conversations" in notes(got)


def task(id, agent):
    return says(None, call("task", id, subagent_type=agent, description=f"Ask {agent} of Friday."))


def test_a_task_tool_reaches_the_agent_that_each_call_names():
    tools = [tool("task", "Agents:\n- wind: Knows the wind.\n- tides: Knows the tides.")]
    history, log = [QUESTION], []
    for agent in ("wind", "tides"):
        log.append(exchange("Lead.", history, task(agent, agent), tools))
        log.append(exchange("Answer.", [user(f"Ask {agent} of Friday.")], says(f"Fair {agent}.")))
        history = [*history, task(agent, agent), result(agent, f"Fair {agent}.")]
    got = imported([*log, exchange("Lead.", history, says("Yes."), tools)])
    assert outline(got.scenario) == ">wind[say] >tides[say] say"
    assert (got.scenario.agent("tides").description, got.scenario.tools) == ("Knows the tides.", [])
    assert "does not hold" not in notes(got)


def test_a_task_whose_requests_are_not_in_the_file_says_so():
    got = imported([QUESTION, task("c1", "wind"), result("c1", "Force 3."), says("Yes.")])
    step = got.scenario.turns[0].steps[0]
    assert (step.delegate, step.query) == ("wind", "Ask wind of Friday.")
    assert step.steps[0].say == "Force 3."
    assert "does not hold a sub-agent's requests" in notes(got)


def test_leaks_do_not_pass_for_a_sub_agent_whose_requests_are_not_in_the_log():
    asked = [QUESTION, task("c1", "wind"), result("c1", "Force 3.")]
    got = imported([exchange("Lead.", asked[:1], asked[1]), exchange("Lead.", asked, says("Yes."))])
    agents = [{**each.model_dump(), "must_not_see": ["1234"]} for each in got.scenario.agents]
    scenario = Scenario.model_validate({**got.scenario.model_dump(), "agents": agents})
    (column,) = compare(replace(got, scenario=scenario), ["as-recorded"]).columns
    assert column.leaks == "unchecked"


def test_a_task_for_an_agent_that_does_not_exist_stays_a_call():
    refusal = result("c1", "We cannot invoke subagent wind because it does not exist")
    assert outline(imported([QUESTION, task("c1", "wind"), refusal]).scenario) == "task"


def test_a_supervisors_log_with_a_tool_that_returns_directly_passes_in_its_own_mode():
    to = [says(None, call("transfer_to_fares", "c1")), result("c1", "Transferred to fares")]
    fare = [says(None, call("fare", "c2")), result("c2", "EUR 31.50, offer FX-2291")]
    back = says("Transferring back to lead", call("transfer_back_to_lead", "c3"), name="fares")
    returned = [QUESTION, *to, *fare, back, result("c3", "Successfully transferred back to lead")]
    got = imported(
        [
            exchange("Lead.", [QUESTION], to[0]),
            exchange("Fares.", [QUESTION, *to], fare[0]),
            exchange("Lead.", returned, says("It is EUR 31.50.")),
        ]
    )
    (column,) = compare(got, ["graph-supervisor"]).columns
    assert not column.run.error
    assert [finding.kind for finding in column.findings] == []


@pytest.mark.parametrize("tools", [["fare"], [{"function": {"name": ["fare", "tide"]}}]])
def test_names_in_place_of_tool_definitions_are_refused(tools):
    line = exchange("Lead.", [QUESTION], says("Yes."), tools)
    for data in ([line], line["request"]):
        with pytest.raises(InputError, match="in place of a definition"):
            imported(data)
