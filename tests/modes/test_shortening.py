"""The modes that summarise a history, or cut old results."""

import re

import pytest

from handoff_lens import compare
from handoff_lens.comparison import default_modes
from handoff_lens.core.callers import current_labels
from handoff_lens.core.errors import InputError
from handoff_lens.core.search import Needle
from handoff_lens.importers import load, read_scenario
from handoff_lens.locations import fixture_paths
from handoff_lens.modes import MODES, pick_modes
from handoff_lens.policy import Policy
from handoff_lens.replay.wire import Wire
from handoff_lens.run import ASSUMED_SUMMARY_TOKENS
from handoff_lens.text.tokenizer import count_text
from handoff_lens.views.asides import aside_rows
from handoff_lens.views.board import board
from handoff_lens.views.chips import request_chips
from handoff_lens.views.who_saw import Stake
from tests.modes.snippet_runner import conversation_for, run_snippet
from tests.scenarios import BLENDER, column, visible_text

SDK, GRAPH = "sdk-handoff-summary", "graph-supervisor-summary:50"
CARD = "4111 1111 1111 1111"
NO_SECRET = BLENDER.replace(f'    must_not_see: ["{CARD}"]\n', "")
both = pytest.mark.parametrize("mode", [SDK, GRAPH])


def with_summary(text, conversation=NO_SECRET):
    return conversation.replace("        needs:", f"        summary: {text}\n        needs:")


GOOD = with_summary("Order 7731 goes to 18 Alder Row.")


def chips(shown, moment="d1.1"):
    return visible_text(request_chips(shown, shown.timeline.moments[moment]))


def text_of(request):
    return "\n".join(part.text for part in request.parts())


@both
@pytest.mark.parametrize("api", ["chat", "responses"])
def test_the_summariser_reads_the_history_and_is_billed(mode, api):
    shown = column(GOOD, mode, api)
    (aside,), received = shown.run.asides, text_of(shown.run.by_moment["d1.1"].request)
    assert (aside.moment, aside.request.api, shown.state) == ("d1.1", api, "passed")
    assert CARD in text_of(aside.request) and CARD not in received
    assert "Order 7731 goes to 18 Alder Row." in received
    read = shown.counter.count(aside.request).total
    assert shown.input_tokens == sum(shown.tokens.values()) + read
    assert f"shipping's summariser receives {read} tokens" in visible_text(
        aside_rows([shown], "d1.1")
    )


@both
@pytest.mark.parametrize("secret", [CARD, "Smith & Sons <trade>"])
def test_a_secret_leaks_to_the_summariser_unless_a_policy_hides_it(mode, secret):
    text = with_summary(f"Order 7731, on {secret}, goes to 18 Alder Row.", BLENDER)
    policy = Policy.parse({"agents": {"shipping": {"must_not_see": [secret]}}})
    scenario = read_scenario(text.replace(CARD, secret))
    bare, protected = compare(scenario, [mode, f"{mode}+policy"], policy=policy).columns
    assert {each.agent for each in bare.of_kind("leak")} == {"shipping", "shipping's summariser"}
    assert (protected.leaks, protected.state) == ("passed", "passed")
    sent = (*protected.run.asides, protected.run.by_moment["d1.1"])
    assert not any(secret[:5] in text_of(each.request) for each in sent)


def test_a_leak_to_the_summariser_alone_is_not_shown_as_no_leak():
    shown = column(with_summary("Order 7731.", BLENDER), SDK)
    assert "summariser sees" in chips(shown) and "no leak" not in chips(shown)
    card = Stake("", Needle(CARD), False, ("d1.1",), "shipping")
    assert card.outcome(shown) == (-1, "✕ summariser")


@both
def test_without_a_text_a_length_is_assumed_and_nothing_is_green(mode):
    # The SDK's filter keeps the user's latest message, so this need is in a result.
    shown = column(NO_SECRET.replace('["7731", "18 Alder Row"]', "[blender]"), mode)
    words = shown.run.asides[0].reply.parts[0].text
    assert count_text(words, "gpt-5.4") == pytest.approx(ASSUMED_SUMMARY_TOKENS, abs=1)
    assert (shown.state, shown.facts, shown.leaks) == ("unchecked",) * 3
    assert not shown.works and not shown.blocking
    assert "depends on the summary, which must hold blender" in chips(shown)
    assert "✓" not in chips(shown)


def test_a_missing_text_leaves_the_run_open_even_if_every_need_arrives():
    comparison = compare(read_scenario(NO_SECRET), [SDK])
    assert comparison.best is None
    assert "Summarised handoff depends on the summary." in comparison.verdict.sentence


@pytest.mark.parametrize("summary", ["", "The offer is OF-991."])
def test_a_summary_cannot_pass_on_what_its_summariser_never_read(summary):
    text = f"""
    agents: [{{name: desk}}, {{name: rail}}]
    turns:
      - user: Find a train, and book it.
        steps:
          - {{delegate: rail, steps: [{{call: search, result: OF-991}}, {{say: Found one.}}]}}
          - {{delegate: rail, summary: "{summary}", needs: [OF-991], steps: [{{say: Booked.}}]}}
    """
    (lost,) = column(text, GRAPH).of_kind("missing")
    assert lost.text == "OF-991" and "The summariser never reads it" in lost.detail


def test_only_a_visits_first_summary_has_the_delegations_text():
    text = GOOD.replace(
        "          - say: Booked", "          - {call: book, result: ok}\n          - say: Booked"
    )
    shown = column(text, GRAPH)
    assert [(e.moment, e.is_assumed) for e in shown.run.asides] == [("d1.1", False), ("d1.2", True)]
    assert shown.state == "unchecked"


def test_langchain_calls_no_summariser_after_a_result_of_over_4000_tokens():
    shown = column(GOOD.replace("item: blender", f"item: {'blender ' * 2500}"), GRAPH)
    assert "too long to summarize" in text_of(shown.run.by_moment["d1.1"].request)
    assert not shown.run.asides and not shown.of_kind("never-triggers")
    assert shown.facts == "failed"


@pytest.mark.parametrize(
    "mode", ["sdk-handoff-trimmed", "graph-supervisor-summary", "graph-supervisor-cleared"]
)
def test_a_mode_that_never_triggers_says_so(mode):
    shown = column(GOOD, mode)
    plain = column(GOOD, mode.rpartition("-")[0])
    assert shown.tokens == plain.tokens
    assert "never triggers" in chips(shown) and "500" in shown.of_kind("never-triggers")[0].detail


def test_a_worker_that_is_a_supervisor_is_not_summarised_for():
    (shown,) = compare("three-hop-repair", ["graph-supervisor-summary:200"]).columns
    assert {each.agent for each in shown.run.asides} == {"dispatch"}


def test_trimming_begins_in_the_third_turn_keeps_a_preview_and_cuts_the_first_agent_too():
    mode = MODES["sdk-handoff-trimmed"]
    sent = column(conversation_for(mode), mode.id).run.by_moment
    assert [text_of(sent[at].request).count("blender") for at in ("t2.1", "t3.1")] == [600, 25]


def test_a_threshold_is_a_setting_and_reaches_the_snippet():
    shown = compare(read_scenario(GOOD), ["graph-supervisor-summary"], threshold=50).columns[0]
    assert shown.run.asides and "threshold = 50 " in shown.mode.snippet
    picked = pick_modes("sdk-handoff-trimmed,sdk-handoff-trimmed:9,sdk-handoff", threshold=70)
    assert [mode.threshold for mode in picked] == [70, 9, None]
    with pytest.raises(InputError, match="threshold must be at least 1"):
        pick_modes("sdk-handoff-trimmed:0")


@pytest.mark.parametrize(
    ("name", "mode"),
    [("label-translation", "sdk-handoff-trimmed"), ("bulky-build-log", "graph-supervisor-cleared")],
)
def test_cut_results_save_tokens_and_raise_the_bill(name, mode):
    comparison = compare(name, [mode.rpartition("-")[0], mode])
    whole, cut = comparison.columns
    assert cut.input_tokens < whole.input_tokens
    assert cut.billed(comparison.price) > whole.billed(comparison.price)
    assert "breaks the cache" in chips(cut) and not cut.of_kind("never-triggers")
    assert comparison.verdict.cautions[-1].endswith("as the prompt cache serves fewer of them.")


def test_no_cache_is_broken_where_the_requests_are_too_short_for_one():
    (cut,) = compare("label-translation", ["graph-supervisor-cleared"]).columns
    assert cut.tokens["d1.1"] < 1024 and not cut.of_kind("breaks-cache")


def test_the_board_names_a_cut_and_counts_the_summariser():
    comparison = compare("cracked-blender", ["graph-supervisor-cleared", SDK])
    shown = visible_text(board(comparison, "d2.1"))
    assert "changed: cleared" in shown and "its summary, model-written" in shown
    assert re.search(r"and [\d,]+ for its summariser", shown)


@both
def test_an_example_shows_a_summary_that_loses_what_matters(mode):
    (lost,) = compare("summarised-car-hire", [mode.partition(":")[0]]).columns[0].blocking
    assert lost.text == "automatic" and lost.detail.endswith("A summary leaves it out.")


def test_the_examples_have_model_written_summaries_and_two_open_on_one():
    opening = []
    for name in fixture_paths():
        example = load(name)
        steps = [step for _, _, step in example.scenario.walk() if hasattr(step, "summary")]
        assert all(step.summary and step.summary_by_model for step in steps), name
        opening += [name] if SDK in default_modes(example, None) else []
    assert opening == ["summarised-car-hire", "warm-freezer"]


def test_the_snippets_summariser_is_nameless_to_a_policy_that_protects_the_client(monkeypatch):
    callers = []
    respond = Wire._respond

    def noting(self, agent, sent, *, summarises=False):
        callers.extend([current_labels().get("agent")] if summarises else [])
        return respond(self, agent, sent, summarises=summarises)

    monkeypatch.setattr(Wire, "_respond", noting)
    run_snippet(MODES[SDK].snippet, MODES[SDK])
    assert callers == [None] * 3
