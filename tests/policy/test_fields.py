"""A rule on a field holds in whatever form a tool's result reaches the model."""

import json
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from enum import Enum
from uuid import UUID

import pytest
from agents import Agent, function_tool
from pydantic import BaseModel

from handoff_lens import compare
from handoff_lens.core.fields import read_data
from handoff_lens.core.search import Haystack, Needle
from handoff_lens.policy import Policy
from tests.loopback import Loopback
from tests.policy.apps import calls, run_sdk, sdk_model
from tests.policy.test_applying import USER, apply, call, result


class Plan(Enum):
    GOLD = "gold"


class Patient(BaseModel):
    mrn: str = "MRN-55102"
    born: date = date(1979, 3, 4)
    illness: str = "asthma, since age=5"
    smokes: bool = True
    plan: Plan = Plan.GOLD


@dataclass
class Visit:
    patient: Patient
    fee: Decimal


PLAIN = Patient().model_dump(mode="json")
FORBID = "{must_not_see: [{field: look.born}, {field: look.illness}, {field: look.smokes}]}"
FORMS = {
    "JSON": json.dumps(PLAIN),
    "a dict with a date": str(Patient().model_dump()),
    "a model": str(Patient()),
    "a list of models": str([Patient()]),
    "JSON Lines": json.dumps(PLAIN) + "\n" + json.dumps(PLAIN),
    "JSON after words": "Found one:\n" + json.dumps(PLAIN, indent=1),
    "broken JSON": json.dumps(PLAIN)[:-5],
    "lines": "Born: 1979-03-04\n**Illness:**\n- asthma\nSmokes: true\nMRN: MRN-55102",
    "one line": "born: 1979-03-04, illness: asthma; smokes=true | mrn: MRN-55102",
}


@pytest.mark.parametrize(
    ("value", "data"),
    [
        (Patient(), PLAIN),
        (Visit(Patient(), Decimal("1.50")), {"patient": PLAIN, "fee": "1.50"}),
        ({"id": UUID(int=5), 7: float("nan")}, {"id": str(UUID(int=5)), "7": "NaN"}),
        ([{"at": datetime(2027, 1, 5, 9, 30)}], [{"at": "2027-01-05T09:30:00"}]),
        (
            {"at": datetime(2027, 1, 5, tzinfo=UTC)},
            {"at": "2027-01-05T00:00:00 tzinfo=datetime.timezone.utc"},
        ),
        ({"of": Visit}, {"of": str(Visit)}),
        (repr(ValueError("no such patient")), None),
        ("status=unknown, try again", None),
    ],
)
def test_a_python_value_is_read_from_its_text(value, data):
    assert read_data(str(value)) == data


@pytest.mark.parametrize("form", FORMS)
def test_a_forbidden_field_is_masked_there_and_wherever_it_turns_up(form):
    said = {"role": "user", "content": "I was born on 1979-03-04, true."}
    after = apply(FORBID, [said, call("look"), result(FORMS[form])])
    text = after[-1]["output"]
    assert [each for each in ("1979", "asthma", "true") if each in text.lower()] == []
    assert "MRN-55102" in text
    assert after[0]["content"] == "I was born on [born], true."
    assert apply(FORBID, after) == after


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("{'born': 1979, 'smokes': 1}", '{"born":"[born]","smokes":"[smokes]"}'),
        ('{"illness": {"asthma": true}, "born": null}', '{"illness":"[illness]","born":null}'),
        ('{"illness": {"asthma": "mild"}}', '{"illness":"[illness]"}'),
        ("Error: nobody was born then", "Error: nobody was born then"),
    ],
)
def test_nothing_is_left_of_a_forbidden_field(output, expected):
    assert apply(FORBID, [USER, call("look"), result(output)])[-1] == result(expected)


def test_a_clip_at_any_length_changes_nothing_the_second_time():
    output = json.dumps({"born": "1979-03-04", "clinic": {"born": 1950}, "smokes": False})
    for length in range(1, len(output)):
        rules = f"{FORBID[:-1]}, tools: {{look: {{clip: {length}}}}}}}"
        once = apply(rules, [USER, call("look"), result(output)])
        assert apply(rules, once) == once


def test_a_date_is_found_as_python_prints_it():
    text = Haystack(str({"at": datetime(2027, 1, 5, 9, 30)}))
    dates = ("2027-01-05", "2027-01-05T09:30:00", "2027-01-15", "2027-01-05 09:03")
    assert [Needle(each).is_in(text) for each in dates] == [True, True, False, False]


def test_a_tool_that_returns_a_model_leaks_until_the_policy_is_applied(tmp_path):
    def look() -> Patient:
        """Fetch the patient."""
        return Patient()

    log = tmp_path / "calls.jsonl"
    with Loopback(calls("look"), calls("transfer_to_me"), "Booked MRN-55102.") as server:
        model = sdk_model(server, "responses", log)
        me = Agent("me", instructions="You book.", model=model)
        desk = Agent("desk", model=model, tools=[function_tool(look)], handoffs=[me])
        run_sdk(desk, "Book a check-up.", None)
    policy = Policy.parse(f"agents: {{me: {FORBID}}}")
    before, after = compare(log, ["as-recorded", "as-recorded+policy"], policy=policy).columns
    assert {f.about for f in before.blocking} == {"look.born", "look.illness", "look.smokes"}
    assert (after.facts, after.leaks) == ("passed", "passed")
