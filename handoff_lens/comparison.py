"""One conversation under several modes."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from os import PathLike

from .analysis.alignment import by_source
from .analysis.expectations import Expectations
from .analysis.prices import Price, price_of
from .column import Column
from .errors import InputError, unknown
from .importers import load_scenario
from .replay import replay, versions
from .replay.modes import DEFAULT_MODES, DEFAULT_WINDOW, Mode, pick_modes
from .request import Api, Json
from .run import DEFAULT_MODEL, Exchange, Settings
from .scenario import Scenario
from .timeline import Timeline
from .verdict import Verdict, judge

APIS: dict[Api, str] = {"chat": "Chat Completions", "responses": "Responses"}


@dataclass(frozen=True)
class Comparison:
    """`price` is None for a model that the price list does not have."""

    expectations: Expectations
    settings: Settings
    columns: tuple[Column, ...]
    price: Price | None

    @property
    def timeline(self) -> Timeline:
        return self.expectations.timeline

    @property
    def scenario(self) -> Scenario:
        return self.timeline.scenario

    @cached_property
    def verdict(self) -> Verdict:
        return judge(self.columns, self.expectations, self.price)

    @property
    def best(self) -> str | None:
        """The id of the cheapest mode with no blocking finding."""
        return self.verdict.best.mode.id if self.verdict.best else None

    @property
    def caveats(self) -> list[str]:
        """Where the token estimates are less sure than usual."""
        return list(dict.fromkeys(caveat for column in self.columns for caveat in column.caveats))

    def to_dict(self) -> Json:
        """What `handoff-lens compare --json` prints."""
        return {
            "title": self.scenario.title,
            "model": self.settings.model,
            "api": self.settings.api,
            "versions": versions(),
            "best": self.best,
            "reason": self.verdict.sentence,
            "needs": _needs(self.expectations),
            "runs": [_run(column, self.price) for column in self.columns],
        }


def compare(
    scenario: Scenario | str | PathLike[str],
    modes: str | Iterable[str | Mode] = DEFAULT_MODES,
    *,
    model: str = DEFAULT_MODEL,
    api: Api = "chat",
    window: int = DEFAULT_WINDOW,
) -> Comparison:
    """Replay a scenario, a file or a fixture under each mode. Raises InputError on bad input."""
    if api not in APIS:
        raise InputError(unknown("API", api, APIS))
    if not model.strip():
        raise InputError("the model's name is empty.")
    picked, settings = pick_modes(modes, window), Settings(model, api)
    timeline = Timeline(scenario if isinstance(scenario, Scenario) else load_scenario(scenario))
    expectations = Expectations(timeline)
    columns = (Column(expectations, mode, replay(timeline, mode, settings)) for mode in picked)
    return Comparison(expectations, settings, tuple(columns), price_of(model))


def _needs(expectations: Expectations) -> list[Json]:
    return [
        {"agent": v.agent, "delegation": v.delegation, "text": n.text, "inferred": n.inferred}
        for v in expectations.timeline.visits
        for n in expectations.needs(v)
    ]


def _run(column: Column, price: Price | None) -> Json:
    return {
        "mode": column.mode.id,
        "error": column.run.error,
        "input_tokens": column.input_tokens,
        "output_tokens": column.output_tokens,
        "cost": round(column.cost(price), 9) if price else None,
        "cost_with_caching": round(column.cost(price, caching=True), 9) if price else None,
        "findings": [{**asdict(each), "blocking": each.blocking} for each in column.findings],
        "caveats": list(column.caveats),
        "requests": [_request(column, exchange) for exchange in column.run.exchanges],
    }


def _request(column: Column, exchange: Exchange) -> Json:
    key = exchange.moment
    count = column.count(key)
    return {
        "id": key,
        "agent": exchange.agent,
        "delegation": exchange.delegation,
        "input_tokens": count.total,
        "output_tokens": column.usage[key].output,
        "cached_tokens": column.cache[key].cached,
        "cache": column.cache[key].why,
        "tokens_by_source": by_source(column.pieces(key)),
        "tokens_by_message": [sum(parts) for parts in count.parts],
        "tokens_outside_messages": count.tools + count.overhead,
        "body": exchange.request.body,
    }
