import json

import pytest

from handoff_lens.core.lexicon import Lexicon
from handoff_lens.core.search import Haystack, Needle


def quoted(text, times):
    for _ in range(times):
        text = json.dumps({"output": text})
    return text


@pytest.mark.parametrize(
    ("needle", "text"),
    [
        ("18 Alder Row", "to 18  ALDER\nrow."),
        ("4111 1111 1111 1111", "card4111111111111111"),
        ("4111111111111111", "4111 1111 1111 1111"),
        ('"id": 7', '{"id":7}'),
        ("42", "[41,42,43]"),
        ("129", "129.00"),
        ("7731", "订单7731号"),
        ("账单", "我的账单呢"),
        ("Zoë", "ZOE\u0308"),
        ("$12", "a $12 fee"),
        ("4111 1111 1111 1111", "4111-1111-1111-1111"),
        ("4111-1111-1111-1111", "4111111111111111"),
        ("98,500", '{"salary": 98500}'),
        ("1200", "Refund $1,200, please"),
        ("$1,200", "$1200"),
        ("19.9", "the 19.90 fee"),
        ("200", "[100,200,300]"),
        ("500", "ann,12,500"),
        ("O'Brien", quoted("O’Brien", 1)),
        ("O’Brien", "O'Brien"),
        ("ann@ex.com", "Write to ann@ex.com."),
        ("a+b (c)", "so a+b (c) holds"),
    ],
)
def test_a_text_is_found_through_case_and_spacing(needle, text):
    assert Needle(needle).is_in(Haystack(text))


@pytest.mark.parametrize("times", [1, 2, 3])
@pytest.mark.parametrize(
    "needle", ["Zoë Müller", 'the "blue" one', "C:\\new", "a\nb", "🔑 key", "Friday"]
)
def test_a_text_is_found_through_json_escaping(needle, times):
    assert Needle(needle).is_in(Haystack(quoted(f"“line”\n{needle}\tend", times)))


@pytest.mark.parametrize(
    ("needle", "text"),
    [
        ("42", "1423"),
        ("42", "3.42"),
        ("42", "42.5"),
        ("42", "4 2"),
        ("500", "the 1,500 dollar order"),
        ("3", "3,250.00"),
        ("1200", "1,200,000"),
        ("19.9", "19.901"),
        ("ann@ex.com", "ann@ex.com.au"),
        ("ann@ex.com", "jo.ann@ex.com"),
        ("42", "call_x42y"),
        ("Ann", "Annual"),
        ("18 Alder Row", "118 Alder Row"),
        ("Zo", quoted("Zoë", 1)),
    ],
)
def test_part_of_a_word_or_number_is_no_match(needle, text):
    assert not Needle(needle).is_in(Haystack(text))


def test_a_match_after_a_near_miss_is_found_where_it_is():
    assert list(Needle("42").spans("1423 or 42")) == [(8, 10)]


def test_many_texts_are_found_exactly_where_each_would_be_alone():
    values = [
        "18 Alder Row",
        "4111 1111 1111 1111",
        "42",
        "129",
        "19.9",
        "7731",
        "账单",
        "Zoë Müller",
        "$12",
        "98,500",
        "O'Brien",
        "Ann",
        "ann@ex.com",
        "+1 415 555",
        "a+b (c)",
        "C:\\new",
        'the "blue" one',
        "🔑",
        "İzmir",
        "Straße",
        "x",
    ]
    text = (
        "to 18  ALDER\nrow, card4111-1111-1111-1111, 1423 [41,42] 129.00 19.90 订单7731号 "
        "我的账单呢 "
        "ZOE\u0308 MÜLLER Zoë Müller $12 98500 O’Brien Annual ann@ex.com.au ann@ex.com +1 415555 "
        'a+b (c) c:\\new The "Blue" one 🔑 İzmir Straße x'
    )
    for depth in range(3):
        sent = quoted(text, depth)
        alone = {(span, value) for value in values for span in Needle(value).spans(sent)}
        assert set(Lexicon(values).find(sent)) == alone
