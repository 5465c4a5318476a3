"""One conversation under several modes."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from os import PathLike

from propcache import cached_property

from .analysis.alignment import by_source
from .analysis.best import NO_TRIALS, Trials
from .analysis.column import Column, Outcome
from .analysis.expectations import Expectations
from .analysis.prices import Price
from .analysis.tariff import tariff_of
from .analysis.tokens import is_rough
from .analysis.verdict import Judge, Verdict
from .core.dialects import Json
from .core.errors import InputError, unknown
from .importers import Imported, load
from .modes import (
    DEFAULT_FRAMEWORK,
    DEFAULT_MODES,
    DEFAULT_THRESHOLD,
    DEFAULT_WINDOW,
    FRAMEWORKS,
    RECORDED,
    FrameworkId,
    Mode,
    pick_modes,
)
from .modes.mix import check_agents, check_delegations
from .modes.mode import WITH_POLICY
from .policy import Policy, PolicyError
from .replay import replay, versions
from .replay.predict import predict
from .request import Api
from .run import Exchange, Run, Settings, settings_for
from .scenario import Scenario
from .timeline import Timeline

APIS: dict[Api, str] = {"chat": "Chat Completions", "responses": "Responses"}
MONTHLY_RUNS = 100_000


@dataclass(frozen=True)
class Comparison:
    """One conversation's columns, and the verdict on them.

    `price` is None for a model that the price list does not have. It is `unfinished` while more
    columns are still being replayed. The verdict stays within `framework`, if there is one.
    """

    expectations: Expectations
    settings: Settings
    columns: tuple[Column, ...]
    price: Price | None
    unfinished: bool = False
    framework: FrameworkId | None = None
    trials: Trials = NO_TRIALS

    @property
    def timeline(self) -> Timeline:
        return self.expectations.timeline

    @property
    def scenario(self) -> Scenario:
        return self.timeline.scenario

    @property
    def judge(self) -> Judge:
        return Judge(self.expectations, self.settings, self.price, self.framework, self.trials)

    @cached_property
    def verdict(self) -> Verdict:
        return self.judge.verdict(self.columns)

    @property
    def best(self) -> str | None:
        """The id of the cheapest mode that works and has earned a recommendation."""
        return self.verdict.best.mode.id if self.verdict.best else None

    @property
    def caveats(self) -> list[str]:
        """Where the token estimates are less sure than usual."""
        return list(dict.fromkeys(caveat for column in self.columns for caveat in column.caveats))

    @property
    def is_rough(self) -> bool:
        """Whether some model is of a maker whose way of counting tokens is not modelled."""
        return any(map(is_rough, self.settings.all_models))

    def is_winner(self, column: Column) -> bool:
        """Whether to show it as the best, which takes every column and some need to check."""
        return column is self.verdict.best and self.verdict.is_earned and not self.unfinished

    def is_to_try(self, column: Column) -> bool:
        """Whether to mark it as "try it first"."""
        return column in self.verdict.to_try and not self.unfinished

    def to_dict(self) -> Json:
        """What `handoff-lens compare --json` prints."""
        return {
            "title": self.scenario.title,
            "model": self.settings.model,
            "api": self.settings.api,
            "versions": versions(),
            "best": self.best,
            "try_first": [column.mode.id for column in self.verdict.to_try],
            "best_by_framework": {
                name: column.mode.id if column else None
                for name, column in self.verdict.by_framework.items()
            },
            "framework": self.framework,
            "models": {a.name: self.settings.model_of(a.name) for a in self.scenario.agents},
            "cost_is_rough": self.is_rough,
            "reason": self.verdict.sentence,
            "cautions": list(self.verdict.cautions),
            "needs": _needs(self.expectations),
            "runs": [
                _run(column, column.outcome(self.price, self.settings)) for column in self.columns
            ],
        }


def compare(
    scenario: Scenario | Imported | str | PathLike[str],
    modes: str | Iterable[str | Mode] | None = None,
    *,
    model: str | None = None,
    api: Api | None = None,
    window: int = DEFAULT_WINDOW,
    threshold: int = DEFAULT_THRESHOLD,
    policy: Policy | str | PathLike[str] | None = None,
    framework: FrameworkId | None = None,
) -> Comparison:
    """Replay a scenario, a file or a fixture under each mode. Raises InputError on bad input.

    The models and API default to the conversation's own, or to gpt-5.4 on Chat Completions. What
    a `policy` forbids is checked in every mode, and those whose id ends in `+policy` apply it.
    The verdict stays within `framework`, which defaults to the one that wrote a log.
    """
    if api not in (None, *APIS):
        raise InputError(unknown("API", str(api), APIS))
    if framework not in (None, *FRAMEWORKS):
        raise InputError(unknown("framework", str(framework), FRAMEWORKS))
    if model is not None and not model.strip():
        raise InputError("the model's name is empty.")
    try:
        rules = policy if policy is None or isinstance(policy, Policy) else Policy.load(policy)
        imported = _imported(scenario)
        usual = default_modes(imported, framework or imported.framework, with_policy=bool(rules))
        picked = pick_modes(usual if modes is None else modes, window, rules, threshold)
        settings = settings_for(imported.scenario, model, api)
        expectations = Expectations(Timeline(imported.scenario), rules, imported.recorded)
        # A pattern that is too slow shows itself here, before anything is replayed.
        expectations.check_rules()
    except PolicyError as error:
        raise InputError(str(error)) from None
    for mode in picked:
        check_mix(mode, expectations.timeline)
    columns = tuple(
        Column(expectations, mode, run_of(imported, expectations.timeline, mode, settings))
        for mode in picked
    )
    within = verdict_framework(picked, framework, imported.framework)
    return Comparison(
        expectations, settings, columns, tariff_of(settings.all_models), False, within
    )


def default_modes(
    imported: Imported, framework: FrameworkId | None, *, with_policy: bool = False
) -> list[str]:
    """The ids of the modes to compare when none is named, for every page and command.

    The first is the baseline: a log's own requests, or else the mode that passes everything. A
    policy is tried on the baseline, beside the two stock modes that cut the most.
    """
    usual = FRAMEWORKS[framework].usual_modes if framework else DEFAULT_MODES
    baseline = RECORDED.id if imported.recorded else usual[0]
    if imported.scenario.compare_summaries:
        usual = (*usual, FRAMEWORKS[framework or DEFAULT_FRAMEWORK].summary_mode)
    if with_policy:
        return [baseline, *usual[-2:], baseline + WITH_POLICY]
    return list(dict.fromkeys([baseline, *usual]))


def ranked_modes(
    offered: Iterable[Mode],
    picked: Sequence[Mode],
    framework: FrameworkId | None,
    policy: Policy | None,
) -> list[Mode]:
    """The modes that "all" ranks: those picked, and each one on offer that the user could adopt.

    With a policy, each is ranked both with and without it. The picked baseline stays first.
    """
    adoptable = [mode for mode in offered if mode.is_open_to(framework)]
    modes = [*picked[:1], *adoptable, *picked]
    if policy:
        modes += [mode.with_policy(policy) for mode in modes]
    return list({mode.id: mode for mode in modes}.values())


def verdict_framework(
    modes: Iterable[Mode], asked: FrameworkId | None, logged: FrameworkId | None
) -> FrameworkId | None:
    """The framework to recommend within: the one asked for, or a log's own if it is compared."""
    if asked is None and any(mode.framework == logged for mode in modes):
        return logged
    return asked


def check_mix(mode: Mode, timeline: Timeline) -> None:
    """Refuse a mix that does not suit a conversation. Any other mode passes."""
    check_agents(mode, timeline.sub_agents)
    check_delegations(mode, timeline.pairs)


def run_of(imported: Imported, timeline: Timeline, mode: Mode, settings: Settings) -> Run:
    if not mode.is_recorded:
        return replay(timeline, mode, settings)
    if imported.recorded is None:
        raise InputError(
            f"'{mode.id}' needs a file that holds the real requests, such as a call log."
        )
    if mode.policy is None:
        return imported.recorded
    return predict(imported.recorded, mode.id, mode.policy)


def _imported(source: Scenario | Imported | str | PathLike[str]) -> Imported:
    if isinstance(source, Scenario):
        return Imported(source, "scenario")
    return source if isinstance(source, Imported) else load(source)


def _needs(expectations: Expectations) -> list[Json]:
    return [
        {
            "agent": v.agent,
            "delegation": v.delegation,
            "text": n.text,
            "inferred": n.inferred,
            "request": n.moment.key,
        }
        for v in expectations.timeline.visits
        for n in expectations.needs(v)
    ]


def _run(column: Column, outcome: Outcome) -> Json:
    keys = ("mode", "error", "input_tokens", "output_tokens", "cost", "cost_with_caching")
    return {
        **{key: getattr(outcome, key) for key in keys},
        "aside_input_tokens": outcome.input_tokens - sum(column.tokens.values()),
        "state": outcome.state,
        "facts": outcome.facts,
        "leaks": outcome.leaks,
        "leaves_out": outcome.left_out.words,
        "findings": [{**asdict(each), "blocking": each.blocking} for each in column.findings],
        "caveats": list(column.caveats),
        "requests": [_request(column, exchange) for exchange in column.run.exchanges],
        "asides": [
            {"beside": each.moment, "caller": each.receiver_name, "body": each.request.body}
            for each in column.run.asides
        ],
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
