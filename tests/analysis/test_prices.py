import subprocess
import sys
from datetime import UTC, date, datetime

import genai_prices
import pytest

from handoff_lens.analysis.prices import Usage, flat_price, price_of

DAY = date(2026, 7, 1)


def test_a_price_describes_its_rates():
    assert price_of("gpt-5.4", DAY).describe() == (
        "$2.50 in, $0.25 cached, $15.00 out per million tokens"
    )
    assert "$0.075 cached" in price_of("gpt-4o-mini", DAY).describe()
    assert "$6.25 cache write" in price_of("gpt-5.6", DAY).describe()


@pytest.mark.parametrize("model", ["gpt-4", "gpt-4.1", "gpt-5.4", "gpt-5.6", "claude-sonnet-4-5"])
@pytest.mark.parametrize("tokens", [5_000, 200_000, 200_001, 271_999, 272_000, 272_001, 900_000])
def test_costs_agree_with_the_price_list_on_both_sides_of_a_tier(model, tokens):
    usage = genai_prices.Usage(
        input_tokens=tokens, output_tokens=70, cache_read_tokens=2048, cache_write_tokens=500
    )
    noon = datetime(2026, 7, 1, 12, tzinfo=UTC)
    listed = genai_prices.calc_price(usage, model, genai_request_timestamp=noon).total_price
    assert price_of(model, DAY).cost(Usage(tokens, 70, 2048, 500)) == pytest.approx(float(listed))


def test_a_long_request_pays_the_higher_rate_on_all_its_tokens():
    assert price_of("gpt-5.4", DAY).cost(Usage(1_000_000, 0)) == pytest.approx(5)


def test_the_date_picks_the_price():
    assert price_of("o3", date(2025, 6, 9)).rates.input == 10
    assert price_of("o3", date(2025, 6, 10)).rates.input == 2


@pytest.mark.parametrize("name", [" GPT-4o", "gpt-4o-2024-08-06", "openai/gpt-4o", "openai:gpt-4o"])
def test_other_spellings_of_a_model_give_one_hashable_price(name):
    assert {price_of(name, DAY), price_of("gpt-4o", DAY)} == {flat_price(2.5, 10, 1.25)}


@pytest.mark.parametrize(
    "name",
    ["", "mine", "gpt-99", "gpt-5-nano-turbo", "claude-sonnet-4-5-mine", "acme/gpt-4o", "tts-1"],
)
def test_a_model_without_listed_token_rates_borrows_none(name):
    assert price_of(name, DAY) is None


def test_a_typed_price_discounts_the_cache_only_if_it_has_a_cached_rate():
    usage = Usage(input=2_000_000, output=1_000_000, cached=1_000_000, written=500_000)
    assert flat_price(2, 8).cost(usage) == 12
    assert flat_price(2, 8, cached=0).cost(usage) == 10
    assert flat_price(2, 8).describe() == "$2.00 in, $8.00 out per million tokens"


@pytest.mark.parametrize("rate", [-1, float("nan"), float("inf")])
def test_a_typed_rate_must_be_an_amount_of_money(rate):
    with pytest.raises(ValueError, match="zero or more"):
        flat_price(1, 1, rate)


def test_the_price_list_is_not_loaded_on_import():
    code = "import sys, handoff_lens.analysis.caching; print('genai_prices' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_an_openai_model_has_a_price_even_if_its_name_does_not_start_with_gpt():
    assert price_of("chatgpt-4o-latest", DAY) == flat_price(5, 15)


@pytest.mark.parametrize(
    ("name", "same_as"),
    [
        ("azure/gpt-4.1", "gpt-4.1"),
        ("azure/eu/gpt-4o-2024-08-06", "gpt-4o"),
        ("azure_ai/claude-haiku-4-5", "claude-haiku-4-5"),
        ("gemini/gemini-2.5-flash", "gemini-2.5-flash"),
        ("vertex_ai/gemini-2.0-flash-001", "gemini-2.0-flash"),
        ("litellm/anthropic/claude-sonnet-4-5", "claude-sonnet-4-5"),
        ("litellm/azure/gpt-4.1", "gpt-4.1"),
        ("bedrock/claude-sonnet-4-5", "claude-sonnet-4-5"),
    ],
)
def test_a_cloud_or_a_gateway_in_front_keeps_the_price(name, same_as):
    assert price_of(name, DAY) == price_of(same_as, DAY) is not None


@pytest.mark.parametrize(
    ("name", "rate"),
    [
        ("bedrock/anthropic.claude-sonnet-4-5-20250929-v1:0", 3.3),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", 3.3),
        ("global.anthropic.claude-sonnet-4-5-20250929-v1:0", 3),
        ("bedrock/converse/eu.anthropic.claude-opus-4-6-v1", 5.5),
        ("us.amazon.nova-pro-v1:0", 0.8),
        ("vertex_ai/claude-haiku-4-5@20251001", 1),
        ("vertex_ai/claude-3-5-sonnet-v2@20241022", 3),
    ],
)
def test_a_clouds_own_id_gets_that_clouds_rate(name, rate):
    assert price_of(name, DAY).rates.input == rate


@pytest.mark.parametrize(
    "name",
    ["azure/mine", "gemini/", "bedrock/", "litellm/acme/gpt-4o", "us.anthropic.claude-opus-4-6-x"],
)
def test_a_cloud_lends_no_price_to_an_unlisted_name(name):
    assert price_of(name, DAY) is None
