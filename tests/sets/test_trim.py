"""What `fit --trim` leaves out, and what it keeps."""

import json

import pytest

from handoff_lens import compare
from handoff_lens.analysis.expectations import Expectations
from handoff_lens.importers import load, read_scenario
from handoff_lens.policy import Policy
from handoff_lens.sets.fit.drafting import draft
from handoff_lens.sets.fit.evidence import evidence_of
from handoff_lens.timeline import Timeline

PROSE = "Printed matter travels separately, unless both parties have otherwise agreed beforehand."


def scenario(result, *, instructions="", description="", answer="Done.", log="ok"):
    steps = [
        {"call": "lookup", "result": {"order": "OR-7731", **result}},
        {"call": "read_log", "result": log},
        {
            "delegate": "ship",
            "steps": [{"call": "send", "args": {"it": "OR-7731"}}, {"say": answer}],
        },
    ]
    return read_scenario(
        json.dumps(
            {
                "agents": [{"name": "desk"}, {"name": "ship", "instructions": instructions}],
                "tools": [{"name": "send", "description": description}],
                "turns": [{"user": "Send it again.", "steps": steps}],
            }
        )
    )


def trimmed(conversation, given=None, *, trim=True):
    return draft(evidence_of(Expectations(Timeline(conversation), given)), given, trim=trim)


def tools(conversation, given=None):
    return trimmed(conversation, given).policy.to_dict()["agents"]["ship"]["tools"]


@pytest.mark.parametrize(
    "values",
    [
        [True, False] * 10,
        list(range(20)),
        [f"${n}.50" for n in range(20)],
        [f"{n} kg" for n in range(20)],
        [f"2026-03-{n}T10:00:00Z" for n in range(10, 30)],
        [f"March {n}, 2026" for n in range(1, 21)],
        [f"Mon, {n} Mar 2026" for n in range(1, 21)],
        ["on hold", "lost"] * 10,
    ],
)
def test_flags_numbers_dates_and_statuses_stay_even_in_a_long_list(values):
    rows = [{"value": value, "scan": f"depot scan S{n}"} for n, value in enumerate(values)]
    assert tools(scenario({"history": rows}))["lookup"] == {"without": ["history.scan"]}


@pytest.mark.parametrize(
    "reason",
    [
        {"instructions": "Obey each fare rule."},
        {"description": "Check fare_rules first."},
        {"answer": "We agreed that printed matter travels later."},
    ],
)
def test_a_long_text_stays_if_it_is_mentioned_or_retold(reason):
    assert tools(scenario({"fareRules": PROSE}))["lookup"] == {"without": ["fareRules"]}
    assert tools(scenario({"fareRules": PROSE}, **reason))["lookup"] == "compact"


def test_the_largest_saving_comes_first_and_each_rule_does_what_its_reason_says():
    result = {"Address Line 1": "18 Alder Row", "terms": PROSE, "Note 2": PROSE * 2, "tier": "gold"}
    conversation = scenario(result, log=PROSE * 20)
    fit = trimmed(conversation)
    assert list(fit.tool_reasons)[:1] == [("ship", "read_log")]
    assert list(tools(conversation).items()) == [
        ("read_log", "drop"),
        ("lookup", {"without": ["Note 2", "terms"]}),
    ]
    assert "2 of its 5 fields" in fit.tool_reasons["ship", "lookup"]
    column = compare(conversation, "sdk-handoff+policy", policy=fit.policy).columns[0]
    assert column.left_out.words == "2 fields and the results of read_log"


def test_a_short_result_and_an_agents_own_tool_are_never_dropped():
    assert "read_log" not in tools(scenario({}, log="refund denied"))
    assert "read_log" not in trimmed(scenario({}, log=PROSE * 20)).policy.rules_for("desk").tools


def test_a_path_with_a_star_never_takes_a_kept_field_along():
    result = {"A-1001": {"note": PROSE}, "fare": "basic", "ref_77x9": PROSE}
    rule = tools(scenario(result))["lookup"]
    assert rule == {"without": ["*.note"]}


def test_a_safe_fit_can_be_trimmed_later_and_keep_stops_that():
    conversation = scenario({"terms": PROSE})
    safe = trimmed(conversation, trim=False).policy
    assert safe.rules_for("ship").tools == {"lookup": "compact"}
    assert tools(conversation, safe) == {"lookup": {"without": ["terms"]}}
    kept = Policy.parse({"agents": {"ship": {"tools": {"lookup": "keep"}}}})
    assert tools(conversation, kept) == {"lookup": "keep"}


def test_a_log_goes_although_it_holds_a_value_that_the_words_pass_on():
    rules = trimmed(load("bulky-build-log").scenario).policy.rules_for("certificates")
    assert rules.tools["get_build_log"] == "drop"
