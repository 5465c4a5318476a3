"""What changed between an older log and a new one, and whether chance could explain it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal

from .costs import summed
from .examine import Plan
from .noise import beyond_noise
from .totals import ModeTotal, Rate, Totals

Kind = Literal["leaks", "lost_values", "other_failures", "cost", "cost_by_source", "tool_calls"]
State = Literal["changed", "within_noise", "not_checked"]
_Values = list[float] | None


@dataclass(frozen=True)
class Change:
    """One figure of both logs, as the mean of a conversation. None where it was not checked.

    `name` is the source or the tool, for the kinds that have several.
    """

    kind: Kind
    name: str
    older: float | None
    new: float | None
    state: State


@dataclass(frozen=True)
class Difference:
    """`changes` has those beyond the noise first."""

    older: Totals
    new: Totals
    changes: list[Change]
    mixes_bills: bool
    """Whether only one log has bills, so that costs cannot be compared."""


def plan_for_older(plan: Plan) -> Plan:
    """The older log is checked by the same rules, in the one mode that is compared."""
    return replace(plan, modes=(plan.baseline,))


def difference_of(before: Totals, new: Totals) -> Difference:
    names = _names(before.baseline, new.baseline)
    pairs = [(_values(before, *name), _values(new, *name)) for name in names]
    costs = before.baseline.set_cost, new.baseline.set_cost
    mixes_bills = len({cost.has_bills for cost in costs if cost}) > 1
    compared = {
        name: (old, now)
        for name, (old, now) in zip(names, pairs, strict=True)
        if old and now and not (mixes_bills and name[0].startswith("cost"))
    }
    states: dict[tuple[Kind, str], State] = {
        name: "changed" if is_beyond else "within_noise"
        for name, is_beyond in zip(compared, beyond_noise(list(compared.values())), strict=True)
    }
    changes = [
        Change(*name, _mean(old), _mean(now), states.get(name, "not_checked"))
        for name, (old, now) in zip(names, pairs, strict=True)
    ]
    changes.sort(key=lambda change: change.state != "changed")
    return Difference(before, new, changes, mixes_bills)


def _names(*modes: ModeTotal) -> list[tuple[Kind, str]]:
    """What the app does comes before what it costs."""
    names: list[tuple[Kind, str]] = [("leaks", ""), ("lost_values", "")]
    if any(mode.broken for mode in modes):
        names.append(("other_failures", ""))
    calls = modes[0].tool_calls + modes[1].tool_calls
    names += [("tool_calls", tool) for tool in sorted(calls, key=lambda t: (-calls[t], t))]
    sources = summed(each for mode in modes if mode.set_cost for each in mode.set_cost.billed)
    return [*names, ("cost", ""), *(("cost_by_source", source) for source in sources)]


def _values(totals: Totals, kind: Kind, name: str) -> _Values:
    """One number for each conversation in which the figure was looked for."""
    total = totals.baseline
    if kind in ("leaks", "lost_values", "other_failures"):
        rates = {"leaks": total.leaked, "lost_values": total.lost}
        rate = rates.get(kind, Rate(total.broken, total.conversations))
        return [1.0] * rate.count + [0.0] * (rate.of - rate.count)
    if kind == "tool_calls":
        examined = (each for _, each in sorted(totals.audit.examined.items()))
        return [each.costings[total.mode.id].tools.calls.get(name, 0) for each in examined]
    if total.set_cost is None:
        return None
    return [each.get(name, 0) if name else sum(each.values()) for each in total.set_cost.billed]


def _mean(values: Sequence[float] | None) -> float | None:
    return fmean(values) if values else None
