import sys

import pytest
from deepagents import create_deep_agent
from langchain_core.tools import tool
from langsmith import tracing_context

from handoff_lens import Scenario, compare
from handoff_lens.analysis.spending import DEFINITIONS, spending_of
from handoff_lens.importers import load
from tests.importers import real_apps as apps
from tests.loopback import Loopback


def recorded_app(log, kind, api):
    """A desk that keeps a note in a file, and has a sub-agent book a courier."""
    server = Loopback(
        apps.calling("lookup_order", customer="Ada"),
        apps.calling("write_file", file_path="/note.txt", content="A blender for Ada."),
        apps.calling("task", description="Book a courier for Ada.", subagent_type="courier-desk"),
        apps.calling("read_file", file_path="/note.txt"),
        apps.calling("book_courier", customer="Ada"),
        "It is booked for Friday.",
        "Your blender comes on Friday.",
        real_ids=True,
    )
    with server, tracing_context(enabled=False):
        courier = {
            "name": "courier-desk",
            "description": "Books couriers.",
            "system_prompt": "Book the earliest slot.",
            "tools": [tool(apps.book_courier)],
            "mode": kind,
        }
        app = create_deep_agent(
            apps.chat_model(server, log, use_responses_api=api == "responses"),
            [tool(apps.lookup_order)],
            system_prompt="You run a shop's help desk. Look the order up, then delegate.",
            subagents=[courier],
            name="desk",
        )
        app.invoke({"messages": ["Where is my blender? I am Ada."]})
    return load(log)


@pytest.mark.filterwarnings("ignore:.*forked subagents")
@pytest.mark.parametrize("api", ["chat", "responses"])
@pytest.mark.parametrize(
    ("kind", "mode"), [("isolated", "graph-deep"), ("fork", "graph-deep-fork")]
)
def test_a_real_app_replays_within_two_percent_of_its_tokens(tmp_path, kind, mode, api):
    comparison = compare(recorded_app(tmp_path / "log.jsonl", kind, api), ["as-recorded", mode])
    real, replayed = comparison.columns
    assert [each.agent for each in comparison.timeline.delegations] == ["courier-desk"]
    assert replayed.run.error is None
    assert replayed.tokens == pytest.approx(real.tokens, rel=0.02)
    spent = spending_of(replayed, comparison.price, comparison.settings).billed
    assert max(spent, key=spent.get) == DEFINITIONS


def error_of(*steps, user="Hi", **options):
    turns = [{"user": user, "steps": list(steps)}]
    scenario = Scenario.model_validate({"agents": [{"name": "desk"}], "turns": turns})
    return compare(scenario, "graph-deep", **options).columns[0].run.error


def test_a_tool_of_ones_own_cannot_be_called_task():
    assert "desk calls a tool named 'task'" in error_of({"call": "task", "result": "Done"})


def test_a_history_that_deepagents_would_summarise_is_an_error():
    steps = [{"call": "look", "args": {"page": n}, "result": "word " * 15_000} for n in range(7)]
    assert "began to summarise desk's history" in error_of(*steps, model="gpt-4o")


def test_a_bulky_result_is_moved_to_a_file():
    turn = {"user": "Hi", "steps": [{"call": "look", "result": "a line\n" * 15_000}]}
    scenario = Scenario.model_validate({"agents": [{"name": "desk"}], "turns": [turn]})
    assert compare(scenario, "graph-deep").columns[0].tokens["t1.2"] < 5000


def test_only_its_own_modes_load_deepagents(monkeypatch):
    monkeypatch.setitem(sys.modules, "deepagents", None)  # Importing it now fails.
    for name in ("graph", "deep"):
        monkeypatch.delitem(sys.modules, f"handoff_lens.replay.{name}", raising=False)
        monkeypatch.delattr(f"handoff_lens.replay.{name}", raising=False)
    other, deep = compare("cracked-blender", "graph-tool,graph-deep").columns
    assert (other.run.error, "deepagents" in deep.run.error) == (None, True)
