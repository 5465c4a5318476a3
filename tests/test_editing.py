import pytest

from handoff_lens import InputError, compare, editing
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


def test_a_new_name_is_followed_through_the_conversation():
    renamed = editing.update_agent(read_scenario(COFFEE), "coffee", name=" Bar Agent ")
    assert renamed.turns[0].steps[0].delegate == renamed.turns[1].to == "Bar Agent"


@pytest.mark.parametrize(("name", "cause"), [("triage", "defined twice"), (" ", "needs a name")])
def test_a_bad_name_is_refused(name, cause):
    with pytest.raises(InputError, match=cause):
        editing.update_agent(read_scenario(BLENDER), "shipping", name=name)


def test_a_turn_for_a_sub_agent_is_delegated_to_it():
    (step,) = editing.add_turn(read_scenario(BLENDER), "When?", "Friday", "shipping").turns[1].steps
    assert (step.delegate, step.steps[0].say) == ("shipping", "Friday")


@pytest.mark.parametrize(
    ("for_good", "holder", "lost"),
    [(True, "specialist", ["R-9001", "ada_17"]), (False, None, ["R-9001"])],
)
def test_handing_off_gives_a_delegation_with_inferred_needs(for_good, holder, lost):
    scenario = editing.hand_off(read_scenario(ALONE), 1, 1, for_good=for_good)
    kept, delegation = scenario.turns[1].steps
    assert (kept.call, delegation.query, delegation.query_derived) == ("find", "Cancel it", True)
    assert scenario.turns[2].to == holder
    column = compare(scenario, "sdk-tool").columns[0]
    assert [finding.text for finding in column.of_kind("depends-on-query")] == lost


def test_a_tool_becomes_a_sub_agent_with_its_input_as_the_query():
    scenario = editing.tool_to_agent(read_scenario(ALONE), "translate")
    step = scenario.turns[2].steps[0]
    assert (step.delegate, step.query, step.steps[0].say) == (
        "translate",
        "Done for ada_17",
        "Erledigt",
    )
    assert (scenario.tools, scenario.agents[0].tools) == ([], [])
    assert scenario.agent("translate").description == "Translates."
