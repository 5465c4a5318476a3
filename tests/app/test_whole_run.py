import csv
import io
import json

from benchmarks.conversation import conversation
from handoff_lens import compare
from handoff_lens.importers import read_scenario
from handoff_lens.modes import MODES, modes_of
from handoff_lens.text.words import dollars
from handoff_lens.views import run_charts, who_saw
from handoff_lens.views.ranking import ranking_csv
from tests.app.reading import click, text_of, titles_of, upload, widget
from tests.scenarios import BLENDER


def test_all_modes_are_ranked_with_the_best_first(visit):
    app = visit("whole_run")
    assert (titles_of(app)[0], len(titles_of(app))) == ("Handoff without tools", len(MODES))
    assert len(app.get("plotly_chart")) == 4


def test_a_long_conversation_ranks_only_the_picked_modes_until_asked(visit):
    app = visit("whole_run", rank="picked", modes="sdk-tool")
    del app.query_params["rank"]
    upload(app, json.dumps(conversation(200)))
    assert titles_of(app) == ["Agent as tool"]


def test_the_monthly_cost_follows_the_typed_volume(visit):
    app = visit("whole_run", rank="picked", modes="sdk-tool")
    widget(app, "number_input", "Runs in a month").set_value(3000).run()
    comparison = compare("cracked-blender", "sdk-tool")
    assert dollars(comparison.columns[0].cost(comparison.price) * 3000) in text_of(app)


def test_an_unknown_model_has_no_cost_until_its_price_is_typed(visit):
    app = visit("whole_run", rank="picked", model="my-own-llm")
    assert "$" not in text_of(app)
    widget(app, "number_input", "Input").set_value(1.0).run()
    widget(app, "number_input", "Output").set_value(2.0).run()
    assert "$1.00 in, $2.00 out" in text_of(app)


def test_the_page_names_the_mode_that_is_billed_least(visit):
    assert "Tool with history keeps" in text_of(
        visit("whole_run", conversation="three-hop-repair", framework="sdk")
    )


def test_the_csv_matches_the_comparison_and_holds_no_formula():
    comparison = compare(
        read_scenario(BLENDER.replace("shipping", "=cmd")), "sdk-tool,sdk-handoff-no-tools"
    )
    rows = list(csv.DictReader(io.StringIO(ranking_csv(comparison).decode("utf-8-sig"))))
    assert [(row["mode"], int(row["input_tokens"])) for row in rows] == [
        (each.mode.id, each.input_tokens) for each in reversed(comparison.columns)
    ]
    assert not [
        cell for row in rows for cell in row.values() if cell.startswith(("=", "+", "-", "@"))
    ]


def test_growth_ends_at_each_modes_total_in_its_own_colour():
    comparison = compare(read_scenario(BLENDER), "sdk-tool,graph-swarm")
    lines = run_charts.growth(comparison, []).data
    assert [(line.y[-1], line.line.color) for line in lines] == [
        (each.input_tokens, each.mode.color) for each in comparison.verdict.ranked
    ]


def test_who_saw_what_has_a_cell_for_each_text_and_mode():
    comparison = compare(read_scenario(BLENDER), "sdk-handoff,sdk-handoff-no-tools")
    figure = who_saw.who_saw_what(comparison, who_saw.stakes(comparison))
    cells = json.loads(figure.to_json())["data"][0]
    assert cells["text"] == [["✓ safe", "✕ saw"], ["✓ got", "✓ got"], ["✓ got", "✓ got"]]
    assert cells["customdata"][0] == ["triage", "triage, shipping"]


def test_rank_all_tries_the_policy_on_every_mode(visit):
    app = visit(framework="sdk")
    click(app, "Fit a policy")
    titles = titles_of(visit("whole_run", **app.query_params))
    plain = [title for title in titles if not title.endswith(" + policy")]
    assert len(plain) == len(modes_of("sdk"))
    assert {f"{title} + policy" for title in plain} <= set(titles)


def test_the_menu_builds_a_mix_and_a_link_to_a_wrong_one_says_why(visit):
    app = visit(conversation="cracked-blender", modes="sdk-handoff,sdk-handoff/nobody=sdk-tool")
    assert "unknown sub-agent 'nobody'" in app.warning[0].value
    next(box for box in app.selectbox if box.label == "shipping").set_value("sdk-tool").run()
    next(button for button in app.button if button.label == "Add this mix").click().run()
    assert app.query_params["modes"] == "sdk-handoff,sdk-handoff/shipping=sdk-tool"
