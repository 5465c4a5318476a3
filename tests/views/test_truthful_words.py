import pytest

from handoff_lens.modes import MODES, RECORDED
from handoff_lens.policy import Policy
from handoff_lens.sets.advice import advise
from handoff_lens.sets.audit import run_audit, start
from handoff_lens.sets.examine import Plan
from handoff_lens.sets.files import conversations_in
from handoff_lens.sets.split import Split
from handoff_lens.sets.totals import totals_of
from handoff_lens.sets.workers import Workers
from handoff_lens.text.words import dollars
from handoff_lens.views.audit import audit_report
from handoff_lens.views.charts import money_axis
from handoff_lens.views.use_it import use_it


@pytest.mark.parametrize(
    ("amount", "written"),
    [
        (0, "$0.00"),
        (0.000042, "0.0042¢"),
        (0.0278, "2.78¢"),
        (0.05, "5¢"),
        (0.09999, "$0.10"),
        (0.976, "$0.98"),
        (99.999, "$100"),
        (2780.4, "$2,780"),
    ],
)
def test_money_reads_as_people_write_it(amount, written):
    assert dollars(amount) == written


@pytest.mark.parametrize(
    ("low", "high", "labels"),
    [
        (0, 2870, ["$0", "$500", "$1,000", "$1,500", "$2,000", "$2,500", "$3,000"]),
        (0.965, 0.985, ["$0.96", "$0.97", "$0.98", "$0.99"]),
        (0, 0.04, ["$0", "1¢", "2¢", "3¢", "4¢"]),
        (0, 0, ["$0"]),
    ],
)
def test_a_money_axis_has_round_ticks_that_all_differ(low, high, labels):
    assert money_axis(low, high)["ticktext"] == labels


def test_an_audit_report_names_its_set_split_and_policy_but_no_forbidden_text():
    listed = list(conversations_in(["cracked-blender"]))
    policy = Policy.parse({"agents": {"orders": {"must_not_see": ["Pellam", {"kind": "card"}]}}})
    plan = Plan((MODES["sdk-handoff"],), policy, (Split.parse("orders=lookup_order"),))
    totals = totals_of(run_audit(start(listed, plan, [0]), listed, [0], Workers()))
    advice = advise(totals, 1, 1000)
    page = audit_report(totals, advice, 1000)
    assert (
        "Set: cracked-blender. Split: orders takes lookup_order. Policy: rules for orders" in page
    )
    assert "Changes in cost are against Full handoff." in page
    assert "{kind: card}" in page
    assert "Pellam" not in page
    assert "- Pellam" in audit_report(totals, advice, 1000, with_text=True)


def test_use_it_names_the_wiring_and_gives_both_frameworks_when_none_is_picked():
    mode = MODES["graph-supervisor-quiet"]
    told = use_it(mode.with_policy(Policy()), None)
    assert "this wiring: Quiet supervisor (LangGraph" in told.wiring.words
    assert told.wiring.code == mode.snippet
    graph, sdk = told.adding
    assert graph.words == "LangGraph:"
    assert "\nmodel = policy.protect(ChatOpenAI(" in graph.code
    assert "not measured" in sdk.words
    assert "set_default_openai_client(policy.protect(AsyncOpenAI()))" in sdk.code


def test_use_it_gives_only_the_framework_of_a_log():
    told = use_it(RECORDED, "graph")
    assert "your log" in told.wiring.words
    (graph,) = told.adding
    assert "policy.protect(ChatOpenAI(" in graph.code
