import pytest
from hypothesis import given, settings

from handoff_lens.importers import dump_scenario, read_scenario
from handoff_lens.scenario import Scenario
from tests.importers.strategies import scenarios


def with_step(step):
    return Scenario(agents=[{"name": "a"}], turns=[{"user": "Hi", "steps": [step]}])


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(scenarios())
def test_any_scenario_loads_back_equal(scenario):
    assert read_scenario(dump_scenario(scenario).encode()) == scenario


@pytest.mark.parametrize("result", [None, 5, "5", 1.0, 1e100, "1e3", True, "true", "", "null", []])
def test_a_result_keeps_its_type(result):
    scenario = read_scenario(dump_scenario(with_step({"call": "t", "result": result})))
    assert repr(scenario.turns[0].steps[0].result) == repr(result)


def test_the_yaml_starts_with_the_version_and_has_blocks_but_no_defaults():
    assert dump_scenario(with_step({"say": "One  \nTwo 😀"})) == (
        "version: 1\nagents:\n  - name: a\nturns:\n  - user: Hi\n    steps:\n"
        "      - say: |-\n          One  \n          Two 😀\n"
    )
