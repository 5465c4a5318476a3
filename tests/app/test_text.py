import pytest

from components.widgets.text import literal


@pytest.mark.parametrize("name", ["triage", "lookup_order.items.sku", "Query for desk 2", "账单"])
def test_ordinary_words_need_no_backticks_which_a_screen_reader_would_be_given(name):
    assert literal(name) == name


@pytest.mark.parametrize(
    "name", ["__init__", "a->b", "a -- b", "1. one", "www.x.org", "a@b.org", ":smile:", "*", "$x$"]
)
def test_what_markdown_would_rewrite_goes_in_a_code_span(name):
    assert literal(name) == f"` {name} `"
