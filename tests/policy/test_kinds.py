"""Each kind of personal data is found however it is written, and look-alikes are not."""

import json

import pytest

from benchmarks.detectors import example
from handoff_lens.policy.kinds import KINDS
from handoff_lens.policy.masking import masked_text
from handoff_lens.policy.secrets import Secret, Secrets

EVERY_KIND = Secrets([Secret(kind=kind) for kind in KINDS])
VALUES = {
    "card": [
        "4111111111111111",
        "4111 1111 1111 1111",
        "4111\u00a01111\u00a01111\u00a01111",
        "4111\u202f1111\u202f1111\u202f1111",
        "5555-5555-5555-4444",
        "3782 822463 10005",
        "3782 8224 6310 005",
        "4111  1111 1111  1111",
        "4111 - 1111 - 1111 - 1111",
        "4111\u20111111\u20111111\u20111111",
    ],
    "iban": [
        "DE89370400440532013000",
        "DE89 3704 0044 0532 0130 00",
        "gb82 west 1234 5698 7654 32",
    ],
    "ssn": ["219-09-9999", "219 09 9999", "219\u201309\u20139999"],
    "email": [
        "ada@example.com",
        "Ada.L+shop@mail.example.co.uk",
        "zoë@exämple.org",
        "ada%40example.com",
    ],
    "phone": [
        "+1 415 555 0132",
        "+442079460958",
        "(415) 555-0132",
        "415-555-0132",
        "020 7946 0958",
        "415 555-0132",
        "415\u2011555\u20110132",
        "415-555-0132x12",
        "06 12 34 56 78",
    ],
    "api_key": ["sk-proj-" + "Ab1" * 10, "ghp_" + "Ab1" * 12, "AKIA" + "EXAMPLE0" * 2],
}
WRAPPINGS = {
    "alone": lambda value: value,
    "in a sentence": lambda value: f"Please use {value}, thanks.",
    "after an escaped line break": lambda value: json.dumps({"note": f"Use\n{value}\nthanks"}),
    "in JSON in JSON": lambda value: json.dumps({"output": json.dumps({"a": f'"{value}"'})}),
    "in a repr": lambda value: repr({"note": f"Use\t{value}"}),
}


@pytest.mark.parametrize("wrapping", WRAPPINGS)
@pytest.mark.parametrize(("kind", "value"), [(k, v) for k in VALUES for v in VALUES[k]])
def test_a_value_and_nothing_else_becomes_its_label(kind, value, wrapping):
    wrap = WRAPPINGS[wrapping]
    assert masked_text(wrap(value), EVERY_KIND) == wrap(f"[{kind}]")


@pytest.mark.parametrize(
    ("key", "value", "label"),
    [
        ("paid_with", 4111111111111111, "[card]"),
        ("ssn", 219099999, "[ssn]"),
        ("socialSecurityNumber", "219099999", "[ssn]"),
        ("AWS_SECRET_ACCESS_KEY", "a1b2c3d4/e5f6a7b8c9d0", "[api_key]"),
        ("phone_number", 4155550132, "[phone]"),
        ("homePhone", "4155550132", "[phone]"),
        ("api_key", "a1b2c3d4e5f6a7b8c9d0", "[api_key]"),
    ],
)
def test_a_json_number_or_a_value_known_by_its_key_is_found(key, value, label):
    masked = masked_text(json.dumps({key: value, "total": 12}), EVERY_KIND)
    assert json.loads(masked) == {key: label, "total": 12}


@pytest.mark.parametrize(
    ("before", "card"), [("For the order: ", "4111 1111 1111 1111"), ("VISA-", "4111111111111111")]
)
def test_a_card_is_not_mistaken_for_an_id(before, card):
    assert masked_text(before + card, EVERY_KIND) == f"{before}[card]"


def test_an_apostrophe_is_part_of_an_address_only_within_a_name():
    assert masked_text("s.o'brien@example.com, 'd@example.com'", EVERY_KIND) == "[email], '[email]'"


@pytest.mark.parametrize(
    "text",
    [
        "Order #W2378156, and order 112-4567890-1234567",
        '{"order_id": "4111111111111111"}',
        '{"product_id": "6086499569", "item_ids": [4155550132, 1008292230]}',
        "4111 1111 1111 1112 fails the checksum, as does DE88 3704 0044 0532 0130 00",
        "$1,299.00, -45.50, +12345678.90 and 0.4111111111111111",
        "2024-05-15T15:00:00+02:00, 15.05.2024, 05/15/2024 and 1715785200000",
        "123e4567-e89b-12d3-a456-426614174000 at 192.168.100.200",
        "logo@2x.png, react@18.2.0 and the task-management-overview-page",
        "from 4111-1111 1111-1111, at 4111.1111 1111.1111",
        "credit_card_4421486 on flight HAT136",
    ],
)
def test_orders_products_prices_and_dates_raise_no_alarm(text):
    assert EVERY_KIND.find(text) == []


def test_real_airline_conversations_hold_only_email_addresses(shared_data):
    runs = json.loads((shared_data / "sets" / "airline.json").read_text("utf-8"))
    texts = {json.dumps(message) for run in runs for message in run["traj"]}
    found = [(hit.rule.kind, t[hit.start : hit.end]) for t in texts for hit in EVERY_KIND.find(t)]
    assert {kind for kind, _ in found} == {"email"}
    assert len(found) == sum(text.count("@") for text in texts)


@pytest.mark.parametrize(
    ("kind", "text", "values"),
    [
        ("phone", '{"phones": ["2025550143", "2025550177"]}', ["2025550143", "2025550177"]),
        ("phone", '{"phone_numbers": [2025550143], "ids": [2025550177]}', ["2025550143"]),
        ("phone", "phone: 2025550143, 2025550177 is the order", ["2025550143"]),
        ("ssn", "SSN-219-09-9999", ["219-09-9999"]),
    ],
)
def test_a_label_covers_its_whole_list_and_may_end_in_a_hyphen(kind, text, values):
    assert [text[start:end] for start, end in dict.fromkeys(KINDS[kind].find(text))] == values
    masked = masked_text(text, EVERY_KIND)
    assert masked.count(f"[{kind}]") == len(values)
    assert not text.startswith("{") or json.loads(masked)


@pytest.mark.parametrize(
    "line",
    [
        "card {'cardNumber': '«4111 1111 1111 1112»'}",
        "card 用«4111111111111111»付款",
        "card name,card\nAda,«7000111122223333»",
        "iban 汇款至«GB82WEST12345698765432»。",
        "iban Your IBAN is «GB00 WEST 1234 5698 7654 32», thanks",
        "ssn | name | ssn |\n|---|---|\n| Ada | «219099999» |",
        "ssn Her social security number was «219099999».",
        "email 发到«li@shop.example»吧",
        "email try «ada at example dot org» next",
        "phone 电话：«１３９１２３４５６７８»",
        "phone Call us at «5550 1234».",
        "phone «(+33) 6 12 34 56 78»",
        "phone «0151 23456789»",
        "phone «0470 12 34 56»",
        "api_key 用«gsk_<A40>»登录",
        "api_key export PASSWORD=«swordfish»",
        "api_key The password is «tr0ub4dor&3».",
        "api_key Authorization: Bearer «<A40>»",
        "api_key redis://:«<A20>»@cache:6379",
        "api_key «-----BEGIN " + "PRIVATE KEY-----\n<A64>\n-----END PRIVATE KEY-----» here",
        "none {'requestId': '4111111111111111', 'gtin13': '4222222222222'}",
        "card Pay for this order: «4111111111111111»",
        "iban /pay?to=«GB82+WEST+1234+5698+7654+32»&x=1",
        "phone /sms?to=«%2B44%2020+7946+0958»&x=1",
        "none {'id': 'call_12345678', 'unit': 'worker@two.service'}",
        "phone {'phone': {'country': 'US', 'number': '«4155550132»'}}",
        "phone Try «+44 20 7946 0958». 3 tries failed",
        "ssn The SSN for Ann Lee is «219099999»",
        "api_key user: ann\npassword: «sunshine»\n",
        "none re_run_20240515T101500_final",
        "none name,trace_id\nexport,4111111111111111",
        "none git clone git@example.org:team/app.git",
        "none Call on 2026-03-02, or call 12.50 a fair price",
        "none The password is incorrect. Token: expired_or_not_valid_any_more",
        "none {'cache_key': '<H32>', 'password': null}",
    ],
)
def test_the_words_and_the_script_around_a_value_decide(line):
    assert example(line).is_right()
