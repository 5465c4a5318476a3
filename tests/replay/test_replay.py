import asyncio
import json
import re
import threading

import pytest

from handoff_lens import compare
from handoff_lens.importers import read_scenario
from handoff_lens.locations import fixture_paths
from handoff_lens.modes import MODES
from handoff_lens.replay import graph, replay, sdk
from handoff_lens.replay.script import Script
from handoff_lens.run import Settings
from handoff_lens.timeline import Timeline
from tests.scenarios import BLENDER, COFFEE, PARALLEL, TANGLE, column, sent, unmatched

SYSTEM = ("system", "Arrange deliveries.")
USER = ("user", "Order 7731 arrived cracked. Send a new one to 18 Alder Row.")
QUERY = ("user", "Ship a replacement for order 7731.")
LOOKUP = [
    ("assistant", "lookup_order"),
    ("tool", '{"item": "blender", "card": "4111 1111 1111 1111"}'),
]
TRANSFER = ("assistant", "transfer_to_shipping")
GRAPH_TRANSFER = [TRANSFER, ("tool", "Successfully transferred to shipping")]
RUN_IN_PARALLEL = [m.id for m in MODES.values() if m.wiring.shape == "tool"] + [
    "graph-supervisor-query"
]
both_apis = pytest.mark.parametrize("api", ["chat", "responses"])


@both_apis
@pytest.mark.parametrize(
    ("mode", "history"),
    [
        ("sdk-handoff", [USER, *LOOKUP, TRANSFER, ("tool", '{"assistant": "shipping"}')]),
        ("sdk-handoff-no-tools", [USER]),
        ("sdk-handoff-query", [QUERY]),
        ("sdk-tool", [QUERY]),
        ("graph-supervisor", [USER, *LOOKUP, *GRAPH_TRANSFER]),
        ("graph-supervisor-full", [USER, *LOOKUP, *GRAPH_TRANSFER]),
        ("graph-supervisor-quiet", [USER, *LOOKUP]),
        ("graph-supervisor-query", [QUERY]),
        ("graph-swarm", [USER, *LOOKUP, *GRAPH_TRANSFER]),
        ("graph-tool", [QUERY]),
        ("graph-tool-history", [USER, *LOOKUP, QUERY]),
    ],
)
def test_the_sub_agent_receives_what_the_mode_promises(mode, history, api):
    assert sent(BLENDER, mode, "d1.1", api) == [SYSTEM, *history]


@both_apis
@pytest.mark.parametrize(
    ("mode", "after"), [("sdk-handoff-nested", []), ("sdk-tool-history", [QUERY])]
)
def test_a_transcript_is_one_assistant_message(mode, after, api):
    system, (role, transcript), *rest = sent(BLENDER, mode, "d1.1", api)
    assert (system, role, rest) == (SYSTEM, "assistant", after)
    assert f"<CONVERSATION HISTORY>\n1. user: {USER[1]}\n" in transcript
    assert "4111 1111 1111 1111" in transcript


@pytest.mark.parametrize(
    ("mode", "passed"), [("graph-supervisor", False), ("graph-supervisor-full", True)]
)
def test_only_full_history_brings_a_workers_tool_traffic_back(mode, passed):
    assert (("tool", "ok") in sent(COFFEE, mode, "t1.2")) is passed


@pytest.mark.parametrize("mode", ["sdk-handoff", "graph-swarm"])
def test_a_handoff_hands_back_in_the_same_reply_as_the_answer(mode):
    reply = column(BLENDER, mode).run.by_moment["d1.1"].reply
    assert [part.name or part.text for part in reply.parts] == [
        "Booked for Friday.",
        "transfer_to_triage",
    ]


@pytest.mark.parametrize("mode", MODES)
def test_call_counts_match_the_table_in_langchains_multi_agent_guide(mode):
    moments = [exchange.moment for exchange in column(COFFEE, mode).run.exchanges]
    first_turn = [moment for moment in moments if not moment.startswith("t2")]
    assert (len(first_turn), len(moments)) == (
        (3, 5) if MODES[mode].wiring.shape == "handoff" else (4, 8)
    )


@both_apis
@pytest.mark.parametrize("mode", MODES)
def test_cycles_odd_names_and_empty_turns_replay_to_the_same_bytes_twice(mode, api):
    first = column(TANGLE, mode, api).run
    second = compare(read_scenario(TANGLE), mode, api=api).columns[0].run
    assert first is not second and first.exchanges
    assert first.error is None
    assert [json.dumps(e.request.body) for e in first.exchanges] == [
        json.dumps(e.request.body) for e in second.exchanges
    ]
    names = [tool["name"] for e in first.exchanges for tool in e.request.tools]
    assert all(re.fullmatch(r"[a-z0-9_]{1,64}", name) for name in names)


@pytest.mark.parametrize("mode", RUN_IN_PARALLEL)
def test_parallel_visits_to_one_agent_each_get_their_own_replies(mode):
    assert column(PARALLEL, mode).run.error is None
    for moment, query, result in [("d1.2", "first", "one"), ("d3.2", "third", "three")]:
        (role, asked), *work = sent(PARALLEL, mode, moment)[-3:]
        # deepagents puts a note in front of a fork's query.
        assert (role, asked.rpartition("]\n\n")[2]) == ("user", query)
        assert work == [("assistant", "look"), ("tool", result)]


@pytest.mark.parametrize("mode", sorted(set(MODES) - set(RUN_IN_PARALLEL)))
def test_a_dropped_delegation_is_the_modes_result(mode):
    run = column(PARALLEL, mode).run
    assert "Delegation 2 to b never ran" in run.error
    assert [exchange.moment for exchange in run.exchanges] == ["t1.1", "d1.1", "d1.2", "t1.2"]


@pytest.mark.parametrize("mode", ["graph-supervisor", "graph-swarm"])
def test_langgraph_by_itself_also_keeps_one_handoff_of_a_reply(mode, monkeypatch):
    monkeypatch.setattr(graph, "_stock", lambda wire, create: create)
    # Which one it keeps is chance, and the script may have no reply for that one.
    asked, answer = [], Script.answer
    monkeypatch.setattr(Script, "answer", lambda *a: asked.append(a[1]) or answer(*a))
    compare(read_scenario(PARALLEL), mode)
    assert len(set(asked) - {asked[0]}) == 1


def test_a_framework_error_keeps_the_requests_so_far_and_the_other_columns(monkeypatch):
    def broken(data):
        raise ValueError("no good")

    monkeypatch.setattr(sdk, "remove_all_tools", broken)
    failed, fine = compare(read_scenario(BLENDER), "sdk-handoff-no-tools,sdk-tool").columns
    assert failed.run.error == "Agents SDK raised ValueError: no good."
    assert (len(failed.run.exchanges), len(fine.run.exchanges), fine.run.error) == (2, 4, None)


@pytest.mark.parametrize("mode", ["sdk-tool", "graph-supervisor"])
def test_a_replay_stops_when_its_watcher_raises(mode, monkeypatch):
    asked, gave_up, answer = [], threading.Event(), Script.answer

    def slow_answer(*arguments):
        asked.append(threading.current_thread())
        gave_up.wait()
        return answer(*arguments)

    def watch(played):
        if asked:
            raise InterruptedError

    monkeypatch.setattr(Script, "answer", slow_answer)
    with pytest.raises(InterruptedError):
        replay(Timeline(read_scenario(BLENDER)), MODES[mode], Settings(), watch)
    gave_up.set()
    asked[0].join()
    assert len(asked) == 1


def test_compare_works_inside_a_running_event_loop():
    async def notebook():
        return compare(read_scenario(BLENDER), "sdk-tool,graph-tool")

    assert [each.run.error for each in asyncio.run(notebook()).columns] == [None, None]


TAUGHT = {
    "bulky-build-log": "graph-tool",
    "cracked-blender": "sdk-handoff-no-tools",
    "label-translation": "sdk-handoff-query",
    "long-house-move": "graph-supervisor-quiet",
    "meter-photo": "sdk-handoff-no-tools",
    "parallel-offsite": "graph-tool-history",
    "private-hr-record": "graph-tool",
    "second-visit": "graph-supervisor-full",
    "sesame-allergy": "graph-supervisor-quiet",
    "summarised-car-hire": "sdk-handoff-no-tools",
    "three-hop-repair": "sdk-tool-history",
    "warm-freezer": "sdk-handoff-summary",
}


@both_apis
@pytest.mark.parametrize("name", fixture_paths())
def test_every_fixture_runs_under_every_mode_and_the_one_that_it_teaches_wins(name, api):
    # One test, because these replays are the slowest of the suite.
    comparison = compare(name, "all", api=api)
    assert api != "chat" or comparison.best == TAUGHT[name]
    for each in comparison.columns:
        drops = name == "parallel-offsite" and each.mode.id not in RUN_IN_PARALLEL
        assert ("never ran" in each.run.error) if drops else (each.run.error is None)
        for moment, total in each.tokens.items():
            pieces = each.pieces(moment)
            assert sum(piece.tokens for piece in pieces) == total
            assert not unmatched(each, moment, pieces)


@pytest.mark.parametrize("mode", RUN_IN_PARALLEL)
def test_parallel_branches_that_ask_one_helper_the_same_thing_get_their_own_answers(mode):
    branch = "{delegate: %s, query: go, steps: [{delegate: help, query: same, steps: [{say: %s}]}]}"
    both = ", ".join([branch % ("a", "one"), branch % ("b", "two")])
    text = (
        "agents: [{name: boss}, {name: a}, {name: b}, {name: help}]\n"
        f"turns: [{{user: Hi, steps: [{{together: [{both}]}}]}}]"
    )
    for moment, answer in [("d1.2", "one"), ("d3.2", "two")]:
        assert {"one", "two"} & {words for _, words in sent(text, mode, moment)} == {answer}
