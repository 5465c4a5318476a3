import json

import pytest

from handoff_lens import InputError, Scenario, compare
from handoff_lens.analysis.best_mix import best_mix
from handoff_lens.cli import main
from handoff_lens.modes import modes_of, pick_modes
from handoff_lens.policy import Policy
from tests.modes.snippet_runner import INSTRUCTIONS, requests_of, run_snippet

CARD = "4111 1111 1111 1111"
ODD = 'Q&A / "desk", =1+2\\ <b>'


def desk(other="translator", described=()):
    """Shipping needs a tool's result. The other agent may not see it, and needs only its query."""
    about = {"shipping": "Books deliveries.", other: f"Asks {other}."}
    about = {name: text if name in described else "" for name, text in about.items()}
    book = {"call": "book_courier", "args": {"id": "7731"}, "result": "slot 1"}
    translate = {"query": "Translate: fragile", "needs": ["fragile"], "steps": [{"say": "Fragil."}]}
    steps = [
        {
            "call": "lookup_order",
            "args": {"id": "7731"},
            "result": f"SKU-88 {CARD} {'mixer ' * 600}",
        },
        {"delegate": other, **translate},
        {
            "delegate": "shipping",
            "query": "Ship.",
            "needs": ["SKU-88"],
            "steps": [book, {"say": "Ok."}],
        },
        {"say": "It is on its way."},
    ]
    agents = [
        {"name": "triage", "instructions": INSTRUCTIONS},
        {"name": "shipping", "instructions": "Ship it.", "description": about["shipping"]},
        {
            "name": other,
            "instructions": f"You are {other}.",
            "description": about[other],
            "must_not_see": [CARD],
        },
    ]
    return {"agents": agents, "turns": [{"user": "Order 7731 broke.", "steps": steps}]}


def column_of(mode, data=None, **options):
    return compare(Scenario.model_validate(data or desk()), [mode], **options).columns[0]


def contents(request):
    tools = sorted(json.dumps(tool, sort_keys=True) for tool in request.body.get("tools", []))
    return [message.raw for message in request.messages], tools


@pytest.mark.parametrize(
    ("base", "agent", "own"),
    [
        ("sdk-handoff", "translator", "sdk-tool"),
        ("sdk-tool-history", ODD, "sdk-handoff-query"),
        ("sdk-handoff-window:900", "7", "sdk-handoff-window:40"),
        ("sdk-handoff-nested", "Class A", "sdk-handoff-summary"),
        ("graph-supervisor", ODD, "graph-supervisor-query"),
        ("graph-supervisor-cleared", "translator", "graph-supervisor-window"),
        ("graph-supervisor-quiet", "translator", "graph-tool"),
        ("graph-tool-history", "translator", "graph-supervisor-summary"),
        ("graph-swarm", "translator", "graph-tool"),
        ("graph-tool", "translator", "graph-swarm"),
        ("graph-deep-fork", "note-taker", "graph-deep"),
        ("graph-tool", "translator", "graph-deep"),
    ],
)
def test_the_code_of_a_mix_sends_what_its_column_shows(base, agent, own):
    written = agent.replace("/", "%2F").replace(",", "%2C")
    [mode] = pick_modes(f"{base}/{written}={own}")
    assert pick_modes(mode.id) == [mode]
    tools = [name for name in ("shipping", agent) if mode.wiring_for(name).shape == "tool"]
    data = desk(agent, tools)
    run = column_of(mode, data).run
    sent = run_snippet(mode.snippet, mode, json.dumps(data))
    shown = requests_of([*run.exchanges, *run.asides])
    assert (run.error, list(sent)) == (None, list(shown))
    for moment, request in shown.items():
        assert contents(sent[moment]) == contents(request), moment


def test_each_agent_gets_what_its_own_mode_passes():
    states = [column_of(mode).state for mode in ("sdk-handoff", "sdk-tool")]
    mix = column_of("sdk-handoff/translator=sdk-tool", api="responses")
    assert (states, mix.state) == (["failed", "failed"], "passed")
    assert [each.role for each in mix.run.by_moment["d1.1"].request.messages] == ["system", "user"]


def test_a_policy_covers_the_whole_mix():
    policy = Policy.parse({"version": 1, "agents": {"shipping": {"must_not_see": [CARD]}}})
    mix = "graph-supervisor/translator=graph-tool"
    assert [column_of(m, policy=policy).leaks for m in (mix, f"{mix}+policy")] == [
        "failed",
        "passed",
    ]


CHAIN = {
    "agents": [{"name": name} for name in ("desk", "a", "b")],
    "turns": [
        {
            "user": "Hi",
            "steps": [
                {"delegate": "a", "steps": [{"delegate": "b", "steps": [{"say": "deep"}]}]},
                {"say": "Done"},
            ],
        },
        {"user": "More", "to": "b", "steps": [{"say": "again"}]},
    ],
}


@pytest.mark.parametrize(
    ("mode", "askers"),
    [
        ("sdk-handoff/a=sdk-tool", "desk a b desk desk a b desk"),
        ("sdk-handoff/b=sdk-tool", "desk a b a desk a b a"),
        ("graph-swarm/b=graph-tool", "desk a b a desk a b a"),
        ("graph-supervisor/a=graph-tool", "desk a b a desk desk a b a desk"),
        ("graph-deep-fork/b=graph-deep", "desk a b a desk desk a b a desk"),
    ],
)
def test_control_comes_back_from_a_tool_and_stays_after_a_handoff(mode, askers):
    run = column_of(mode, CHAIN).run
    assert (run.error, " ".join(each.agent for each in run.exchanges)) == (None, askers)


@pytest.mark.parametrize(
    ("mode", "reason"),
    [
        ("sdk-handoff/a=graph-tool", "both Agents SDK and LangGraph"),
        ("graph-supervisor/a=graph-swarm", "different graphs"),
        ("graph-tool/a=graph-deep/b=graph-supervisor", "different graphs"),
        ("graph-supervisor/a=graph-supervisor-full", "output_mode"),
        ("graph-supervisor-quiet/a=graph-supervisor", "add_handoff_messages"),
        ("graph-swarm/a=graph-tool", "a is a tool, outside the swarm"),
        ("sdk-handoff/a=sdk-handoff-trimmed", "whole run"),
        ("as-recorded/a=sdk-tool", "as-recorded has no wiring"),
        ("sdk-handoff/c=sdk-tool", "unknown sub-agent 'c'"),
        ("sdk-handoff/desk=sdk-tool", "unknown sub-agent 'desk'"),
        ("sdk-handoff/a=sdk-tol", "Did you mean 'sdk-tool'"),
        ("sdk-handoff/a=all", "unknown mode 'all'"),
        ("sdk-handoff/a=sdk-tool/a=sdk-handoff", "gives a two modes"),
        ("sdk-handoff+policy/a=sdk-tool", "comes once, and last"),
        ("sdk-handoff/a", "BASE/AGENT=MODE"),
    ],
)
def test_a_mix_that_cannot_run_is_refused_with_the_reason(mode, reason):
    with pytest.raises(InputError, match=reason):
        column_of(mode, CHAIN)


def test_an_audit_refuses_only_an_agent_that_no_conversation_has(tmp_path, capsys):
    for name, data in (("one.json", desk()), ("two.json", CHAIN)):
        (tmp_path / name).write_text(json.dumps(data))
    audit = ["audit", str(tmp_path), "--json", "--modes"]
    assert main([*audit, "sdk-handoff,sdk-handoff/translator=sdk-tool"]) == 0
    whole, mix = json.loads(capsys.readouterr().out)["modes"]
    assert mix["input_tokens"] < whole["input_tokens"]
    assert main([*audit, "sdk-handoff/nobody=sdk-tool"]) == 2
    assert "unknown sub-agent 'nobody'" in capsys.readouterr().err


def searched(data):
    plain = compare(Scenario.model_validate(data), modes_of("sdk"))
    return best_mix(plain.judge, plain.columns, lambda mode: column_of(mode, data))


def test_the_search_finds_a_mix_where_no_single_mode_works():
    found = searched(desk())
    assert (found.state, found.mode.wiring_for("translator").query_only) == ("passed", True)


def test_the_search_cuts_nothing_for_an_agent_whose_needs_nobody_stated():
    data = desk()
    del data["turns"][0]["steps"][1]["needs"], data["agents"][2]["must_not_see"]
    found = searched(data)
    assert found is None or not found.left_out.unstated
    assert found is None or not found.mode.wiring_for("translator").query_only
