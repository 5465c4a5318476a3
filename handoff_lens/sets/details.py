"""What `check` tells of one conversation, beyond what an audit adds up. It holds no secret."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..analysis.cautions import about_the_log
from ..analysis.column import Column, State
from ..analysis.coverage import named
from ..analysis.expectations import Expectations
from ..analysis.findings import Finding
from ..importers import Imported
from .redaction import redacted


@dataclass(frozen=True)
class ModeCheck:
    """One conversation under one mode. `over_budget` has a sentence for each such request."""

    mode: str
    state: State
    facts: State
    leaks: State
    largest_request: int
    findings: tuple[Finding, ...]
    over_budget: tuple[str, ...]


@dataclass(frozen=True)
class Details:
    """`idle_rules` are the conversation's own that matched nothing. `notes` are its import's."""

    modes: tuple[ModeCheck, ...]
    idle_rules: tuple[str, ...]
    cautions: tuple[str, ...]
    notes: tuple[str, ...]


def details_of(imported: Imported, columns: Sequence[Column], max_tokens: int | None) -> Details:
    return Details(
        modes=tuple(_mode_check(column, max_tokens) for column in columns),
        idle_rules=_idle_rules(columns[0].expectations),
        cautions=tuple(dict.fromkeys(each for column in columns for each in about_the_log(column))),
        notes=tuple(map(_without_quotes, imported.notes)),
    )


def _mode_check(column: Column, max_tokens: int | None) -> ModeCheck:
    over_budget = tuple(
        f"{column.run.by_moment[key].agent} receives {tokens:,} tokens, and the most allowed is "
        f"{max_tokens:,}. [request {key}]"
        for key, tokens in column.tokens.items()
        if max_tokens and tokens > max_tokens
    )
    return ModeCheck(
        mode=column.mode.id,
        state="failed" if over_budget else column.state,
        facts=column.facts,
        leaks=column.leaks,
        largest_request=max(column.tokens.values(), default=0),
        findings=tuple(redacted(each, column.expectations) for each in column.findings),
        over_budget=over_budget,
    )


def _idle_rules(expectations: Expectations) -> tuple[str, ...]:
    return tuple(
        f"The rule that {agent.name} must not see {named(rule, number)} matched nothing."
        for agent in expectations.timeline.scenario.agents
        for number, rule in enumerate(agent.must_not_see, 1)
        if (agent.name, rule) in expectations.absent
    )


def _without_quotes(note: str) -> str:
    """What follows a note's colon may quote the log."""
    kind, _, quotes = note.partition(":")
    return f"{kind}: … (`import` gives the details)" if quotes else kind
