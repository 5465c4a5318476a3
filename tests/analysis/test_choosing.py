from dataclasses import replace

import pytest

from handoff_lens import compare
from handoff_lens.analysis.best import Candidate, Trials, choose
from handoff_lens.analysis.left_out import LeftOut
from handoff_lens.comparison import default_modes, ranked_modes, verdict_framework
from handoff_lens.importers import load
from handoff_lens.locations import app_folder
from handoff_lens.modes import MODES, RECORDED, modes_of
from handoff_lens.policy import Policy
from handoff_lens.run import Run

EXAMPLES = sorted(path.stem for path in (app_folder() / "fixtures").glob("*.yaml"))
POLICY = Policy.parse({"agents": {"shipping": {"must_not_see": [{"kind": "card"}]}}})
WHOLE, LOSSY = LeftOut(), LeftOut((("field", "fare.refundable"),), ("refunds",))
HANDOFF, TOOL = MODES["sdk-handoff"], MODES["sdk-tool"]


@pytest.mark.parametrize("framework", [None, "sdk", "graph"])
@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_opens_on_a_mode_that_works_if_any_does(name, framework):
    defaults = default_modes(load(name), framework)
    if not any(compare(name, mode).best for mode in reversed(defaults)):
        assert (name, framework) == ("cracked-blender", "graph")
        # Clearing happens to remove the card just before shipping's turn. No other mode works.
        assert compare(name, modes_of(framework)).best == "graph-supervisor-cleared"


def test_the_baseline_comes_first_and_is_where_a_policy_is_tried():
    written = load("cracked-blender")
    log = replace(written, recorded=Run("as-recorded", (), False))
    assert default_modes(log, "sdk") == ["as-recorded", *default_modes(written, "sdk")]
    assert default_modes(log, "sdk", with_policy=True) == [
        "as-recorded",
        "sdk-tool",
        "sdk-handoff-no-tools",
        "as-recorded+policy",
    ]


def test_ranking_all_tries_the_policy_on_every_mode_of_the_framework():
    picked = [HANDOFF, MODES["graph-swarm"], HANDOFF.with_policy(POLICY)]
    ids = [mode.id for mode in ranked_modes([RECORDED, *MODES.values()], picked, "sdk", POLICY)]
    plain = ["as-recorded", *(mode.id for mode in modes_of("sdk")), "graph-swarm"]
    assert sorted(ids) == sorted([*plain, *(f"{each}+policy" for each in plain)])
    assert ids[0] == "sdk-handoff"


def test_a_logs_framework_counts_only_if_one_of_its_modes_is_compared():
    assert verdict_framework([HANDOFF], None, "sdk") == "sdk"
    assert verdict_framework([HANDOFF], None, "graph") is None
    assert verdict_framework([HANDOFF], "graph", "sdk") == "graph"


@pytest.mark.parametrize(
    ("today", "other", "checked", "best"),
    [(100, 94, True, "other"), (100, 96, True, "own"), (100, 9, False, "own"), (0, 0, True, "own")],
)
def test_rewiring_must_be_checked_and_save_five_percent(today, other, checked, best):
    candidates = {
        "other": Candidate(TOOL, other, checked, WHOLE),
        "own": Candidate(RECORDED, today, True, WHOLE),
    }
    assert choose(candidates).best == best


def test_a_policy_that_saves_nothing_loses_the_tie():
    candidates = {m.id: Candidate(m, 1, True, WHOLE) for m in (TOOL.with_policy(POLICY), TOOL)}
    assert choose(candidates).best == "sdk-tool"


@pytest.mark.parametrize(
    ("trials", "best", "to_try"),
    [
        (Trials(), "sdk-handoff", ("sdk-tool",)),
        (Trials(passed=frozenset({"sdk-tool"})), "sdk-tool", ()),
        (Trials(failed=frozenset({"sdk-tool"})), "sdk-handoff", ()),
        (Trials(failed=frozenset({"sdk-handoff"})), None, ("sdk-tool", "graph-tool")),
    ],
)
def test_a_mode_that_leaves_something_out_takes_a_trial(trials, best, to_try):
    modes = (HANDOFF, 2, WHOLE), (TOOL, 1, LOSSY), (MODES["graph-tool"], 3, LOSSY)
    choice = choose({m.id: Candidate(m, cost, True, lost) for m, cost, lost in modes}, trials)
    assert (choice.best, choice.to_try) == (best, to_try)
