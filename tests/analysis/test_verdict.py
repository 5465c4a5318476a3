from dataclasses import replace

import pytest

from handoff_lens import compare
from handoff_lens.analysis.prices import Usage, price_of
from handoff_lens.importers import Imported, dump_scenario, load, read_scenario
from handoff_lens.views.terminal import summary
from tests.importers.samples import exchange, imported, says, user
from tests.scenarios import BLENDER


def as_if_recorded(name, mode):
    scenario = load(name).scenario
    run = compare(scenario, mode).columns[0].run
    return Imported(scenario, "call log", (), replace(run, mode="as-recorded"), "sdk")


def test_the_verdict_stays_within_a_framework_or_names_the_best_of_each():
    modes = "sdk-handoff,graph-swarm"
    free = compare("three-hop-repair", modes).to_dict()
    assert free["best_by_framework"] == {"sdk": "sdk-handoff", "graph": "graph-swarm"}
    assert "For Agents SDK, the best is Full handoff." in free["reason"]
    mine = compare("three-hop-repair", modes, framework="sdk")
    assert (mine.best, "Swarm" in mine.verdict.sentence) == ("sdk-handoff", False)


def test_a_log_is_kept_unless_a_change_saves_five_percent():
    log = as_if_recorded("three-hop-repair", "sdk-handoff")
    assert (
        compare(log, "as-recorded,graph-swarm").to_dict()["best_by_framework"]["graph"]
        == "as-recorded"
    )
    assert compare(log).verdict.sentence.startswith("Keep what you have")
    assert compare(as_if_recorded("bulky-build-log", "sdk-handoff")).best != "as-recorded"


def test_each_agent_is_replayed_and_priced_on_its_own_model():
    text = BLENDER.replace("  - name: shipping", "  - name: shipping\n    model: gpt-4.1-nano")
    result = compare(read_scenario("api: responses" + text), "sdk-handoff,graph-tool")
    for run in result.to_dict()["runs"]:
        sent = {each["agent"]: each["body"]["model"] for each in run["requests"]}
        assert sent == {"triage": "gpt-5.4", "shipping": "gpt-4.1-nano"}
        each = [
            price_of(r["body"]["model"]).cost(Usage(r["input_tokens"], r["output_tokens"]))
            for r in run["requests"]
        ]
        assert run["cost"] == pytest.approx(sum(each))
    assert result.settings.api == "responses"


@pytest.mark.parametrize("deployment", [None, "prod-chat"])
def test_a_log_is_priced_by_its_bill_and_by_the_model_that_answered(deployment):
    call = exchange("Help.", [user("Hello")], says("Hi"))
    call["request"]["model"] = deployment
    usage = {
        "prompt_tokens": 2000,
        "completion_tokens": 700,
        "prompt_tokens_details": {"cached_tokens": 1024},
    }
    call["response"] |= {"model": "gpt-4.1-2025-04-14", "usage": usage}
    log = imported([call])
    (run,) = compare(log, "as-recorded").to_dict()["runs"]
    assert run["cost"] == pytest.approx(price_of("gpt-4.1").cost(Usage(2000, 700)))
    assert run["cost_with_caching"] == pytest.approx(
        price_of("gpt-4.1").cost(Usage(2000, 700, 1024))
    )
    exported = read_scenario(dump_scenario(log.scenario))
    assert compare(exported, "sdk-tool").settings.model == "gpt-4.1"


def test_another_makers_cost_is_marked_as_rough():
    assert "(rough)" in summary(
        compare(read_scenario(BLENDER), "sdk-tool", model="gemini/gemini-2.5-flash")
    )
    assert "(rough)" not in summary(compare(read_scenario(BLENDER), "sdk-tool"))
