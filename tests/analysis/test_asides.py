"""Guardrails and summarisers are callers like any other."""

import json

import pytest
from agents import (
    Agent,
    GuardrailFunctionOutput,
    OpenAIResponsesModel,
    Runner,
    input_guardrail,
)
from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langgraph.checkpoint.memory import InMemorySaver

from handoff_lens import compare
from handoff_lens.cli import main
from handoff_lens.importers import read
from handoff_lens.views.board import VIEWS, board
from handoff_lens.views.terminal import finding_line
from tests.analysis.logs import DIALECTS, blocking, checked, forbidding, logged
from tests.importers import real_apps as apps
from tests.importers.samples import call, lines, outline, result, says, user
from tests.loopback import Loopback
from tests.recipes import recorder_clients as support
from tests.scenarios import visible_text

log = support.log
CARD, CARDS = "4111 1111 1111 1111", [{"kind": "card"}]
ASKS = user(f"Refund the kettle to {CARD}.")


def guarded(dialect, **name):
    return [
        logged(dialect, "Is this about orders?", [ASKS], says("It is."), aside=True, **name),
        logged(dialect, "Help.", [user("Refund the kettle to [card].")], says("Ok."), agent="desk"),
    ]


async def test_a_real_guardrail_that_a_policy_names_leaks_and_can_be_looked_at(log):
    @input_guardrail(run_in_parallel=False)
    async def screen(context, agent, text):
        guard = Agent("screen", instructions="Is this about orders?", model=model)
        await Runner.run(guard, text, run_config=apps.UNTRACED)
        return GuardrailFunctionOutput(None, tripwire_triggered=False)

    with Loopback("It is.", "Refunded.") as server:
        model = OpenAIResponsesModel(apps.MODEL, apps.openai_client(server, log))
        desk = Agent("desk", instructions="Help.", model=model, input_guardrails=[screen])
        await Runner.run(desk, ASKS["content"], run_config=apps.UNTRACED)
    modes = "as-recorded,as-recorded+policy"
    comparison = compare(log, modes, policy=forbidding(screen=CARDS))
    recorded, predicted = comparison.columns
    assert blocking(recorded) == [("leak", "screen", CARD)]
    assert predicted.leaks == "passed"
    assert "protect nothing" not in "".join(comparison.verdict.cautions)
    [aside] = comparison.to_dict()["runs"][0]["asides"]
    assert (aside["beside"], aside["caller"], aside["body"]) == ("t1.1", "screen", server.bodies[0])
    [finding] = recorded.blocking
    assert finding_line("m", finding).endswith("[call 1 beside request t1.1, message 2]")
    for view in VIEWS:
        shown = board(comparison, finding.request, view)
        assert "Is this about orders?" in visible_text(shown)
        assert f'title="must not be seen">{CARD}' in shown


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_nameless_caller_gets_the_rules_of_every_agent(dialect):
    policy = forbidding(desk=CARDS)
    assert blocking(checked(guarded(dialect), policy=policy)) == [
        ("leak", "a nameless caller", CARD)
    ]
    assert checked(guarded(dialect), "as-recorded+policy", policy).leaks == "passed"


def test_a_named_guardrail_may_read_what_only_another_must_not_see():
    column = checked(guarded("chat", agent="screen"), policy=forbidding(desk=CARDS))
    assert [(each.kind, each.agent) for each in column.findings] == [("personal-data", "screen")]


def test_a_replay_says_that_rewiring_leaves_the_guardrails_leak():
    imported = read(lines(guarded("chat", agent="screen")))
    cautions = compare(imported, "sdk-tool", policy=forbidding(screen=CARDS)).verdict.cautions
    assert any(each.startswith("In the log, screen receives a card number") for each in cautions)


def get_guest() -> str:
    """Fetch the guest."""
    return json.dumps({"passport": "K7730912", "room": "RM-2210"})


@pytest.mark.parametrize("ending", ["That is all so far.", f"They pay with {CARD}"])
def test_a_stock_summariser_behind_the_apps_own_masking_is_one_conversation_and_a_leak(log, ending):
    policy = forbidding(desk=[*CARDS, {"field": "get_guest.passport"}])
    script = [apps.calling("get_guest"), "Found you.", "At noon."]
    # Without the field's name beside it, the agent's own middleware cannot know the value.
    summary = f"The guest of RM-2210 travels as K7730912 and has card {CARD}. {ending}"
    with Loopback(respond=lambda body: script.pop(0) if body.get("tools") else summary) as server:
        model = apps.chat_model(server, log)
        shorten = SummarizationMiddleware(model, trigger=("messages", 5), keep=("messages", 1))
        options = {"checkpointer": InMemorySaver(), "name": "desk", "system_prompt": "Help."}
        middleware = [shorten, policy.middleware("desk")]
        app = create_agent(model, [get_guest], middleware=middleware, **options)
        for text in ("Find my stay.", "When must I leave?"):
            app.invoke({"messages": [text]}, {"configurable": {"thread_id": "7"}})
    [imported] = apps.conversations(support.lines(log))
    assert outline(imported.scenario) == "get_guest say | say"
    recorded, predicted = compare(imported, "as-recorded,as-recorded+policy", policy=policy).columns
    assert blocking(recorded) == [
        ("leak", "desk", "K7730912"),
        ("leak", "desk's summariser", "K7730912"),
    ]
    assert (predicted.state, predicted.leaks) == ("passed", "passed")


def summarised(dialect, summary):
    first = [user("Hold berth BT-90417 for me."), says(None, call("hold", "c1"))]
    history = [*first, result("c1", '{"ticket": "TK-5521", "until": "2031-05-03"}'), says("Held.")]
    read_by = user("\n".join(each["content"] or "" for each in history))
    later = [user(f"Summary so far: {summary}"), user("Is it still held?")]
    labels = {"conversation": "c", "agent": "desk"}
    return [
        logged(dialect, "Help.", history[:1], history[1], **labels),
        logged(dialect, "Help.", history[:3], history[3], **labels),
        logged(dialect, "Summarise.", [read_by], says(summary), conversation="c", run="r2"),
        logged(dialect, "Help.", later, says("Yes."), **labels, run="r2"),
    ]


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize(
    ("kept", "found", "words"),
    [
        ("BT-90417 under TK-5521", [], ""),
        ("a berth under TK-5521", [("summary", "BT-90417")], "drops “BT-90417”"),
        ("BT-90417 under TK-5512", [("missing", "TK-5521")], "changes “TK-5521” to “TK-5512”"),
        ("BT-90417", [("summary", "TK-5521")], "drops “TK-5521”"),
    ],
)
def test_a_summary_must_keep_the_ids_that_its_summariser_read(dialect, kept, found, words):
    column = checked(summarised(dialect, f"The desk holds {kept} until early May."))
    assert [(each.kind, each.text) for each in column.findings] == found
    assert words in "".join(each.detail for each in column.findings)
    assert not found or column.state != "passed"


def test_a_summariser_whose_summary_nobody_reads_is_no_agent():
    records = summarised("chat", "The desk holds a berth until early May.")[:3]
    records[2]["run"] = "r"
    column = checked(records, policy=forbidding(desk=["TK-5521"]))
    assert [agent.name for agent in column.timeline.scenario.agents] == ["desk"]
    assert ("leak", "a nameless caller", "TK-5521") in blocking(column)


def test_strict_fails_where_a_summary_leaves_the_facts_open(tmp_path, capsys):
    file = tmp_path / "calls.jsonl"
    file.write_text(lines(summarised("chat", "The desk holds a berth until early May.")))
    check = ["check", str(file), "--mode", "as-recorded"]
    assert (main(check), main([*check, "--strict"])) == (0, 1)
    assert "drops “BT-90417” and “TK-5521”" in capsys.readouterr().out
