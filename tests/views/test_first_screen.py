import pytest

from handoff_lens import compare
from handoff_lens.analysis.expectations import Expectations
from handoff_lens.analysis.names import need_name, secret_name
from handoff_lens.importers import load, read_scenario
from handoff_lens.timeline import Timeline
from handoff_lens.views.board import board
from handoff_lens.views.labels import heading, path, story

KEY = "the-vault-opens-with-a-very-long-passphrase"
UNDESCRIBED = f"""
agents: [{{name: desk}}, {{name: courier, must_not_see: [{KEY}]}}]
turns:
  - user: Send it on. {KEY}
    steps:
      - delegate: courier
        steps: [{{say: Sent.}}]
  - user: Thanks.
    to: courier
    steps: [{{say: Welcome.}}]
"""


def expectations_of(scenario):
    return Expectations(Timeline(scenario))


@pytest.fixture(scope="module")
def blender():
    return compare("cracked-blender")


def test_the_opening_example_tells_its_story_and_names_a_mode_that_works(blender):
    moment = blender.timeline.moments["d2.1"]
    assert story(blender.expectations, moment) == (
        "A customer has moved, and wants a cracked blender replaced. "
        "Here shipping needs the address and “Friday”, and must not see the card number."
    )
    full, *_, best = blender.columns
    billed = [each.cost(blender.price, caching=True) for each in (best, full)]
    assert blender.verdict.sentence == (
        "Handoff without tools keeps the address and hides the card number from shipping. "
        f"It costs {1 - billed[0] / billed[1]:.0%} less than Full handoff."
    )
    drawn = board(blender, moment.key)
    assert drawn.count("sees the card number") == 2
    assert drawn.count("lacks the address") == 1


def test_each_kind_of_request_has_its_own_question(blender):
    asked = {key: heading(moment) for key, moment in blender.timeline.moments.items()}
    assert asked["t1.1"] == "When the user first writes, what does triage see?"
    assert asked["t1.2"] == "What does triage see after lookup_order?"
    assert asked["t1.3"] == "When the work returns from billing to triage, what comes back?"
    assert asked["t2.1"] == "When the user writes again in turn 2, what does triage see?"
    assert asked["d2.1"] == "When triage hands over to shipping, what goes along?"


def test_the_path_has_a_step_for_each_change_of_agent(blender):
    assert path(blender.timeline) == {
        "t1.1": "triage",
        "d1.1": "billing",
        "t1.3": "triage",
        "d2.1": "shipping",
        "t2.2": "triage",
    }


def test_the_path_skips_an_agent_that_only_passes_a_turn_on():
    assert path(Timeline(read_scenario(UNDESCRIBED))) == {
        "t1.1": "desk",
        "d1.1": "courier",
        "t1.2": "desk",
        "t2d1.1": "courier",
    }


def test_without_a_description_the_story_quotes_the_user_unless_that_holds_a_secret():
    known = expectations_of(read_scenario(UNDESCRIBED))
    assert story(known, known.timeline.moments["d1.1"]) == (
        "The user talks with desk and courier for 2 turns. Here courier must not see “the-vaul…”."
    )
    known = expectations_of(read_scenario(UNDESCRIBED.replace(f"on. {KEY}", "on.")))
    assert story(known, known.timeline.moments["d1.1"]) == "The user opens with “Send it on.”"


def test_a_value_is_named_only_by_a_telling_field_that_is_all_of_it():
    known = expectations_of(load("cracked-blender").scenario)
    assert need_name(known, "7731") == "the order id"
    assert need_name(known, "Alder Row") == "“Alder Row”"
    assert need_name(known, "cus_50418") == "“cus_50418”"
    assert secret_name(known, "A7K2Q9") == "the authorization"
    assert secret_name(known, "nora.pellam@example.com") == "the e-mail address"
