"""Each trap, on the installed frameworks. The recipes' own tests cover their limits."""

import pytest

from handoff_lens.modes import MODES
from tests.modes.snippet_runner import FIRST_WORDS, conversation_for, run_snippet
from tests.scenarios import BLENDER, PARALLEL, column

CARD = "4111 1111 1111 1111"
PHOTO = """
agents: [{name: triage}, {name: shipping}]
turns:
  - user: [Look, {image: "data:image/png;base64,AAAA"}]
    steps: [{delegate: shipping, steps: [{say: Seen}]}]
"""
BESIDE = """
agents: [{name: triage}, {name: shipping}]
turns:
  - user: Go
    steps:
      - together: [{call: look, result: found}, {delegate: shipping, steps: [{say: Booked}]}]
      - say: Done
"""


def warned_of(words):
    """The modes that have a trap with these words, as parameters of a test."""
    ids = [
        name for name, entry in MODES.items() if any(words in trap for trap in entry.advice.traps)
    ]
    assert ids, f"no trap says {words!r}"
    return pytest.mark.parametrize("mode", ids)


def words_in(request):
    return "\n".join(part.name + part.text for part in request.parts())


def got(mode, moment, conversation=None):
    conversation = conversation or conversation_for(MODES[mode])
    return column(conversation, mode).run.by_moment[moment].request


def changed(mode, old, new, conversation=None):
    entry = MODES[mode]
    assert old in entry.snippet
    return run_snippet(entry.snippet.replace(old, new), entry, conversation)


@warned_of("Private data in the parent's tool results")
def test_the_parents_tool_results_leak(mode):
    assert CARD in words_in(got(mode, "d1.1", BLENDER))


@warned_of("Every tool result")
def test_every_tool_result_reaches_later_agents(mode):
    for moment in ("t2.1", "d3.1"):
        assert all(word in words_in(got(mode, moment)) for word in ("blender", "slot 1"))


@warned_of("leaves out of the query")
def test_a_fact_outside_the_query_is_lost(mode):
    assert "18 Alder Row" not in words_in(got(mode, "d1.1", BLENDER))


@warned_of("starts afresh")
def test_a_tool_forgets_its_last_visit(mode):
    assert words_in(got(mode, "d3.1")) == "Ship it.\nReplace order 9."


@warned_of("Of several handoffs")
def test_one_handoff_of_a_reply_runs(mode):
    assert {each.delegation for each in column(PARALLEL, mode).run.exchanges} == {None, 1}


@warned_of("tools that it does not have")
def test_a_full_handoff_shows_calls_to_foreign_tools(mode):
    assert "foreign-tool" in {finding.kind for finding in column(BLENDER, mode).findings}


@warned_of("An image becomes text")
def test_a_transcript_holds_an_image_as_text(mode):
    parts = got(mode, "d1.1", PHOTO).parts()
    assert {part.kind for part in parts if "base64,AAAA" in part.text} == {"text"}


@warned_of("nothing is cut")
def test_nesting_costs_more_keeps_secrets_and_leaves_no_user_message(mode):
    nested = got(mode, "d1.1", BLENDER)
    assert column(BLENDER, mode).tokens["d1.1"] > column(BLENDER, "sdk-handoff").tokens["d1.1"]
    assert CARD in words_in(nested)
    assert [message.role for message in nested.messages] == ["system", "assistant"]


@warned_of("turns nesting off")
def test_an_input_filter_overrides_nesting(mode):
    sent = changed(mode, "history=True", "history=True, input_filter=lambda data: data")
    assert words_in(sent["d1.1"]) == words_in(got("sdk-handoff", "d1.1"))


@warned_of("only in a tool result")
def test_removing_tools_loses_their_facts_and_keeps_all_words(mode):
    words = words_in(got(mode, "d2.1"))
    assert ("kettle" in words, FIRST_WORDS in words, "Friday" in words) == (False, True, True)


@warned_of("until the next turn")
def test_a_filter_takes_from_the_parent_too_until_the_next_turn(mode):
    lost = "blender" if mode in ("sdk-handoff-no-tools", "sdk-handoff-summary") else FIRST_WORDS
    held = [lost in words_in(got(mode, moment)) for moment in ("t1.2", "t1.3", "t2.1")]
    assert held == [True, False, True]


@warned_of("`input_type` alone")
def test_an_input_type_without_a_filter_passes_everything(mode):
    assert "blender" in words_in(changed(mode, "input_filter=only_the_query,", "")["d1.1"])


@warned_of("one bulky tool result")
def test_a_bulky_result_empties_a_window(mode):
    assert [m.role for m in got(mode, "d1.1").messages] == ["system", "assistant", "tool"]


@warned_of("passes its 10 turns")
def test_a_sub_agent_that_runs_out_of_turns_fails_quietly(mode):
    call = '{call: book_courier, args: {id: "7731"}, result: slot 1}, '
    long = conversation_for(MODES[mode]).replace(call, call * 10)
    sent = run_snippet(MODES[mode].snippet, MODES[mode], long)
    assert ("d1.10" in sent, "d1.11" in sent) == (True, False)
    assert "error" in sent["t1.3"].messages[-1].parts[0].text
    with pytest.raises(Exception, match="Max turns"):
        changed(mode, 'deliveries."', 'deliveries.", failure_error_function=None', long)


@warned_of("Only a worker's last message")
def test_a_worker_loses_what_its_own_tools_found(mode):
    assert "slot 2" not in words_in(got(mode, "d3.1"))


@warned_of("not what goes in")
def test_the_output_mode_does_not_change_the_first_workers_request(mode):
    assert got(mode, "d1.1").body == got("graph-supervisor", "d1.1").body


@warned_of("Words in the same reply")
def test_words_beside_the_delegation_are_dropped(mode):
    assert "One moment." in words_in(got("graph-supervisor", "d2.1"))
    assert "One moment." not in words_in(got(mode, "d2.1"))


@warned_of("no record that it delegated")
def test_a_quiet_supervisor_reads_the_answer_with_no_call_before_it(mode):
    request = got(mode, "t1.3")
    assert (request.messages[-1].role, request.messages[-1].parts[0].text) == (
        "assistant",
        "Friday.",
    )
    assert "transfer" not in words_in(request)


@warned_of("still reads the whole history")
def test_a_window_leaves_the_supervisors_requests_whole(mode):
    assert words_in(got(mode, "t3.4")) == words_in(got("graph-supervisor", "t3.4"))


@warned_of("`pre_model_hook`")
def test_the_supervisors_hook_never_reaches_a_worker(mode):
    hook = 'pre_model_hook=lambda state: {"llm_input_messages": ["cut"]}, model='
    sent = changed("graph-supervisor", "model=", hook)
    assert [FIRST_WORDS in words_in(sent[moment]) for moment in ("t1.2", "d1.1")] == [False, True]


@warned_of("An ordinary tool call in the same reply")
def test_a_call_beside_a_swarms_handoff_loses_its_result(mode):
    shown = column(BESIDE, mode)
    assert "found" not in words_in(shown.run.by_moment["d1.1"].request)
    assert "invalid" in {finding.kind for finding in shown.findings}
