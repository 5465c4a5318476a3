"""What a file holds reaches a conversation, or is counted in a note that says where it is."""

import json
import random
import re

import pytest

from handoff_lens import InputError, compare
from handoff_lens.importers import dump_scenario, read_conversations
from tests.importers.every_format import SAMPLES, span
from tests.importers.samples import (
    ANSWER,
    CALLS,
    call,
    exchange,
    imported,
    notes,
    outline,
    result,
    says,
    user,
)

COUNTED = re.compile(r"\S \(\d+\)[,.]")


def with_a_key_renamed(value, marker):
    """Each copy of the data in which one key above the marker is one that no reader knows."""
    if isinstance(value, str) and value[:1] in ("[", "{", '"'):
        yield from map(json.dumps, with_a_key_renamed(json.loads(value), marker))
    elif isinstance(value, list):
        for at, each in enumerate(value):
            for changed in with_a_key_renamed(each, marker):
                yield [*value[:at], changed, *value[at + 1 :]]
    elif isinstance(value, dict):
        for key in (key for key in value if marker in json.dumps(value[key])):
            # Without these, nothing says that a span is a model's.
            if key not in ("attributes", "span_data"):
                yield {f"{name}_v9" if name == key else name: value[name] for name in value}
            for changed in with_a_key_renamed(value[key], marker):
                yield {**value, key: changed}


@pytest.mark.parametrize("marker", [ANSWER, "lookup"])
@pytest.mark.parametrize("name", SAMPLES)
def test_a_reply_or_a_call_is_read_or_counted_or_the_file_is_refused(name, marker):
    copies = list(with_a_key_renamed(SAMPLES[name][1], marker))
    assert copies
    for data in random.Random(name).sample(copies, min(len(copies), 8)):
        try:
            loaded = [entry.load() for entry in read_conversations(json.dumps(data))]
        except InputError:
            continue
        is_read = any(marker in dump_scenario(each.scenario) for each in loaded)
        told = "\n".join(map(notes, loaded))
        assert is_read or COUNTED.search(told) or "could not be read" in told, data


def model(start, **attributes):
    fields = {f"gen_ai.{key}": value for key, value in attributes.items()}
    return span(f"m{start}", None, start, {"gen_ai.operation.name": "call_llm", **fields})


ASKED = {"input.messages": json.dumps([user("When is low tide?")])}


def test_replies_in_gen_ai_output_are_read_though_only_the_first_span_has_its_input():
    calls = json.dumps([{"tool.name": "tide", "tool.args": '{"port": "Fenit"}'}])
    ran = {"gen_ai.operation.name": "execute_tool", "gen_ai.output": "12:31"}
    got = imported(
        [
            model(1, **ASKED, output=calls),
            span("t", None, 2, ran, "execute_tool tide"),
            model(3, output="At 12:31."),
        ]
    )
    tide, answer = got.scenario.turns[0].steps
    assert (tide.args, tide.result, answer.say) == ({"port": "Fenit"}, "12:31", "At 12:31.")
    assert got.recorded is None


def test_a_reply_under_an_unknown_attribute_is_counted_by_its_name():
    assert "gen_ai.answer (1)" in notes(imported([model(1, **ASKED, answer="At 12:31.")]))


def test_a_users_words_are_not_doubled_where_a_handoff_has_an_earlier_ones_id():
    def to(agent):
        return says(None, call("transfer_to_agent", "transfer_0", agent_name=agent))

    first, second = user("When is low tide?"), user("Thanks, bye.")
    log = [
        exchange("Lead.", [first], to("tides")),
        exchange("Tides.", [first], says("At 12:31.")),
        exchange("Tides.", [first, says("At 12:31."), second], to("lead")),
        exchange("Lead.", [first, to("tides"), result("transfer_0", "{}"), second], says("Bye.")),
    ]
    assert [turn.user for turn in imported(log).scenario.turns] == [
        first["content"],
        "Thanks, bye.",
    ]


def test_a_billed_span_of_an_unknown_kind_is_counted():
    usage = {"gen_ai.usage.input_tokens": 9, "gen_ai.usage.output_tokens": 2}
    other = span("o", None, 2, {"ai.prompt": "Sum up.", **usage})
    assert "ai.prompt (1)" in notes(imported([model(1, **ASKED, output="At 12:31."), other]))


def test_a_refusal_names_the_content_that_it_found_and_does_not_ask_for_its_capture():
    with pytest.raises(InputError, match=r"have gen_ai\.input\.text, but no model call") as error:
        imported([model(1, **{"input.text": "When is low tide?"})])
    assert "capture" not in str(error.value)


def test_a_request_that_failed_is_kept_to_be_checked_and_costs_nothing():
    failed = exchange("You are billing.", [*CALLS[2]["request"]["messages"][1:]], says(""))
    got = imported([*CALLS[:2], {**failed, "response": {"error": {"message": "Bad request"}}}])
    before = imported(CALLS[:2])
    (aside,) = got.recorded.asides
    assert (aside.request.messages[0].parts[0].text, aside.bill.input) == ("You are billing.", 0)
    tokens = [compare(each, ["as-recorded"]).columns[0].fair_tokens for each in (got, before)]
    assert tokens[0] == tokens[1]
    assert (outline(got.scenario), "response (1)" in notes(got)) == ("lookup >billing[]", True)
