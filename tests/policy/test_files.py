"""Reading a policy file, and what is said of a mistake in one."""

import json

import pytest

from handoff_lens.policy import Policy, PolicyError
from handoff_lens.sets.fit import Fit
from handoff_lens.views.policy_file import policy_yaml

TEXT = """version: 1
agents:
  shipping:
    must_not_see:
      - {kind: card}
      - Zoë Müller
    turns: 3
    answers: last
    tools:
      lookup: {fields: [order]}
      "*": drop
"""
RULES = {
    "must_not_see": [{"kind": "card"}, "Zoë Müller"],
    "turns": 3,
    "answers": "last",
    "tools": {"lookup": {"fields": ["order"]}, "*": "drop"},
}
DATA = {"version": 1, "agents": {"shipping": RULES}}


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "  \n\n").encode(),
        f"---\n# Ours\n{TEXT}...\n".encode(),
        json.dumps(DATA).encode(),
        json.dumps(DATA, indent="\t").encode("utf-8-sig"),
    ],
    ids=["plain", "BOM", "UTF-16", "CRLF", "loose", "markers", "JSON", "JSON with tabs"],
)
def test_a_file_is_read_however_it_was_saved(tmp_path, saved):
    (tmp_path / "policy").write_bytes(saved)
    assert Policy.load(tmp_path / "policy").to_dict() == DATA


@pytest.mark.parametrize(
    ("right", "wrong", "line", "words"),
    [
        ("agents:", "agent:", 2, "Did you mean 'agents'?"),
        ("must_not_see", "must_not_se", 4, "Did you mean 'must_not_see'?"),
        ("kind: card", "kind: cards", 5, "Did you mean 'card'?"),
        ("kind: card", "knid: card", 5, "Did you mean 'kind'?"),
        ("kind: card", "field: dob", 5, "TOOL.FIELD"),
        ("kind: card", "kind: card, field: a.b", 5, "exactly one"),
        ("kind: card", "pattern: '('", 5, "not valid"),
        ("turns: 3", "turns: 0", 7, "at least 1"),
        ("turns: 3", "turns: many", 7, "whole number"),
        ("answers: last", "answers: lsat", 8, "Did you mean 'last'?"),
        ("answers: last", "answers: LAST", 8, "Did you mean 'last'?"),
        ("answers: last", "turns: 4", 8, "appears twice"),
        ("fields:", "feilds:", 10, "Did you mean 'fields'?"),
        (": drop", ": dorp", 11, "Did you mean 'drop'?"),
        ('"*"', "*", 11, 'Write "*" in quotes.'),
        ("    turns", "\tturns", 7, "not valid YAML"),
        ("version: 1", "version: 2", 1, "version 1"),
    ],
)
def test_a_mistake_names_its_line_and_what_was_meant(right, wrong, line, words):
    with pytest.raises(PolicyError) as raised:
        Policy.parse(TEXT.replace(right, wrong))
    assert f"line {line}" in str(raised.value)
    assert words in str(raised.value)


@pytest.mark.parametrize(
    ("saved", "words"),
    [
        (TEXT.encode("cp1252"), "Save it as UTF-8"),
        (b"# Nothing yet\n", "empty"),
        (b"- a list", "expected keys and values"),
        (b"- " * 1000 + b"a", "nesting is over the limit"),
        (b"a: &a [*a]", "over the limit"),
        (b" " * 1_000_001, "over the limit"),
    ],
    ids=["cp1252", "empty", "list", "deep", "circular", "large"],
)
def test_a_file_that_cannot_be_read_is_refused_by_name(tmp_path, saved, words):
    (tmp_path / "policy.yaml").write_bytes(saved)
    with pytest.raises(PolicyError, match=rf"policy\.yaml: .*{words}"):
        Policy.load(tmp_path / "policy.yaml")


def test_a_forbidden_text_stays_as_it_was_typed():
    policy = Policy.parse("agents: {a: {must_not_see: [no, 007, 1.50, 2024-05-01]}}")
    assert policy.rules_for("a").must_not_see == ["no", "007", "1.50", "2024-05-01"]


def test_an_agent_or_a_tool_may_have_a_name_under_which_a_scenario_holds_json():
    policy = Policy.parse("agents: {usage: {must_not_see: [1.50], tools: {result: drop}}}")
    assert policy.rules_for("usage").must_not_see == ["1.50"]


def test_a_policy_that_fit_writes_is_read_back_with_its_comments():
    texts = ["Project #heron", "Heron", "Room # 4", "\N{GRINNING FACE}\tsmile"]
    policy = Policy.parse({"agents": {"faq": {"must_not_see": texts}}})
    fit = Fit(policy, secret_reasons={("faq", text): "#7 # why" for text in texts})
    assert Policy.parse(policy_yaml(policy, fit, ["#heading"])) == policy
