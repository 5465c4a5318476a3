"""Where a set's money goes, and what its own log says could be done about each part."""

from dataclasses import dataclass

from ..analysis.spending import CONVERSATION, DEFINITIONS, INSTRUCTIONS, OUTPUT, RESULTS
from ..text.words import shortlist
from .costs import summed
from .totals import ModeTotal

_TITLES = {
    INSTRUCTIONS: "Instructions",
    DEFINITIONS: "Tool definitions",
    CONVERSATION: "The conversation",
    OUTPUT: "Output",
}


@dataclass(frozen=True)
class Part:
    """One source's dollars in a month, and its share of the bill."""

    source: str
    title: str
    monthly: float
    share: float
    hint: str = ""


def source_title(source: str) -> str:
    return _TITLES.get(source) or f"Results of {source.removeprefix(RESULTS)}"


def parts_of_the_bill(total: ModeTotal, runs: int, most_tools: int | None = None) -> list[Part]:
    """Largest first. The results of tools beyond `most_tools` share the last row."""
    if total.set_cost is None or not total.billed:
        return []
    whole, scale = total.billed, runs / total.conversations
    parts = [
        Part(source, source_title(source), amount * scale, amount / whole, _hint(total, source))
        for source, amount in summed(total.set_cost.billed).items()
    ]
    results = [part for part in parts if part.source.startswith(RESULTS)]
    rest = results[most_tools:] if most_tools else []
    if len(rest) < 2:
        return parts
    monthly, share = sum(part.monthly for part in rest), sum(part.share for part in rest)
    others = Part(RESULTS, f"Results of {len(rest):,} other tools", monthly, share)
    return [*(part for part in parts if part not in rest), others]


def _hint(total: ModeTotal, source: str) -> str:
    cost = total.set_cost
    assert cost is not None
    if source == INSTRUCTIONS and cost.cache_breakers:
        return f"they keep changing for {shortlist(cost.cache_breakers)}, which breaks the cache"
    if source == INSTRUCTIONS and (total.cost_with_caching or 0) < (total.billed or 0):
        return "Claude caches them only if a request sets cache_control"
    if source == DEFINITIONS and (idle := sorted(total.tools_defined - set(total.tool_calls))):
        verb = "is" if len(idle) == 1 else "are"
        return f"{len(idle)} of {len(total.tools_defined)} {verb} never called: {shortlist(idle)}"
    if len(readers := sorted(cost.readers.get(source, ()))) > 1:
        return f"read by {len(readers)} agents: {shortlist(readers, 4)}"
    return ""
