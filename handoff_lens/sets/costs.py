"""What a set costs under one mode, when each conversation finds the cache as the last left it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ..analysis.caching import STEP
from ..analysis.spending import DEFINITIONS, INSTRUCTIONS, ColdStart, Spending

Dollars = dict[str, float]
"""By source."""


@dataclass
class SetCost:
    """`billed` and `with_caching` have an entry for each conversation, in the set's order."""

    billed: list[Dollars] = field(default_factory=list)
    with_caching: list[Dollars] = field(default_factory=list)
    estimated_saving: float = 0
    """What the warm cache takes off our own estimate."""
    has_bills: bool = False
    """Whether most conversations are costed by what the log says was billed."""
    cache_breakers: list[str] = field(default_factory=list)
    """The agents whose instructions keep changing, so that the cache cannot hold them."""
    readers: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    requests: Counter[str] = field(default_factory=Counter)
    unseen_output: float = 0


def set_cost(spendings: Sequence[Spending]) -> SetCost:
    """Workers cost each conversation cold, so that their number and order change nothing."""
    cost = SetCost(has_bills=2 * sum(each.has_bills for each in spendings) > len(spendings))
    saved: set[str] = set()
    tool_lists: set[tuple[str, str]] = set()
    starts: Counter[str] = Counter()
    misses: Counter[str] = Counter()
    for spending in spendings:
        billed, with_caching = dict(spending.billed), dict(spending.with_caching)
        missed = set()
        for start in spending.cold_starts:
            hit = max([start.cached, *(p.tokens for p in start.prefixes if p.digest in saved)])
            _discount(with_caching, start, hit)
            if start.is_cached:
                _discount(billed, start, hit)
                cost.estimated_saving += (hit - start.cached) * start.estimated_saving
            if (start.agent, start.tools_digest) in tool_lists and _misses_instructions(start, hit):
                missed.add(start.agent)
        saved.update(prefix.digest for start in spending.cold_starts for prefix in start.prefixes)
        starts.update({start.agent for start in spending.cold_starts})
        tool_lists.update((start.agent, start.tools_digest) for start in spending.cold_starts)
        misses.update(missed)
        cost.billed.append(billed)
        cost.with_caching.append(with_caching)
        cost.requests.update(spending.requests)
        cost.unseen_output += spending.unseen_output
        for source, agents in spending.readers.items():
            cost.readers[source].update(agents)
    # One new version of the instructions is a release, and no habit.
    breakers = {agent for agent, count in misses.items() if count > max(1, starts[agent] / 2)}
    changing = (agent for each in spendings for agent in each.changing_instructions)
    cost.cache_breakers = sorted(breakers.union(changing))
    return cost


def summed(conversations: Iterable[Dollars]) -> Dollars:
    """Each source over all conversations, largest first."""
    amounts: dict[str, list[float]] = defaultdict(list)
    for dollars in conversations:
        for source, amount in dollars.items():
            amounts[source].append(amount)
    totals = {source: round(math.fsum(each), 12) for source, each in amounts.items()}
    return dict(sorted(totals.items(), key=lambda item: (-item[1], item[0])))


def _discount(dollars: Dollars, start: ColdStart, hit: int) -> None:
    definitions = max(min(hit, start.definitions) - start.cached, 0)
    instructions = hit - start.cached - definitions
    for source, tokens in ((DEFINITIONS, definitions), (INSTRUCTIONS, instructions)):
        if tokens and source in dollars:
            dollars[source] -= tokens * start.saving


def _misses_instructions(start: ColdStart, hit: int) -> bool:
    """Whether most of the instructions were new to the cache."""
    longest = start.prefixes[-1].tokens
    return longest - max(hit, start.definitions) >= max(STEP, (longest - start.definitions) / 2)
