"""Where a set's money goes, and what its own log says could be done about each part."""

from dataclasses import dataclass

from ..analysis.spending import CONVERSATION, DEFINITIONS, INSTRUCTIONS, OUTPUT, RESULTS
from ..text.words import percent, shortlist
from .costs import summed
from .totals import ModeTotal

_SMALL = 0.03
_MUCH_REASONING = 0.3
_OFTEN = 3
_TITLES = {
    INSTRUCTIONS: "Instructions",
    DEFINITIONS: "Tool definitions",
    CONVERSATION: "The conversation",
    OUTPUT: "Output",
}


@dataclass(frozen=True)
class CostShare:
    """One source's dollars in a month, and its share of the bill."""

    source: str
    title: str
    monthly: float
    share: float
    hint: str = ""


def source_title(source: str) -> str:
    return _TITLES.get(source) or f"Results of {source.removeprefix(RESULTS)}"


def parts_of_the_bill(total: ModeTotal, runs: int) -> list[CostShare]:
    """Largest first."""
    if total.set_cost is None or not total.billed:
        return []
    whole, scale = total.billed, runs / total.conversations
    return [
        CostShare(
            name, source_title(name), amount * scale, amount / whole, _hint(total, name, amount)
        )
        for name, amount in summed(total.set_cost.billed).items()
    ]


def small_results_joined(parts: list[CostShare]) -> list[CostShare]:
    """The tools whose results cost little share the last row."""
    small = [part for part in parts if part.source.startswith(RESULTS) and part.share < _SMALL]
    if len(small) < 2:
        return parts
    monthly, share = sum(part.monthly for part in small), sum(part.share for part in small)
    others = CostShare(RESULTS, "Other results", monthly, share, f"of {len(small):,} tools")
    return [*(part for part in parts if part not in small), others]


def _hint(total: ModeTotal, source: str, amount: float) -> str:
    cost = total.set_cost
    assert cost is not None
    if source == INSTRUCTIONS:
        if cost.cache_breakers:
            return (
                f"they keep changing for {shortlist(cost.cache_breakers)}, which breaks the cache"
            )
        if (total.cost_with_caching or 0) < (total.billed or 0):
            return "Claude caches them only if a request sets cache_control"
        return ""
    if source == DEFINITIONS:
        idle, tools = sorted(total.tools_defined - set(total.tool_calls)), len(total.tools_defined)
        verb = "is" if len(idle) == 1 else "are"
        return f"{len(idle)} of {tools} {verb} never called: {shortlist(idle)}" if idle else ""
    if source == OUTPUT:
        unseen = cost.unseen_output / amount if amount else 0
        words = f"{percent(unseen)} is in no reply: try less reasoning effort"
        return words if unseen >= _MUCH_REASONING else ""
    if len(readers := sorted(cost.readers.get(source, ()))) > 1:
        return f"read by {len(readers)} agents: {shortlist(readers, 4)}"
    times = cost.requests[source] / sum(source in each for each in cost.billed)
    return f"sent in about {times:.0f} requests of a conversation" if times >= _OFTEN else ""
