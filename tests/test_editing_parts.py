"""Adding and deleting agents, turns and steps."""

import pytest

from handoff_lens import compare, editing, load_scenario
from handoff_lens.core.errors import InputError
from handoff_lens.locations import fixture_paths
from handoff_lens.scenario import Delegate

STEPS = ("turns", 0, "steps")


def delegations(scenario):
    return [(by, s.delegate) for _, by, s in scenario.walk() if isinstance(s, Delegate)]


@pytest.mark.parametrize("name", fixture_paths())
def test_any_agent_turn_or_step_of_an_example_can_be_deleted(name):
    scenario = load_scenario(name)
    for index, agent in enumerate(scenario.agents):
        left = editing.delete(scenario, ("agents", index)).agents
        assert [a.name for a in left] == [a.name for a in scenario.agents if a != agent]
    for index in range(len(scenario.turns)) if len(scenario.turns) > 1 else ():
        assert len(editing.delete(scenario, ("turns", index)).turns) == len(scenario.turns) - 1
    steps = list(scenario.walk())
    for place, _, _ in steps:
        assert len(list(editing.delete(scenario, place).walk())) < len(steps)


def test_a_deleted_agent_takes_its_delegations_and_the_next_first_one_keeps_its_work():
    scenario = load_scenario("cracked-blender")
    assert delegations(editing.delete(scenario, ("agents", 1))) == [("triage", "shipping")]
    headless = editing.delete(scenario, ("agents", 0))
    assert delegations(headless) == [("billing", "shipping")]
    assert "refund the delivery fee" in headless.turns[0].steps[1].say


def test_a_turn_goes_to_the_first_agent_once_nothing_delegates_to_its_own():
    scenario = editing.add_turn(editing.blank(), "More", "Yes", "assistant")
    scenario = editing.add_step(scenario, STEPS, "delegate")
    assert editing.holders(scenario, 1) == ["assistant", "specialist"]
    scenario = editing.redirect(scenario, ("turns", 1, "to"), "specialist")
    assert scenario.turns[1].to == "specialist"
    assert editing.delete(scenario, (*STEPS, 0)).turns[1].to is None


@pytest.mark.parametrize(
    ("place", "words"),
    [(("agents", 0), "at least one"), (("turns", 0), "at least one"), (("turns", 3), "no longer")],
)
def test_what_cannot_be_deleted_says_why(place, words):
    with pytest.raises(InputError, match=words):
        editing.delete(editing.blank(), place)


def test_added_steps_go_before_the_answer_and_replay_before_they_are_filled_in():
    scenario = editing.blank()
    for kind in ("call", "delegate", "say"):
        scenario = editing.add_step(scenario, STEPS, kind)
    scenario = editing.add_step(scenario, (*STEPS, 1, "steps"), "delegate")
    kinds = [type(step).__name__ for step in scenario.turns[0].steps]
    assert kinds == ["Call", "Delegate", "Say", "Say"]
    assert delegations(scenario) == [("assistant", "specialist"), ("specialist", "assistant")]
    assert not compare(scenario, "sdk-handoff").columns[0].run.error


@pytest.mark.parametrize("typed", ["[1]", "{order: 7}", pytest.param("[" * 100_000, id="deep")])
def test_arguments_must_be_a_json_object(typed):
    scenario = editing.add_step(editing.blank(), STEPS, "call")
    with pytest.raises(InputError, match="JSON object"):
        editing.set_args(scenario, (*STEPS, 0, "args"), typed)
