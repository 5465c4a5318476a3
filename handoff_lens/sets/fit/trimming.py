"""Proposes what to leave out of a tool's results, for `fit --trim`."""

from dataclasses import dataclass

from ...core.fields import Path, covers, join_path
from ...policy.rules import Cut, ToolRule
from ...text.words import counted, percent
from .contents import WHOLE
from .evidence import Evidence


@dataclass(frozen=True)
class Trim:
    """A rule for one agent and tool. `saving` is in characters, over all the agent's requests."""

    rule: ToolRule
    reason: str
    saving: float


def trim_for(evidence: Evidence, agent: str, tool: str) -> Trim | None:
    """Leave out the long texts and the texts of long lists that the agent was never seen to use."""
    pair, contents = (agent, tool), evidence.contents[tool]
    used, sizes = evidence.used.get(pair, set()), contents.characters
    spare = contents.bulky - contents.deciding - used
    if not spare or WHOLE in used:
        return None
    reads = (evidence.inherited[pair] + evidence.own[pair]) / contents.results
    seen = f"In {counted(evidence.conversations, 'conversation')}, {agent} was not seen to use"
    if spare == set(sizes):
        # An agent calls a tool, or is told of one, in order to read what it returns.
        if pair in evidence.own or pair in evidence.named or pair in evidence.used:
            return None
        why = f"{seen} it, and it holds only long texts or lists. Its calls and results go."
        return Trim("drop", why, sizes.total() * reads)
    kept = set(sizes) - spare
    paths = [path for path in sizes if path in spare and _names_only_itself(path, kept)]
    if not paths:
        return None
    paths.sort(key=lambda path: -sizes[path])
    size = sum(sizes[path] for path in paths)
    why = (
        f"{seen} {len(paths)} of its {counted(len(sizes), 'field')}. Leaving out such long texts "
        f"and lists takes {percent(size / sizes.total())} off its results."
    )
    return Trim(Cut(without=list(map(join_path, paths))), why, size * reads)


def _names_only_itself(path: Path, kept: set[Path]) -> bool:
    """A path that ends in `*` would also take away fields that nobody has seen yet."""
    if not path or path[-1] == "*" or not all(key and key == key.strip() for key in path):
        return False
    starts = (other[: len(path)] for other in kept if len(other) >= len(path))
    return not any(covers(path, start) or covers(start, path) for start in starts)
