import pytest

from handoff_lens import InputError, compare, editing
from handoff_lens.editing import Document
from handoff_lens.importers import read_scenario
from tests.scenarios import BLENDER, COFFEE

ALONE = """
agents: [{name: desk, instructions: Help., tools: [translate]}]
tools: [{name: translate, description: Translates.}]
turns:
  - {user: I am ada_17, steps: [{say: Hello}]}
  - user: Cancel it
    steps: [{call: find, result: R-9001}, {call: cancel, args: {id: R-9001}}, {say: Done}]
  - user: Say so in German
    steps: [{call: translate, args: {text: Done for ada_17}, result: Erledigt}, {say: Erledigt}]
"""


def document(text):
    return Document.of(read_scenario(text))


def test_a_new_name_is_followed_through_the_conversation():
    coffee = document(COFFEE)
    renamed = editing.rename(coffee, editing.agent_ids(coffee)["coffee"], " Bar Agent ").scenario
    assert renamed.turns[0].steps[0].delegate == renamed.turns[1].to == "Bar Agent"


@pytest.mark.parametrize(("name", "cause"), [("triage", "defined twice"), (" ", "needs a name")])
def test_a_bad_name_is_refused(name, cause):
    with pytest.raises(InputError, match=cause):
        editing.rename(document(BLENDER), "agents-1", name)


def test_a_turn_for_a_sub_agent_is_delegated_to_it():
    longer = editing.add_turn(document(BLENDER), "When?", "Friday", "agents-1")
    (step,) = longer.scenario.turns[1].steps
    assert (step.delegate, step.steps[0].say) == ("shipping", "Friday")


@pytest.mark.parametrize(
    ("for_good", "holder", "lost"),
    [(True, "specialist", ["R-9001", "ada_17"]), (False, None, ["R-9001"])],
)
def test_handing_off_gives_a_delegation_with_inferred_needs(for_good, holder, lost):
    scenario = editing.hand_off(document(ALONE), "turns-1-steps-1", for_good=for_good).scenario
    kept, delegation = scenario.turns[1].steps
    assert (kept.call, delegation.query, delegation.query_derived) == ("find", "Cancel it", True)
    assert scenario.turns[2].to == holder
    column = compare(scenario, "sdk-tool").columns[0]
    assert [finding.text for finding in column.of_kind("depends-on-query")] == lost


def test_a_tool_becomes_a_sub_agent_with_its_input_as_the_query():
    scenario = editing.tool_to_agent(document(ALONE), "translate").scenario
    step = scenario.turns[2].steps[0]
    assert (step.delegate, step.query, step.steps[0].say) == (
        "translate",
        "Done for ada_17",
        "Erledigt",
    )
    assert (scenario.tools, scenario.agents[0].tools) == ([], [])
    assert scenario.agent("translate").description == "Translates."


def test_a_step_keeps_its_id_when_it_is_handed_off_and_cannot_be_handed_off_again():
    handed = editing.hand_off(document(ALONE), "turns-1-steps-1")
    assert handed.place_of("turns-1-steps-2") == ("turns", 1, "steps", 1, "steps", 1)
    with pytest.raises(InputError, match="already been handed off"):
        editing.hand_off(handed, "turns-1-steps-1")


def test_an_edit_finds_a_turn_that_has_moved_and_refuses_one_that_is_gone():
    shorter = editing.delete(document(ALONE), "turns-0")
    edited = editing.set_user_text(shorter, "turns-1", 0, "Keep it").scenario
    assert [turn.user for turn in edited.turns] == ["Keep it", "Say so in German"]
    for part in ("turns-0", "turns-0-steps-0"):
        with pytest.raises(editing.GoneError):
            editing.delete(shorter, part)


def test_a_new_part_never_takes_the_id_of_a_deleted_one():
    shorter = editing.delete(document(ALONE), "turns-2")
    assert not editing.add_turn(shorter, "Say so in German", "", "agents-0").has("turns-2")


def test_rewritten_yaml_keeps_the_ids_of_the_parts_that_can_be_recognised():
    rewritten = ALONE.replace("  - {user: I am ada_17, steps: [{say: Hello}]}\n", "")
    replaced = document(ALONE).replaced_by(read_scenario(rewritten.replace("Done}]", "Over}]")))
    assert replaced.place_of("turns-1-steps-1") == ("turns", 0, "steps", 1)
    assert replaced.place_of("turns-2") == ("turns", 1)
    assert not replaced.has("turns-0")
    assert not replaced.has("turns-1-steps-2")


def test_turns_that_read_alike_are_not_taken_for_each_other():
    twice, once = (f"agents: [{{name: a}}]\nturns: [{'{user: Go}, ' * n}]" for n in (2, 1))
    assert document(twice).replaced_by(read_scenario(twice)) == document(twice)
    replaced = document(twice).replaced_by(read_scenario(once))
    assert (replaced.has("turns-0"), replaced.has("turns-1")) == (False, False)


def test_a_text_beside_a_picture_is_set_and_an_argument_named_id_is_left_alone():
    pictured = ALONE.replace("Cancel it", "[{image: 'https://example.com/a.png'}, Cancel it]")
    turn = editing.set_user_text(document(pictured), "turns-1", 1, "Stop").scenario.turns[1]
    assert ([part.text for part in turn.parts], turn.steps[1].args) == (
        [None, "Stop"],
        {"id": "R-9001"},
    )
    with pytest.raises(editing.GoneError):
        editing.set_user_text(document(ALONE), "turns-1", 1, "Stop")
