import pytest

from handoff_lens import compare
from handoff_lens.importers import read_scenario
from handoff_lens.locations import fixture_paths
from handoff_lens.text.words import dollars
from handoff_lens.views.labels import delegation_moment
from handoff_lens.views.tour import STEPS, Tour
from tests.app.reading import click, text_of, upload
from tests.scenarios import BLENDER, COFFEE, TANGLE

ALONE = "agents: [{name: solo}]\nturns: [{user: Hi, steps: [{say: Hello}]}]"


def slides(scenario, modes="sdk-handoff,sdk-tool", **options):
    comparison = compare(scenario, modes, **options)
    tour = Tour(comparison, delegation_moment(comparison.timeline, ""), 1000, 2, comparison)
    return {name: draw(tour) for name, (_, draw) in STEPS.items()}


def test_next_walks_the_steps_and_each_has_a_url(visit):
    app, told = visit("tour"), []
    for name in list(STEPS)[1:]:
        click(app, "Next")
        assert app.query_params["step"] == name
        told.append(text_of(app))
    assert "triage passes the job to shipping" in told[0]
    assert "3 of 4 modes go wrong" in told[2]
    assert "Use Handoff without tools" in told[4]
    click(app, "Back")
    assert app.query_params["step"] == "cost"


def test_the_monthly_cost_is_computed_from_the_comparison(visit):
    comparison = compare("second-visit", "sdk-handoff")
    app = visit(
        "tour",
        step="cost",
        conversation="second-visit",
        modes="sdk-handoff",
        runs="500",
        rank="picked",
    )
    assert (
        f"A month comes to {dollars(comparison.columns[0].billed(comparison.price) * 500)}"
        in text_of(app)
    )


@pytest.mark.parametrize("name", fixture_paths())
def test_every_fixture_has_a_short_story_with_its_needed_facts(name):
    drawn = slides(name)
    assert 1 <= drawn["conversation"].count('"hl-story"') <= 6
    assert "It needs to know" in drawn["delegation"]


@pytest.mark.parametrize("text", [COFFEE, TANGLE])
def test_with_nothing_checked_the_tour_recommends_nothing(text):
    drawn = slides(read_scenario(text))
    assert "Mark what is needed" in drawn["recommendation"]
    assert "✓" not in "".join(drawn.values())


def test_an_unknown_model_is_costed_in_tokens():
    drawn = slides("cracked-blender", model="my-own-llm")
    assert "no known price" in drawn["cost"]
    assert "$" not in drawn["cost"]
    assert drawn["cost"].count(" tokens to ") == 0


def test_without_a_delegation_the_tour_stops_at_the_second_step(visit):
    app = visit()
    upload(app, ALONE)
    app.query_params["step"] = "delegation"
    app.switch_page("pages/tour.py").run()
    assert "Step 2 of 2" in text_of(app)
    assert "solo never passes work on" in text_of(app)


def test_a_run_that_stopped_early_is_neither_priced_nor_the_baseline():
    drawn = slides("parallel-offsite", "sdk-handoff,sdk-tool")
    assert drawn["cost"].count("$") == 2
    assert "unfinished" in drawn["cost"]
    assert "against" not in drawn["recommendation"]


def test_guesses_are_told_as_guesses():
    text = BLENDER.replace('needs: ["7731", "18 Alder Row"]', "query_derived: true")
    text = text.replace(
        "- say: Booked", "- {call: book, args: {id: 7731}}\n          - say: Booked"
    )
    drawn = slides(read_scenario(text.replace("must_not_see", "#")))
    assert "The user&#x27;s words, as the query" in drawn["delegation"]
    assert "every inferred need" in drawn["problems"]
    assert "leaks nothing" not in drawn["problems"]


@pytest.mark.parametrize("step", ["delegation", "cost"])
def test_a_bare_number_is_named_on_every_slide_that_is_about_it(visit, step):
    app = visit("tour", conversation="three-hop-repair", modes="sdk-tool", rank="picked", step=step)
    assert "the key safe code" in text_of(app)
