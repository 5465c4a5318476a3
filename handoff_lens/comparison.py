"""One conversation under several modes."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from os import PathLike

from propcache import cached_property

from .analysis.alignment import by_source
from .analysis.column import Column
from .analysis.expectations import Expectations
from .analysis.prices import Price, price_of
from .analysis.verdict import Verdict, judge
from .errors import InputError, unknown
from .importers import Imported, load
from .modes import DEFAULT_MODES, DEFAULT_WINDOW, Mode, pick_modes
from .replay import replay, versions
from .request import Api, Json
from .run import Exchange, Run, Settings, settings_for
from .scenario import Scenario
from .timeline import Timeline

APIS: dict[Api, str] = {"chat": "Chat Completions", "responses": "Responses"}
MONTHLY_RUNS = 100_000


@dataclass(frozen=True)
class Comparison:
    """One conversation's columns, and the verdict on them.

    `price` is None for a model that the price list does not have. It is `unfinished` while more
    columns are still being replayed.
    """

    expectations: Expectations
    settings: Settings
    columns: tuple[Column, ...]
    price: Price | None
    unfinished: bool = False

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

    def is_winner(self, column: Column) -> bool:
        """Whether to show it as the best, which takes every column and some need to check."""
        return column is self.verdict.best and self.verdict.checked and not self.unfinished

    def to_dict(self) -> Json:
        """What `handoff-lens compare --json` prints."""
        return {
            "title": self.scenario.title,
            "model": self.settings.model,
            "api": self.settings.api,
            "versions": versions(),
            "best": self.best,
            "reason": self.verdict.sentence,
            "cautions": list(self.verdict.cautions),
            "needs": _needs(self.expectations),
            "runs": [_run(column, self.price) for column in self.columns],
        }


def compare(
    scenario: Scenario | Imported | str | PathLike[str],
    modes: str | Iterable[str | Mode] = DEFAULT_MODES,
    *,
    model: str | None = None,
    api: Api | None = None,
    window: int = DEFAULT_WINDOW,
) -> Comparison:
    """Replay a scenario, a file or a fixture under each mode. Raises InputError on bad input.

    The model and API default to those of a log's real requests, or to gpt-5.4 on Chat Completions.
    """
    if api not in (None, *APIS):
        raise InputError(unknown("API", str(api), APIS))
    if model is not None and not model.strip():
        raise InputError("the model's name is empty.")
    picked, imported = pick_modes(modes, window), _imported(scenario)
    usual = settings_for(imported.recorded)
    settings = Settings(model or usual.model, api or usual.api)
    expectations = Expectations(Timeline(imported.scenario))
    runs = (_run_of(expectations.timeline, mode, settings, imported.recorded) for mode in picked)
    columns = (Column(expectations, mode, run) for mode, run in zip(picked, runs, strict=True))
    return Comparison(expectations, settings, tuple(columns), price_of(settings.model))


def _run_of(timeline: Timeline, mode: Mode, settings: Settings, recorded: Run | None) -> Run:
    if not mode.is_recorded:
        return replay(timeline, mode, settings)
    if recorded is None:
        raise InputError(
            f"'{mode.id}' needs a file that holds the real requests, such as a call log."
        )
    return recorded


def _imported(source: Scenario | Imported | str | PathLike[str]) -> Imported:
    if isinstance(source, Scenario):
        return Imported(source, "scenario")
    return source if isinstance(source, Imported) else load(source)


def _needs(expectations: Expectations) -> list[Json]:
    return [
        {"agent": v.agent, "delegation": v.delegation, "text": n.text, "inferred": n.inferred}
        for v in expectations.timeline.visits
        for n in expectations.needs(v)
    ]


def _run(column: Column, price: Price | None) -> Json:
    outcome = column.outcome(price)
    keys = ("mode", "error", "input_tokens", "output_tokens", "cost", "cost_with_caching")
    return {
        **{key: getattr(outcome, key) for key in keys},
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
        "billed_input_tokens": exchange.billed_tokens,
        "output_tokens": column.usage[key].output,
        "cached_tokens": column.cache[key].cached,
        "cache": column.cache[key].why,
        "tokens_by_source": by_source(column.pieces(key)),
        "tokens_by_message": [sum(parts) for parts in count.parts],
        "tokens_outside_messages": count.tools + count.overhead,
        "body": exchange.request.body,
    }
