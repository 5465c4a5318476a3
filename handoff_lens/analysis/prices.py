"""What tokens cost, from the price list that ships inside genai-prices."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from datetime import UTC, date, datetime, time
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice, Provider, TieredPrices

_MILLION = 1_000_000
# Vertex puts a snapshot behind "@", and sometimes a revision before it.
_SNAPSHOT = re.compile(r"(-(\d{4}-\d\d-\d\d|\d{8}|00\d|latest)|(-v\d)?@(\d{8}|latest|default))$")
# These pass a request on to the provider that is named next.
_GATEWAYS = re.compile(r"^((litellm|litellm_proxy|any-llm)[/:])+")
# What LiteLLM, LangChain and Pydantic AI call each cloud, by its id in the price list.
_CLOUDS = {
    "aws": re.compile(r"aws|arn|bedrock([_-]converse)?"),
    "azure": re.compile(r"azure([_-](ai|openai))?"),
    "google": re.compile(r"gemini|models|vertex(_?ai(_beta)?)?|google([_-][a-z_]+)?"),
}
# A Bedrock id starts with an optional region and a vendor, as in us.anthropic.claude-opus-5.
_BEDROCK_VENDOR = re.compile(r"^([a-z-]+\.){1,2}(?=[a-z])")
_BEDROCK_REVISION = re.compile(r"-v\d+(:\d+)?$|-\d+:\d+$")


@dataclass(frozen=True)
class Usage:
    """The tokens of one request. `cached` and `written` are parts of `input`, as on the bill."""

    input: int
    output: int
    cached: int = 0
    written: int = 0


@dataclass(frozen=True)
class Rates:
    """Dollars per million tokens. Without a rate of its own, cache traffic is plain input."""

    input: float
    output: float
    cached: float | None = None
    written: float | None = None

    def cost(self, usage: Usage) -> float:
        plain = usage.input - usage.cached - usage.written
        return (
            plain * self.input
            + usage.cached * (self.input if self.cached is None else self.cached)
            + usage.written * (self.input if self.written is None else self.written)
            + usage.output * self.output
        ) / _MILLION

    def describe(self) -> str:
        rates = {
            "in": self.input,
            "cached": self.cached,
            "cache write": self.written,
            "out": self.output,
        }
        return ", ".join(f"{_dollars(r)} {label}" for label, r in rates.items() if r is not None)


@dataclass(frozen=True)
class Price:
    """A model's rates. Each tier is a number of input tokens and the rates above it, ascending."""

    rates: Rates
    tiers: tuple[tuple[int, Rates], ...] = ()

    def cost(self, usage: Usage) -> float:
        """Dollars for one request."""
        return self.rates_at(usage.input).cost(usage)

    def rates_at(self, tokens: int) -> Rates:
        """A long request pays its tier's rates on all of its tokens."""
        return next((rates for start, rates in reversed(self.tiers) if tokens > start), self.rates)

    def describe(self) -> str:
        """The rates of a request that reaches no tier."""
        return f"{self.rates.describe()} per million tokens"


def price_of(model: str, when: date | None = None) -> Price | None:
    """The list price on a day, today by default. None unless the list names this very model."""
    found = _find(model)
    if found is None:
        return None
    # A fixed hour, so that a provider's off-peak rates do not make a result depend on the clock.
    listed = found[1].get_prices(datetime.combine(when or date.today(), time(12), UTC))
    if listed.input_mtok is None or listed.output_mtok is None or listed.requests_kcount:
        return None
    tiers = tuple((start, _rates(listed, start + 1)) for start in _tier_starts(listed))
    return Price(_rates(listed, 0), tiers)


def flat_price(input: float, output: float, cached: float | None = None) -> Price:
    """A price from dollars per million tokens. Without `cached`, the cache gives no discount."""
    rates = Rates(input, output, cached)
    if not all(0 <= rate < math.inf for rate in astuple(rates) if rate is not None):
        raise ValueError("a price must be a number of dollars, zero or more")
    return Price(rates)


@lru_cache(maxsize=256)
def provider_of(model: str) -> str | None:
    """The id of the provider that lists this model, such as `openai`."""
    found = _find(model)
    return found[0].id if found else None


def _find(model: str) -> tuple[Provider, ModelInfo] | None:
    for provider, name in _providers(_GATEWAYS.sub("", model.strip().lower())):
        for listed in provider.models:
            if _is_named(listed, name):
                return provider, listed
    return None


def _providers(model: str) -> Iterator[tuple[Provider, str]]:
    """Who may sell `model`, and under what name. `openai/gpt-4o` names its provider."""
    # Only pages that show a cost pay for loading the list.
    from genai_prices.data import providers

    by_id = {provider.id: provider for provider in providers}
    seller, name = _seller(model)
    if seller in by_id:
        yield by_id[seller], name
        # A cloud charges the maker's price for a model that it does not list itself.
        for maker in by_id[seller].fallback_model_providers or ():
            yield by_id[maker], name
        if seller == "aws":
            yield by_id["anthropic"], _bare(name)
    for provider in providers:
        # OpenAI lists models, such as codex-mini, that its own name pattern misses.
        if provider.id == "openai" or (
            provider.model_match and provider.model_match.is_match(model)
        ):
            yield provider, model


def _seller(model: str) -> tuple[str, str]:
    """Split a name into the id of the provider that it names, if any, and the rest."""
    if _BEDROCK_VENDOR.match(model):
        return "aws", model
    prefix, *rest = re.split("[/:]", model, maxsplit=1)
    if not rest:
        return "", model
    for cloud, spelling in _CLOUDS.items():
        if spelling.fullmatch(prefix):
            # A region or a route can stand between, as in bedrock/converse/.
            return cloud, rest[0].rpartition("/")[2]
    return prefix, rest[0]


def _is_named(listed: ModelInfo, name: str) -> bool:
    """The list also matches by prefix, which would lend a price to any name that starts alike."""
    if not (listed.is_match(name) or listed.is_match(name.replace("@", "-"))):
        return False
    names = {listed.id, *_names(listed.match)}
    # Bedrock's ids differ by region, which the match has already told apart.
    if _BEDROCK_VENDOR.match(name):
        return _bare(name) in map(_bare, names)
    return not names.isdisjoint({name, _SNAPSHOT.sub("", name)})


def _bare(name: str) -> str:
    """Strip a Bedrock id of its region, vendor, date and revision."""
    return _SNAPSHOT.sub("", _BEDROCK_REVISION.sub("", _BEDROCK_VENDOR.sub("", name)))


def _names(clause: object) -> Iterator[str]:
    """The names that a match clause spells out."""
    for key in ("equals", "starts_with", "contains"):
        if name := getattr(clause, key, None):
            yield name.lower()
    for option in getattr(clause, "or_", ()):
        yield from _names(option)


def _tier_starts(listed: ModelPrice) -> list[int]:
    rates = listed.input_mtok, listed.output_mtok, listed.cache_read_mtok, listed.cache_write_mtok
    return sorted({tier.start for rate in rates for tier in getattr(rate, "tiers", ())})


def _rates(listed: ModelPrice, tokens: int) -> Rates:
    return Rates(
        input=_rate(listed.input_mtok, tokens) or 0.0,
        output=_rate(listed.output_mtok, tokens) or 0.0,
        cached=_rate(listed.cache_read_mtok, tokens),
        written=_rate(listed.cache_write_mtok, tokens),
    )


def _rate(rate: Decimal | TieredPrices | None, tokens: int) -> float | None:
    if rate is None:
        return None
    if isinstance(rate, Decimal):
        return float(rate)
    return float(next((t.price for t in reversed(rate.tiers) if tokens > t.start), rate.base))


def _dollars(rate: float) -> str:
    """Cents always, and smaller digits where the rate has them."""
    return "$" + re.sub(r"0{1,4}$", "", f"{rate:,.6f}")
