"""A rule on a field holds in whatever form a tool's result reaches the model."""

import json
import re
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
from handoff_lens.policy.masking import masked_result, masked_text
from handoff_lens.policy.secrets import Secret, Secrets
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


DOB = "{must_not_see: [{field: look.dob}]}"
ROW = json.dumps({"ref": "BK-1", "dob": "VALUE"})
SHAPES = {
    "MCP": json.dumps({"content": [{"type": "text", "text": ROW}], "isError": False}),
    "MCP, structured": f'{{"structuredContent": {ROW}}}',
    "JSON three deep": json.dumps({"a": json.dumps({"b": ROW})}),
    "a JSON string": json.dumps(ROW),
    "a code fence": f"Found:\n```json\n{ROW}\n```\nThat is all.",
    "Markdown": "Found:\n\n| ref | **DOB** |\n|:--|--:|\n| BK-1 | VALUE |\n\nThat is all.",
    "Markdown, by rows": "| field | value |\n|---|---|\n| ref | BK-1 |\n| dob | VALUE |",
    "CSV": '\ufeffnote,ref,dob\r\n"a, ""b""\nc",BK-1,"VALUE"\r\n',
    "CSV with semicolons": "dob;ref\nVALUE;BK-1",
    "CSV of one column": "dob\nVALUE",
    "TSV": "ref\tnote\tdob\nBK-1\t\tVALUE",
    "CSV in JSON": json.dumps({"file": "ref,dob\nBK-1,VALUE"}),
    "XML": "<row><ref>BK-1</ref><dob>VALUE</dob></row>",
    "aligned": "Found:\n\nref   dob         city\n----  ----------  ----\nBK-1  VALUE  New York",
    "aligned, with row numbers": "    ref         dob  n\n0  BK-1  VALUE  3\n\n[1 rows]",
    "aligned, with an empty cell": "ref   note  dob\nBK-1        VALUE",
    "aligned, by rows": "ref   BK-1\ndob   VALUE\ncity  Leeds",
    "columns and rows": '{"columns": ["ref", "dob"], "rows": [["BK-1", "VALUE"]]}',
    "described columns": '{"t": {"cols": [{"name": "DOB"}], "data": [["VALUE"]]}}',
    "a header row": '[["dob", "ref"], ["VALUE", "BK-1"]]',
    "a name and a value": '{"facts": [{"name": "dob", "value": "VALUE"}]}',
    "another parent": '{"ref": "BK-1", "owners": [{"dob": "VALUE"}]}',
    "a longer key": '{"customerDob": "VALUE"}',
    "a longer key in words": "ref: BK-1\ncustomer_dob: VALUE",
    "CSV below a title": "Bookings,March\nref,dob\nBK-1,VALUE",
    "CSV below a title, first column": "Bookings,March\ndob,ref\nVALUE,BK-1",
    "CSV below another": "a,b,c\n1,2,3\nref,Customer DOB,n\nBK-1,VALUE,4",
}


def said(text, role="user"):
    return {"role": role, "content": text}


@pytest.mark.parametrize("value", ["1960-12-15", "64"])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_field_is_found_in_every_shape_of_result(shape, value):
    output = SHAPES[shape].replace("VALUE", value)
    after = apply(DOB, [said("It is 1960-12-15."), call("look"), result(output)])
    expected = SHAPES[shape].replace("VALUE", "[dob]")
    assert after[-1]["output"].replace(" ", "") == expected.replace(" ", "")
    assert ("[dob]" in after[0]["content"]) == (value != "64")
    assert apply(DOB, after) == after
    assert Secrets([Secret(field="look.dob")]).unread("look", output) == []


@pytest.mark.parametrize(
    ("output", "is_unread"),
    [
        ("Ada came into the world in mid December.", True),
        ('{"ref": "BK-1", "da', True),
        ("Her dob is in mid December.", True),
        ('{"content": [{"type": "text", "text": "Born in mid December."}]}', True),
        ('{"ref": "BK-1", "dob": null}', False),
        ("ref,total\nBK-1,12", False),
        ("[dropped]", False),
    ],
)
def test_a_result_that_may_hold_the_field_unseen_is_unread(output, is_unread):
    secrets = Secrets([Secret(field="look.dob")])
    assert bool(secrets.unread("look", output)) == is_unread
    assert secrets.unread("other", output) == []


@pytest.mark.parametrize(
    ("field", "output", "expected"),
    [
        ("look.illness", "Her illness is asthma.", "[dropped]"),
        ("look.illness", "ref illness\nBK-1 asthma", "[dropped]"),
        ("look.illness", '{"n":1,"note":"Her illness is asthma."}', '{"n":1,"note":"[dropped]"}'),
        ("*.illness", "Her illness is asthma.", "[dropped]"),
        ("*.illness", "Report an illness within a week.", None),
        ("look.illness", "Order not found", None),
        ("look.email", "No customer with that email.", None),
        ("look.email", "ref,email\nBK-1,", None),
        ("look.passport", "Her passport number is K7730912.", "Her passport number is [passport]."),
        ("look.name", "ref   BK-1\nname  Ada\nn  1", "ref   BK-1\nname  [name]\nn  1"),
        ("look.name", "Her name is Ada King, in 4B.", "Her name is [name], in 4B."),
        ("look.name", '{"customer":{"name":"Ada"}}', '{"customer":{"name":"[name]"}}'),
        ("look.name", '{"items":[{"name":"Jug"}],"shop_name":"Pots"}', None),
    ],
)
def test_words_that_name_a_field_are_masked_or_else_dropped(field, output, expected):
    rules = f"{{must_not_see: [{{field: '{field}'}}]}}"
    after = apply(rules, [USER, call("look"), result(output)])
    assert after[-1] == result(expected or output)
    assert apply(rules, after) == after


def test_instructions_that_speak_of_a_field_stay():
    rules = "{must_not_see: [{field: look.name}, {field: look.passport}]}"
    words = "Your name is Aria. If their passport is missing, ask. file_name: a.txt"
    assert apply(rules, [said(words, "system"), USER]) == [said(words, "system"), USER]


@pytest.mark.parametrize(
    "instructions",
    [
        "Refund. dob: {}. Never pay cash.",
        "DOB - {}, gold tier",
        "customer_dob: {}",
        "DOB = {} and gold tier",
        "Her dob is {}, so ask for the dob first.",
        'Customer: {{"dob": "{}"}} ok',
    ],
)
def test_a_value_after_its_key_in_the_instructions_is_hidden_everywhere(instructions):
    before = [said(instructions.format("1984-03-22"), "system"), said("Born 22 March 1984.")]
    assert apply(DOB, before) == [said(instructions.format("[dob]"), "system"), said("Born [dob].")]


@pytest.mark.parametrize("value", ["John Q. Public", "12 St. James Blvd. Apt 4, Leeds", "no"])
def test_a_value_in_words_ends_with_its_sentence(value):
    after = apply(DOB, [said(f"dob: {value}. Be kind.", "system"), USER])
    assert after[0]["content"] == "dob: [dob]. Be kind."


def test_the_same_key_in_the_data_of_another_tool_stays():
    messages = [USER, call("catalog"), result('{"name": "Glass jug"}')]
    assert apply("{must_not_see: [{field: look.name}]}", messages) == messages


@pytest.mark.parametrize("stored", ["1960-12-05", "1960-12-05T00:00:00Z", "5 December 1960"])
@pytest.mark.parametrize(
    "spelling",
    [
        "December 5, 1960",
        "Dec. 5th 1960",
        "5th of December, 1960",
        "05-DEC-60",
        "12/05/1960",
        "5/12/60",
        "5.12.1960",
        "1960/12/5",
        "19601205",
        "1960年12月5日",
        "5. Dezember 1960",
        "5 de diciembre de 1960",
        "1960-12-05",
    ],
)
def test_a_date_is_found_in_its_usual_spellings(stored, spelling):
    secrets = Secrets([Secret(field="look.dob")], [("look", json.dumps({"dob": stored}))])
    others = "not December 15, 1960, 25/12/1960, 5 December 1961 or 1960-12-06"
    assert masked_text(f"On {spelling}, {others}", secrets) == f"On [dob], {others}"


@pytest.mark.parametrize(
    ("key", "value", "text"),
    [
        ("name", "Will", "You will never refund. Will I get it? Ask «Will». «Will» called."),
        ("name", "Will", 'my name is «will», id «will»_7, {"by": "«will»", "will_call": 1}'),
        ("name", "Mark", "Mark the ticket, and mark it for «Mark»."),
        ("name", "Priya", "ask «priya» or «PRIYA»"),
        ("race", "Black", "he is «black»"),
        ("smokes", "yes", "Say yes to confirm."),
        ("birth_year", "1984", "Under the act of 1984, refund. She was born in «1984»."),
        ("tier", "status", '{"status": "of «status»"}'),
    ],
)
def test_a_common_word_is_hidden_only_where_it_is_the_value(key, value, text):
    secrets = Secrets([Secret(field=f"look.{key}")], [("look", json.dumps({key: value}))])
    plain = re.sub("[«»]", "", text)
    assert masked_text(plain, secrets) == re.sub("«.*?»", f"[{key}]", text)
    assert value not in masked_result("look", json.dumps({key: value}), secrets)
