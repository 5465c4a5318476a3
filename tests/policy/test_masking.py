"""Masking finds whatever the leak check would, and a user's pattern can hang nothing."""

import json

import pytest

from handoff_lens.core.search import Haystack, Needle
from handoff_lens.policy import Policy, PolicyError, patterns
from handoff_lens.policy.masking import masked_text
from handoff_lens.policy.secrets import Secret, Secrets


@pytest.mark.parametrize("depth", [0, 1, 2], ids=["plain", "JSON", "JSON in JSON"])
@pytest.mark.parametrize(
    ("forbidden", "written"),
    [
        ("Project Heron", "PROJECT  heron"),
        ("Project Heron", "Project\nHeron"),
        ("Project Heron", "ProjectHeron"),
        ("Zoë Müller", "ZOË MÜLLER"),
        ("Zoë Müller", "Zoe\u0308 Mu\u0308ller"),
        ("O'Neil", "O’Neil"),
        ('the "vault"', 'The "Vault"'),
        (r"C:\new\keys", r"c:\new\keys"),
        ("4111111111111111", "4111-1111-1111-1111"),
        ("82000", "82,000"),
        ("東京🗼", "東京🗼"),
    ],
)
def test_a_text_is_masked_however_the_leak_check_would_find_it(forbidden, written, depth):
    text, expected = f"See: {written}, ok", "See: [hidden], ok"
    for _ in range(depth):
        text, expected = json.dumps({"note": text}), json.dumps({"note": expected})
    assert Needle(forbidden).is_in(Haystack(text))
    assert masked_text(text, Secrets([forbidden])) == expected


@pytest.mark.parametrize(
    ("rule", "text", "expected"),
    [
        ("82000", '{"pay": 82000, "n": [82000.0, 1]}', '{"pay": "[hidden]", "n": ["[hidden]", 1]}'),
        ("true", '{"ill": true}', '{"ill": "[hidden]"}'),
        ("salary", '{"salary": 1}', '{"[hidden]": 1}'),
        (Secret(pattern=r'"a": \d+'), '{"a": 12, "b": 3}', '{"[hidden]": "[hidden]", "b": 3}'),
        (Secret(pattern=r"x\\"), r'{"a": "x\"y"}', '{"a": "[hidden]"}'),
        (Secret(pattern=r"\{"), '{"a": 1}', "{}"),
        ("42", '{"a": 1423, "b": 129.00}', '{"a": 1423, "b": 129.00}'),
    ],
)
def test_json_stays_valid(rule, text, expected):
    assert masked_text(text, Secrets([rule])) == expected


def test_a_label_is_not_masked_again():
    secrets = Secrets(["card", "hidden", Secret(kind="card")])
    assert masked_text("card 4111111111111111", secrets) == "[hidden] [card]"


def policy_with(pattern):
    return Policy.parse({"agents": {"*": {"must_not_see": [{"pattern": pattern}]}}})


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("(a+)+$", "runs too long"),
        (r"(\w+\s?)+$", "runs too long"),
        ("(?:a?|b?){40}[xy]", "runs too long"),
        ("((a{999}){999}){999}", "repeats"),
        (r"\d*", "matches an empty text"),
        ("EMP-(", "not valid"),
    ],
)
def test_a_bad_pattern_is_refused_when_the_policy_is_read(pattern, words):
    with pytest.raises(PolicyError, match=words):
        policy_with(pattern)


def test_a_pattern_that_is_slow_only_on_some_text_stops_the_request(monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS", 0.05)
    policy = policy_with(r"\d{3}#(a|aa)+$")
    with pytest.raises(PolicyError, match="runs too long"):
        policy.apply("any", [{"role": "user", "content": "123#" + "a" * 80 + "!"}])
