"""Adding and deleting agents, turns and steps."""

import pytest

from handoff_lens import compare, editing, load_scenario
from handoff_lens.core.errors import InputError
from handoff_lens.editing import Document
from handoff_lens.locations import fixture_paths
from handoff_lens.scenario import Delegate


def blank():
    return Document.of(editing.blank())


def delegations(document):
    return [(by, s.delegate) for _, by, s in document.scenario.walk() if isinstance(s, Delegate)]


@pytest.mark.parametrize("name", fixture_paths())
def test_any_agent_turn_or_step_of_an_example_can_be_deleted(name):
    whole = Document.of(load_scenario(name))
    for place, part in whole.ids.items():
        if place and (place != ("turns", 0) or len(whole.scenario.turns) > 1):
            left = editing.delete(whole, part)
            assert set(left.ids.values()) <= set(whole.ids.values()) - {part}
            kept = {i for p, i in whole.ids.items() if len(p) == 2} - {part}
            assert all(map(left.has, kept))


def test_a_deleted_agent_takes_its_delegations_and_the_next_first_one_keeps_its_work():
    whole = Document.of(load_scenario("cracked-blender"))
    assert delegations(editing.delete(whole, "agents-1")) == [("triage", "shipping")]
    headless = editing.delete(whole, "agents-0")
    assert delegations(headless) == [("billing", "shipping")]
    assert "refund the delivery fee" in headless.scenario.turns[0].steps[1].say


def test_a_turn_goes_to_the_first_agent_once_nothing_delegates_to_its_own():
    document = editing.add_turn(blank(), "More", "Yes", "agents-0")
    document = editing.add_step(document, "turns-0", "delegate")
    assert editing.holders(document.scenario, 1) == ["assistant", "specialist"]
    document = editing.redirect(document, document.ids["turns", 1], document.ids["agents", 1])
    assert document.scenario.turns[1].to == "specialist"
    delegation = document.ids["turns", 0, "steps", 0]
    assert editing.delete(document, delegation).scenario.turns[1].to is None


@pytest.mark.parametrize(
    ("part", "words"),
    [("agents-0", "at least one"), ("turns-0", "at least one"), ("turns-3", "no longer")],
)
def test_what_cannot_be_deleted_says_why(part, words):
    with pytest.raises(InputError, match=words):
        editing.delete(blank(), part)


def test_added_steps_go_before_the_answer_and_replay_before_they_are_filled_in():
    document = blank()
    for kind in ("call", "delegate", "say"):
        document = editing.add_step(document, "turns-0", kind)
    document = editing.add_step(document, document.ids["turns", 0, "steps", 1], "delegate")
    kinds = [type(step).__name__ for step in document.scenario.turns[0].steps]
    assert kinds == ["Call", "Delegate", "Say", "Say"]
    assert delegations(document) == [("assistant", "specialist"), ("specialist", "assistant")]
    assert not compare(document.scenario, "sdk-handoff").columns[0].run.error


@pytest.mark.parametrize("typed", ["[1]", "{order: 7}", pytest.param("[" * 100_000, id="deep")])
def test_arguments_must_be_a_json_object(typed):
    with pytest.raises(InputError, match="JSON object"):
        editing.read_arguments(typed)
