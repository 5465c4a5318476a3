"""What holds whatever the rules say. POLICY_EXAMPLES=5000 searches for longer."""

import json
import os
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from random import Random

import pytest

from handoff_lens.core.messages import read_message
from handoff_lens.core.texts import texts_in
from handoff_lens.policy import Policy
from handoff_lens.policy.secrets import Secrets
from tests.policy.histories import (
    AGENT,
    IMAGE,
    OWN,
    Writer,
    answered_by,
    calls_in,
    opened,
    pairs_in,
    random_policy,
    tag_of,
)

SEEDS = range(int(os.environ.get("POLICY_EXAMPLES", 150)))


@dataclass(repr=False)
class Case:
    seed: int
    policy: Policy
    before: list
    after: list

    def __repr__(self):
        return f"seed {self.seed}"

    @property
    def rules(self):
        return self.policy.rules_for(AGENT)

    def rule_for(self, tool):
        is_exempt = tool in OWN or tool.startswith("transfer_to_")
        return self.rules.tools.get(
            tool, "keep" if is_exempt else self.rules.tools.get("*", "keep")
        )


def apply(policy, messages):
    return policy.apply(AGENT, messages, own_tools=OWN)


@cache
def cases_for(api):
    made = []
    for seed in SEEDS:
        random = Random(seed)
        policy, before = random_policy(random), Writer(random, api).history()
        made.append(Case(seed, policy, before, apply(policy, deepcopy(before))))
    return made


@pytest.fixture(params=["chat", "responses"])
def api(request):
    return request.param


@pytest.fixture
def cases(api):
    return cases_for(api)


def text_in(result):
    content = result.get("output", result.get("content"))
    return content if isinstance(content, str) else content[0]["text"]


def test_the_histories_hold_what_is_hard():
    text = str([case.before for case in cases_for("responses")])
    assert all(text.count(part) > 50 for part in ("HISTORY>", IMAGE, "rs_", "'call_2'"))


def test_the_input_is_never_changed(cases):
    for case in cases:
        given = deepcopy(case.before)
        apply(case.policy, given)
        assert given == case.before, case


def test_instructions_are_only_masked(cases):
    for case in cases:
        first = case.before[0]
        if first["role"] in ("system", "developer"):
            masking = Policy.parse({"agents": {AGENT: {"must_not_see": case.rules.must_not_see}}})
            assert case.after[0] == apply(masking, case.before)[0], case
            assert tag_of(case.after[0]) == tag_of(first), case


def test_the_latest_user_message_and_the_work_since_it_stay(cases):
    for case in cases:
        items, left = opened(case.before), str(case.after)
        start = max(at for at, item in enumerate(items) if item.get("role") == "user")
        for item in items[start:]:
            stays = [call for _, call in calls_in(item) if case.rule_for(call["name"]) != "drop"]
            stays += [item["content"]] if item.get("role") in ("user", "assistant") else []
            assert all(f"#{tag_of(each)}#" in left for each in stays if each), case


def test_a_call_and_its_own_result_stay_or_go_together(cases):
    for case in cases:
        results = {tag_of(call): tag_of(result) for call, result in pairs_in(opened(case.before))}
        for call, result in pairs_in(opened(case.after)):
            assert tag_of(result) in (results[tag_of(call)], None), case


def test_a_reasoning_item_goes_with_the_item_that_it_led_to():
    for case in cases_for("responses"):
        before, after = opened(case.before), opened(case.after)
        next_after = {tag_of(item): tag_of(following) for item, following in pairwise(after)}
        left = {tag_of(item) for item in after}
        for item, led_to in pairwise(before):
            if item.get("type") == "reasoning":
                assert (tag_of(item) in left) == (tag_of(led_to) in left), case
                assert tag_of(item) not in left or next_after[tag_of(item)] == tag_of(led_to), case


def test_a_request_does_not_come_to_be_empty_or_to_end_on_the_assistant(cases):
    for case in cases:
        assert any(item.get("role") not in ("system", "developer") for item in case.after), case
        if case.before[-1].get("role") != "assistant":
            assert answered_by(case.after[-1]) or case.after[-1]["role"] == "user", case


def test_tool_rules_hold_everywhere_and_inside_transcripts(cases):
    for case in cases:
        for call, result in pairs_in(opened(case.after)):
            rule, text = case.rule_for(call["name"]), text_in(result)
            if rule == "drop":
                assert result == case.after[-1], case
                assert result.get("output", result.get("content")) == "[dropped]", case
            elif rule != "keep" and text != "[dropped]":
                assert not rule.clip or len(text) <= rule.clip + 1, case
                assert not rule.fields or '"note"' not in text, case


def test_turns_and_answers_hold_everywhere_and_inside_transcripts(cases):
    for case in cases:
        before, after = opened(case.before), opened(case.after)
        users = [tag_of(item) for item in before if item.get("role") == "user"]
        places = [at for at, item in enumerate(after) if item.get("role") == "user"]
        assert [tag_of(after[at]) for at in places] == users[-(case.rules.turns or 99) :], case
        said = [i for i in after[: places[-1]] if i.get("role") == "assistant" and i["content"]]
        assert len(said) <= {"all": 99, "last": 1, "none": 0}[case.rules.answers], case


def test_the_leak_check_finds_nothing_afterwards(cases):
    for case in cases:
        results = [(call["name"], text_in(r)) for call, r in pairs_in(opened(case.before))]
        secrets = Secrets(case.rules.must_not_see, results)
        sent = [text for item in opened(case.after) for text in texts_in(read_message(item))]
        # A transcript quotes a picture as text, and a picture is never edited.
        texts = [text.replace(IMAGE, "") for text in sent]
        assert [text for text in texts if secrets.find(text)] == [], case


def test_json_stays_valid_and_pictures_stay_whole(cases):
    for case in cases:
        assert str(case.after).count("base64,") == str(case.after).count(IMAGE), case
        for call, result in pairs_in(opened(case.after)):
            assert isinstance(json.loads(call["arguments"]), dict), case
            if text_in(result).startswith("{") and not text_in(result).endswith("…"):
                assert isinstance(json.loads(text_in(result)), dict), case


def test_applying_twice_changes_nothing_more(cases):
    for case in cases:
        assert apply(case.policy, case.after) == case.after, case


def test_tool_rules_give_the_same_bytes_on_each_later_request(api):
    for seed in SEEDS:
        random = Random(seed)
        policy, whole = random_policy(random, only_tools=True), Writer(random, api).history()
        final = [json.dumps(item) for item in apply(policy, whole)]
        for end in range(1, len(whole)):
            is_waiting = answered_by(whole[end])
            if whole[end - 1].get("role") == "user" or (
                answered_by(whole[end - 1]) and not is_waiting
            ):
                earlier = apply(policy, whole[:end])
                # A dropped call that a request had to end on is gone from the next.
                if answered_by(earlier[-1]) and text_in(earlier[-1]) == "[dropped]":
                    continue
                assert [json.dumps(item) for item in earlier] == final[: len(earlier)], seed
