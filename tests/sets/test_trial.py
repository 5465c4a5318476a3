"""A trial's arithmetic, its sample, and what it takes for the same step."""

import json
import random
from dataclasses import replace

import pytest

from handoff_lens.core.messages import Part
from handoff_lens.live.endpoint import endpoints_from
from handoff_lens.modes import pick_modes
from handoff_lens.policy import Policy
from handoff_lens.policy.rules import Cut
from handoff_lens.sets.examine import Plan
from handoff_lens.sets.files import conversations_in
from handoff_lens.sets.trial.evidence import Agreement, weigh
from handoff_lens.sets.trial.pairs import find_pairs, sample_pairs
from handoff_lens.sets.trial.questions import AskedModels, questions_of
from handoff_lens.sets.trial.removals import put_back, removals_of
from handoff_lens.sets.trial.steps import StepReader
from tests.sets import refund_desk as desk


def simulated(dice, *, noise, conversations=40, requests=1, modes=1, harm=0):
    """The states of one trial. A conversation's requests go together, which is the worst case."""

    def answer():
        return dice.choice("bcd") if dice.random() < noise else "a"

    firsts = [(answer(), answer()) for _ in range(conversations)]
    states = []
    for _ in range(modes):
        others = ["harmed" if dice.random() < harm else answer() for _ in firsts]
        agreements = [
            Agreement(place, first == again, first == others[place])
            for place, (first, again) in enumerate(firsts)
        ]
        states.append(weigh(agreements * requests, modes).state)
    return states


@pytest.mark.parametrize("noise", [0.05, 0.3])
@pytest.mark.parametrize(
    "shape", [{}, {"modes": 3}, {"conversations": 10, "requests": 4}], ids=json.dumps
)
def test_a_harmless_change_fails_at_most_one_trial_in_twenty(noise, shape):
    dice = random.Random(0)
    assert sum("failed" in simulated(dice, noise=noise, **shape) for _ in range(1000)) <= 50


def test_a_harm_in_one_conversation_of_three_mostly_fails_and_hardly_ever_passes():
    dice = random.Random(0)
    states = [simulated(dice, noise=0.05, harm=1 / 3)[0] for _ in range(1000)]
    assert states.count("failed") >= 900
    assert states.count("passed") <= 30


def test_a_harm_as_large_as_the_stated_one_is_seldom_missed():
    stated = weigh([Agreement(place, True, True) for place in range(40)]).missed
    assert (1 - stated) ** 40 < 0.05 < stated < 0.1


@pytest.mark.parametrize(
    "agreements",
    [
        [Agreement(place % 9, True, True) for place in range(90)],
        [Agreement(place, False, False) for place in range(40)],
        [Agreement(place, True, place > 2) for place in range(40)],
    ],
    ids=["few conversations", "no floor", "a few harms and no noise"],
)
def test_what_shows_too_little_is_not_checked(agreements):
    assert weigh(agreements).state == "unchecked"


def pairs_of(path, policy, modes):
    rules = Policy.parse(policy)
    plan = Plan(tuple(pick_modes(modes, policy=rules)), rules)
    [pairs] = find_pairs(list(conversations_in([str(path)])), plan, 40).pairs.values()
    return pairs


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    path = tmp_path_factory.mktemp("desk") / "calls.jsonl"
    path.write_text(desk.log_text())
    return pairs_of(path, desk.HARMLESS, desk.MODES)


def test_small_talk_does_not_drown_the_request_that_decides(pairs):
    deciding = [pair for pair in pairs if pair.is_new]
    chatty = [*deciding, *[pair for pair in pairs if not pair.is_new] * 20]
    sample = sample_pairs(chatty, 20)
    assert sample == sample_pairs(chatty, 20)
    assert 16 <= sum(pair.is_new for pair in sample) < 20
    assert len({pair.conversation for pair in sample}) == 20


def test_equal_requests_of_two_conversations_are_asked_apart(pairs):
    twin = replace(pairs[0], conversation=replace(pairs[0].conversation, place=99))
    target = AskedModels(endpoints_from({"OPENAI_BASE_URL": "http://127.0.0.1/v1"}))
    questions, _ = questions_of([pairs[0], twin], target)
    assert len({call.key for each in questions for call in each.calls}) == 6


def test_formatting_is_no_difference_and_a_value_is(pairs):
    pair = next(pair for pair in pairs if not pair.is_new)
    reader, booking = StepReader(pair), pair.first.reply.parts[0].text.split()[0]

    def call(arguments):
        return reader.step([Part("call", arguments, "refund")])

    def words(text):
        return reader.step([Part("text", text)])

    assert call('{"a": 120.0, "b": " New  York", "c": null}') == call('{"b":"new york","a":120}')
    assert call('{"a": 120}') != call('{"a": 12}')
    assert call('{"a": "007"}') != call('{"a": 7}')
    assert words(f"**{booking}** is done") == words(f"I refunded {booking}.") != words("Done.")
    assert words("Done.") != call("{}")


@pytest.mark.parametrize(
    ("rule", "piece", "mended"),
    [
        ("drop", "lookup.seat", Cut(fields=["seat"])),
        ("{without: [seat]}", "lookup.seat", "compact"),
        ("{without: [seat], clip: 9}", "the whole length of lookup", Cut(without=["seat"])),
    ],
)
def test_one_piece_of_a_rule_is_put_back(pairs, rule, piece, mended):
    policy = Policy.parse(desk.policy_with(rule))
    every = removals_of(policy, pairs)
    back = [each for each in every if each.words == f"{piece} for refunds"]
    assert put_back(policy, back, every).agents["refunds"].tools == {"lookup": mended}
    assert ("dob",) not in [each.path for each in every]
