"""One conversation of a set under several modes: the work that a worker process is given."""

import pickle
import zlib
from dataclasses import dataclass, field, replace

from ..analysis.column import Column, Outcome
from ..analysis.coverage import Key, rules_met
from ..analysis.expectations import Expectations
from ..analysis.findings import Finding
from ..analysis.findings.facts import PERSONAL_DATA
from ..analysis.needs import Need
from ..analysis.prices import Price
from ..analysis.spending import Spending, ToolCounts, spending_of, tool_counts
from ..analysis.tariff import tariff_of
from ..analysis.tokens import TokenCounter
from ..comparison import run_of
from ..core.errors import InputError
from ..importers import Imported
from ..importers.figure_notes import figure_notes_in
from ..modes import RECORDED, FrameworkId, Mode
from ..policy import Policy
from ..request import Api
from ..run import settings_for
from ..timeline import Timeline
from .details import Details, details_of
from .split import Split, tools_taken, with_splits

_KEPT_ADVICE = ("personal-data", "never-triggers", "breaks-cache")


@dataclass(frozen=True)
class Plan:
    """What to do with each conversation. `price` is for models that the price list lacks.

    With `details`, each conversation also keeps what `check` tells of it, and there a request
    over `max_tokens` is a failure.
    """

    modes: tuple[Mode, ...] = ()
    policy: Policy | None = None
    splits: tuple[Split, ...] = ()
    model: str | None = None
    api: Api | None = None
    price: Price | None = None
    framework: FrameworkId | None = None
    details: bool = False
    max_tokens: int | None = None

    @property
    def baseline(self) -> Mode:
        """The mode that the others are measured against."""
        return next((mode for mode in self.modes if mode.id == RECORDED.id), self.modes[0])

    def prepared(self, imported: Imported) -> tuple[Imported, Expectations]:
        imported = with_splits(imported, self.splits)
        return imported, Expectations(Timeline(imported.scenario), self.policy, imported.recorded)


@dataclass(frozen=True)
class Task:
    """`runs` has earlier replays by mode, compressed. With `keep_runs`, new ones are returned."""

    imported: Imported
    plan: Plan
    runs: dict[str, bytes] = field(default_factory=dict)
    keep_runs: bool = False


@dataclass(frozen=True)
class Costing:
    """What one run used. Without a price it has no `spending`."""

    tools: ToolCounts
    spending: Spending | None


@dataclass(frozen=True)
class Examined:
    """A conversation's outcome and costing in each mode, by the mode's id."""

    outcomes: dict[str, Outcome]
    costings: dict[str, Costing]
    models: tuple[str, ...]
    delegations: int
    rules_met: frozenset[Key]
    runs: dict[str, bytes] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    """The import's notes that bear on the totals."""
    has_asides: bool = False
    is_partial: bool = False
    """Whether the provider's server holds history that the recorded requests lack."""
    split_tools: frozenset[str] = frozenset()
    """The tools that the agent of a split calls."""
    details: Details | None = None


def examine(task: Task) -> Examined:
    plan = task.plan
    imported, expectations = plan.prepared(task.imported)
    settings = settings_for(imported.scenario, plan.model, plan.api)
    price = tariff_of(settings.all_models, plan.price)
    outcomes, costings, runs, counter = {}, {}, {}, TokenCounter()
    recorded, columns = imported.recorded, []
    # A pattern that is too slow shows itself here, before anything is replayed.
    expectations.check_rules()
    for mode in plan.modes:
        if mode.is_recorded and recorded is None:
            raise _not_recorded(mode, plan)
        if mode.id in task.runs:
            run = pickle.loads(zlib.decompress(task.runs[mode.id]))
        else:
            run = run_of(imported, expectations.timeline, mode, settings)
            if task.keep_runs and not (mode.is_recorded or mode.policy):
                runs[mode.id] = zlib.compress(pickle.dumps(run), 1)
        columns.append(Column(expectations, mode, run, counter))
        outcome = columns[-1].outcome(price, settings)
        outcomes[mode.id] = replace(outcome, findings=_causes(outcome.findings, expectations))
        spending = spending_of(columns[-1], price, settings) if price else None
        costings[mode.id] = Costing(tool_counts(run), spending)
    delegations = len(expectations.timeline.delegations)
    met = rules_met(expectations) if plan.policy else frozenset()
    return Examined(
        outcomes,
        costings,
        tuple(settings.all_models),
        delegations,
        met,
        runs,
        figure_notes_in(imported.notes),
        has_asides=bool(recorded and recorded.asides),
        is_partial=bool(recorded and any(each.request.is_partial for each in recorded.exchanges)),
        split_tools=tools_taken(imported.scenario, plan.splits),
        details=details_of(imported, columns, plan.max_tokens) if plan.details else None,
    )


def _not_recorded(mode: Mode, plan: Plan) -> InputError:
    if plan.splits:
        return InputError(f"'{mode.id}' cannot show a split, which changes the requests.")
    return InputError(
        f"'{mode.id}' needs a file that holds the real requests, such as a call log, and a call "
        "that was answered. Leave that mode out to count this conversation."
    )


def _causes(findings: tuple[Finding, ...], expectations: Expectations) -> tuple[Finding, ...]:
    """One finding for each cause, which keeps an outcome small."""
    causes: dict[object, Finding] = {}
    for finding in findings:
        is_open = finding.leaves_open or finding.is_guess
        if finding.blocking or is_open or finding.kind in _KEPT_ADVICE:
            key = finding.kind, finding.agent, finding.about
            causes.setdefault(key, replace(finding, about=_about(finding, expectations)))
    return tuple(causes.values())


def _about(finding: Finding, expectations: Expectations) -> str:
    """Each customer has another forbidden text, so leaks are grouped by its kind or field."""
    if finding.kind != "leak" or not finding.about.startswith("forbidden text"):
        return finding.about
    if hits := PERSONAL_DATA.find(finding.text):
        return expectations.about(finding.agent, hits[0].rule)
    needle, timeline = expectations.tracer.needle(finding.text), expectations.timeline
    origin = expectations.tracer.origin(needle, timeline.events)
    where = Need(needle, "stated", origin, timeline.moments[finding.request])
    return f"a forbidden text from {expectations.source(where)}" if origin else "a forbidden text"
