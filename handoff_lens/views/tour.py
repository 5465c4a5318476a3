"""The tour: one idea and one picture a step, all computed from the comparison."""

from collections.abc import Callable
from dataclasses import dataclass

from ..analysis.alignment import by_source
from ..analysis.cautions import bill_gap
from ..analysis.column import Column
from ..analysis.verdict import KEEP, every_need, fault, trouble
from ..comparison import Comparison
from ..text.words import change, counted, listed, quote
from ..timeline import Moment, Timeline
from .findings import caution, scope_note
from .headers import legend, mode_name, source_bar
from .markup import Html, div, join, span, tag
from .money import money
from .rule_words import in_full
from .story import storyboard

_MOST_LISTED = 3
# More modes than this are laid out in smaller type, and their bars in two columns.
_FEW_MODES = 6


@dataclass(frozen=True)
class Tour:
    """`moment` is the request that the tour is about, and `runs` how many there are a month.

    `ranked` has every mode that Whole run ranks, and makes the choice. `picked` is how many of
    the columns the visitor chose, and one after those is the choice.
    """

    comparison: Comparison
    moment: Moment
    runs: int
    picked: int
    ranked: Comparison

    @property
    def agent(self) -> str:
        return self.moment.visit.agent

    @property
    def complete(self) -> list[Column]:
        """A run that stopped early is cheap only because it did less."""
        return [column for column in self.comparison.columns if not column.run.error]

    def monthly(self, column: Column) -> float:
        """Dollars or, without a price, tokens."""
        price = self.comparison.price
        one = column.billed(price) if price else column.input_tokens + column.output_tokens
        return one * self.runs

    def expense(self, column: Column) -> float:
        """For percentages, which must not set an estimate against a log's bill."""
        price, settings = self.comparison.price, self.comparison.settings
        return column.expense(price, settings) if price else column.fair_tokens

    def amount(self, value: float) -> str:
        return money(self.comparison, value) if self.comparison.price else f"{value:,.0f} tokens"


def _conversation(tour: Tour) -> Html:
    scenario = tour.comparison.scenario
    first = scenario.agents[0].name
    used = (
        v.agent
        for v in tour.comparison.timeline.delegations
        if v.parent and v.parent.agent == first
    )
    others = [*scenario.agents[0].delegates, *used]
    help_ = f", which can call on {listed(others)}" if others else ", which works alone"
    return _slide(
        "Someone is talking to an AI agent",
        f"The agent is {first}{help_}.",
        storyboard(tour.comparison.expectations, tour.moment),
    )


def _delegation(tour: Tour) -> Html:
    visit, expectations = tour.moment.visit, tour.comparison.expectations
    if visit.parent is None:
        lead = "Choose a handoff under Conversations to see what a second agent would be told."
        return _slide(f"{tour.agent} never passes work on", lead, div("hl-actor", tour.agent))
    needs = [
        need.label + _meaning(expectations.source(need)) for need in expectations.needs(tour.moment)
    ]
    secrets = [needle.text for needle in expectations.forbidden(visit.agent)]
    job = "The user's words, as the query" if visit.query_derived else "The job in short: the query"
    arrow = div("hl-arrow", div("", "What goes along?"), div("hl-arrow-line"))
    return _slide(
        f"Now {visit.parent.agent} passes the job to {visit.agent}",
        f"{visit.agent} knows only what it is handed. A setting, the mode, decides what.",
        div("hl-pair", div("hl-actor", visit.parent.agent), arrow, div("hl-actor", visit.agent)),
        div(
            "hl-tiles",
            _tile("plain", job, [quote(visit.query, 160)]),
            _tile("good", "It needs to know", needs) if needs else "",
            _tile("bad", "It must not see", secrets) if secrets else "",
        ),
    )


def _handed_over(tour: Tour) -> Html:
    key = tour.moment.key
    sizes = [column.tokens[key] for column in tour.comparison.columns if key in column.tokens]
    low, high = min(sizes, default=0), max(sizes, default=0)
    amount = f"{high:,}" if low == high else f"between {low:,} and {high:,}"
    rows = []
    for column in tour.comparison.columns:
        pieces = column.pieces(key)
        figure = f"{sum(by_source(pieces).values()):,}" if pieces else "never runs"
        rows.append(_bar_row(column, column.mode.gets, source_bar(pieces, high or 1), figure))
    return _slide(
        f"{tour.agent} is handed {amount} tokens",
        "Models bill by the token, which is a word or a piece of one. The mode sets how many.",
        _group("hl-bar-rows", rows),
        legend(),
    )


def _lost_or_leaked(tour: Tour) -> Html:
    columns = tour.comparison.columns
    broken = sum(bool(column.blocking) for column in columns)
    leaks = " or leaks a secret" if all(c.leaks == "passed" for c in columns) else ""
    checked = all(column.facts == "passed" for column in columns)
    fine = f"No mode loses a checked fact{leaks}" if checked else "Not every mode could be checked"
    title = f"{broken} of {counted(len(columns), 'mode')} {'goes' if broken == 1 else 'go'} wrong"
    careless = sum(bool(c.of_kind("personal-data")) and not c.blocking for c in columns)
    if broken and careless:
        title += f", and {careless} more {'sends' if careless == 1 else 'send'} personal data"
    lead = (
        "Hand over too little and facts are lost. Hand over too much and secrets leak. "
        "From here on, this is the whole conversation, with every handover in it."
    )
    for added in columns[tour.picked :]:
        lead += f" The best of all the modes is added: {added.mode.title}."
    return _slide(
        title if broken else fine,
        lead,
        _group("hl-tiles", [_outcome(tour, column) for column in columns]),
    )


def _cost(tour: Tour) -> Html:
    amounts = [tour.monthly(column) for column in tour.complete]
    low, high = min(amounts, default=0), max(amounts, default=0)
    start = "" if low == high else f"{tour.amount(low).removesuffix(' tokens')} to "
    columns = tour.comparison.columns
    model = tour.comparison.settings.model
    basis = "as billed at list price" if tour.comparison.price else "which has no known price"
    return _slide(
        f"A month comes to {start}{tour.amount(high)}" if amounts else "No mode finishes the job",
        f"For {counted(tour.runs, 'conversation')} like this one on {model}, {basis}.",
        _group("hl-bar-rows", [_cost_row(tour, column, high) for column in columns]),
        [caution(gap) for gap in map(bill_gap, columns) if gap],
    )


def _cost_row(tour: Tour, column: Column, most: float) -> Html:
    note = ""
    if column.blocking:
        note = f"✕ {trouble(column)}"
    elif not column.works:
        note = f"? {trouble(column)}"
    if column not in tour.complete:
        return _bar_row(column, note, div("hl-bar"), "unfinished")
    amount = tour.monthly(column)
    style = f"width:{amount / (most or 1):.1%};background:{column.mode.color}"
    return _bar_row(column, note, div("hl-bar", span("", style=style)), tour.amount(amount))


def _recommendation(tour: Tour) -> Html:
    verdict = tour.ranked.verdict
    best, sentence = verdict.best, verdict.sentence
    if best is None and verdict.to_try:
        advice = ["On Compare, ask a real model whether it still acts the same."]
        return _slide("Try it before you choose", sentence, _tile("plain", "Next", advice))
    if best is None:
        advice = [
            "On Compare, press Fit a policy. It writes a policy that says what each agent sees."
        ]
        return _slide("No mode works as it is", sentence, _tile("plain", "Next", advice))
    title = KEEP if best.mode.id == "as-recorded" else f"Use {best.mode.title}"
    amount, baseline = tour.monthly(best), tour.complete[0]
    figures = [(tour.amount(amount), "a month")]
    if best.mode != baseline.mode:
        what = "cost" if tour.ranked.price else "tokens"
        against = change(tour.expense(best), tour.expense(baseline))
        figures.append((against, f"in {what} against {baseline.mode.title}"))
    return _slide(
        title if verdict.checked else "Mark what is needed before you choose",
        sentence,
        div(
            "hl-winner hl-good" if verdict.is_earned else "hl-winner hl-plain",
            div("", mode_name(best.mode), div("", f"Hands over {best.mode.gets}")),
            (div("", tag("b", "hl-big", figure), div("", label)) for figure, label in figures),
        ),
        _policy(tour, best),
        list(map(caution, verdict.cautions)),
        div("hl-faint", f"For engineers: {best.mode.framework_name}, {best.mode.built_with}."),
        div("hl-faint", scope_note(tour.ranked)),
    )


def _policy(tour: Tour, best: Column) -> Html:
    policy = best.mode.policy
    agents = [tour.agent, *(agent.name for agent in tour.comparison.scenario.agents)]
    lines = [
        line
        for name in dict.fromkeys(agents)
        if policy
        for line in in_full(name, policy.rules_for(name))
    ]
    return (
        _tile("plain", "The policy is a short list of what each agent may see", lines)
        if lines
        else Html()
    )


def _outcome(tour: Tour, column: Column) -> Html:
    if not column.works:
        findings = column.blocking or column.guesses
        sign, tone = ("✕", "bad") if column.blocking else ("?", "plain")
        faults = dict.fromkeys(f"{sign} {fault(column.expectations, each)}" for each in findings)
        return _tile(tone, mode_name(column.mode), list(faults))
    checked = column.facts == "passed"
    lines = [f"✓ passes {every_need(column.expectations)}" if checked else "no fact was checked"]
    lines.append("✓ leaks nothing" if column.leaks == "passed" else "leaks were not checked")
    warnings = [f"! sends {each.about} to {each.agent}" for each in column.of_kind("personal-data")]
    warnings += ["! loses an image"] if column.loses_an_image else []
    if column.left_out.unstated and column.mode.id not in tour.comparison.trials.passed:
        warnings.insert(0, f"! try it first: it leaves out {column.left_out.words}")
    tone = "warn" if warnings else "good" if checked else "plain"
    return _tile(tone, mode_name(column.mode), [*lines, *warnings])


def _meaning(source: str) -> str:
    """What to say after a value, since a bare number means nothing to most people."""
    if source == "a stated need":
        return ""
    tool, _, field = source.partition(".")
    name = field.split(".")[-1].replace("_", " ")
    return f", the {name} from {tool}" if field else f", from {tool}"


def _slide(title: str, lead: str, *picture: str | list[Html]) -> Html:
    return div("hl-slide", tag("h2", "", title), tag("p", "", lead), div("hl-picture", *picture))


def _group(classes: str, modes: list[Html]) -> Html:
    return div(f"{classes} hl-many" if len(modes) > _FEW_MODES else classes, modes)


def _tile(tone: str, title: str, lines: list[str]) -> Html:
    rest = len(lines) - _MOST_LISTED
    shown = [*lines[:_MOST_LISTED], *([f"and {rest} more"] if rest > 0 else [])]
    return div(f"hl-tile hl-{tone}", tag("b", "", title), (div("", line[:200]) for line in shown))


def _bar_row(column: Column, note: str, bar: Html, figure: str) -> Html:
    name = join(mode_name(column.mode), div("hl-note", note))
    return div("hl-bar-row", div("", name), bar, tag("b", "", figure))


STEPS: dict[str, tuple[str, Callable[[Tour], Html]]] = {
    "conversation": ("The conversation", _conversation),
    "delegation": ("The handover", _delegation),
    "received": ("What goes along", _handed_over),
    "problems": ("Lost or leaked", _lost_or_leaked),
    "cost": ("The cost", _cost),
    "recommendation": ("The choice", _recommendation),
}


def steps_of(timeline: Timeline) -> list[str]:
    """Without a delegation there is nothing to hand over, price or choose."""
    return list(STEPS) if timeline.delegations else ["conversation", "delegation"]
