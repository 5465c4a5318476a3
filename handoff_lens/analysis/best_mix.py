"""Searches for the best mode for each sub-agent."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from ..core.errors import InputError
from ..modes import MODES, Mode
from ..modes.mix import check_delegations, mixed, why_not_together
from .column import Column
from .verdict import Judge

_TRIED_FOR_AN_AGENT = 3


def best_mix(
    judge: Judge, columns: Sequence[Column], run: Callable[[Mode], Column]
) -> Column | None:
    """A mix that has earned the verdict over all of `columns`, if the search finds one.

    It starts from each framework's best column. One agent after the other, it tries the modes whose
    own columns serve that agent at the least cost. What one agent gets changes what the others do,
    so a choice is kept only if `run`, a replay of the whole mix, shows it to be better.
    """
    families: dict[object, list[Column]] = {}
    for column in columns:
        if not column.mode.own and column.mode.is_open_to(judge.framework):
            families.setdefault((column.mode.framework, column.mode.policy), []).append(column)
    found = [_search(judge, family, run) for family in families.values()]
    mixes = [column for column in found if column and column.mode.own]
    best = judge.verdict([*columns, *mixes]).best
    return best if best and best.mode.own else None


def _search(judge: Judge, family: list[Column], run: Callable[[Mode], Column]) -> Column | None:
    """`family` has one framework's columns, all with the policy or all without."""
    usable = [each for each in family if not why_not_together([each.mode])]
    if not usable:
        return None
    best = min(usable, key=lambda column: _rank(judge, column))
    base, policy, timeline = _plain(best.mode), best.mode.policy, best.timeline
    for agent in timeline.sub_agents:
        options = []
        for other in _serving(agent, usable):
            with suppress(InputError):
                mix = mixed(base, {**dict(best.mode.own), agent: other})
                check_delegations(mix, timeline.pairs)
                if other != base:
                    options.append(mix.with_policy(policy) if policy else mix)
        tried = map(run, options[:_TRIED_FOR_AN_AGENT])
        best = min([best, *tried], key=lambda column: _rank(judge, column))
    return best


def _serving(agent: str, columns: list[Column]) -> list[Mode]:
    """The modes in which an agent ran and has nothing wrong with it, cheapest for it first."""
    served = [
        column
        for column in columns
        if column.tokens_by_agent()[agent] and agent not in _in_doubt(column)
    ]
    served.sort(key=lambda column: column.tokens_by_agent()[agent])
    return [_plain(column.mode) for column in served]


def _plain(mode: Mode) -> Mode:
    """A stock mode without its policy."""
    if mode.policy is None:
        return mode
    stock, title = MODES[mode.base_id.partition(":")[0]], mode.title.removesuffix(" + policy")
    return replace(stock, id=mode.base_id, title=title, wiring=mode.wiring)


def _in_doubt(column: Column) -> set[str]:
    """The agents that keep a column from earning a recommendation."""
    obstacles = (f for f in column.findings if f.blocking or f.kind.startswith("depends-on"))
    return {finding.agent for finding in obstacles} | set(column.left_out.unstated)


def _rank(judge: Judge, column: Column) -> tuple[bool, int, tuple[float, int]]:
    return bool(column.run.error), len(_in_doubt(column)), judge.expense(column)
