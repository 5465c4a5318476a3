"""One conversation under several modes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike

from .analysis.alignment import Piece, align, by_source
from .analysis.tokens import TokenCounter
from .errors import InputError, unknown
from .importers import load_scenario
from .replay import replay, versions
from .replay.modes import DEFAULT_MODES, Mode, pick_modes
from .request import Api, Json
from .run import DEFAULT_MODEL, Exchange, Run, Settings
from .scenario import Scenario
from .timeline import Timeline

APIS: dict[Api, str] = {"chat": "Chat Completions", "responses": "Responses"}


class Column:
    """One mode's run, counted."""

    def __init__(self, timeline: Timeline, mode: Mode, run: Run) -> None:
        self.timeline = timeline
        self.mode = mode
        self.run = run
        self._counter = TokenCounter()
        self.tokens: dict[str, int] = {}
        """Input tokens of each request, by its moment."""
        self.caveats: dict[str, None] = {}
        for exchange in run.exchanges:
            count = self._counter.count(exchange.request)
            self.tokens[exchange.moment] = count.total
            self.caveats |= dict.fromkeys(count.caveats)

    @property
    def input_tokens(self) -> int:
        return sum(self.tokens.values())

    def tokens_by_agent(self) -> Counter[str]:
        totals: Counter[str] = Counter()
        for exchange in self.run.exchanges:
            totals[exchange.agent] += self.tokens[exchange.moment]
        return totals

    def pieces(self, moment: str) -> list[Piece]:
        """One request cut into its parts. Empty if this mode made no such request."""
        exchange = self.run.by_moment.get(moment)
        if exchange is None:
            return []
        return align(self.timeline, self.run, exchange, self._counter.count(exchange.request))

    def to_dict(self) -> Json:
        return {
            "mode": self.mode.id,
            "error": self.run.error,
            "input_tokens": self.input_tokens,
            "caveats": list(self.caveats),
            "requests": [self._request(exchange) for exchange in self.run.exchanges],
        }

    def _request(self, exchange: Exchange) -> Json:
        count = self._counter.count(exchange.request)
        return {
            "id": exchange.moment,
            "agent": exchange.agent,
            "delegation": exchange.delegation,
            "input_tokens": count.total,
            "tokens_by_source": by_source(self.pieces(exchange.moment)),
            "tokens_by_message": [sum(parts) for parts in count.parts],
            "tokens_outside_messages": count.tools + count.overhead,
            "body": exchange.request.body,
        }


@dataclass(frozen=True)
class Comparison:
    timeline: Timeline
    settings: Settings
    columns: tuple[Column, ...]

    @property
    def scenario(self) -> Scenario:
        return self.timeline.scenario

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
            "runs": [column.to_dict() for column in self.columns],
        }


def compare(
    scenario: Scenario | str | PathLike[str],
    modes: str | Iterable[str | Mode] = DEFAULT_MODES,
    *,
    model: str = DEFAULT_MODEL,
    api: Api = "chat",
) -> Comparison:
    """Replay a scenario, a file or a fixture under each mode. Raises InputError on bad input."""
    if api not in APIS:
        raise InputError(unknown("API", api, APIS))
    if not model.strip():
        raise InputError("the model's name is empty.")
    picked, settings = pick_modes(modes), Settings(model, api)
    timeline = Timeline(scenario if isinstance(scenario, Scenario) else load_scenario(scenario))
    columns = (Column(timeline, mode, replay(timeline, mode, settings)) for mode in picked)
    return Comparison(timeline, settings, tuple(columns))
