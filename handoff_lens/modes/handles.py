"""Agents' names in the alphabet that the names of tools and graph nodes allow."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import count

# A tool's name may have 64 characters, and "transfer_back_to_" and a suffix take some.
_HANDLE_LENGTH = 40


def handles_of(agents: Iterable[str], tool_names: Iterable[str] = ()) -> dict[str, str]:
    """Each agent's handle, which no other agent and no tool has."""
    taken = {each for name in tool_names for each in (name, name.removeprefix("transfer_to_"))}
    handles = {}
    for agent in agents:
        letters = unicodedata.normalize("NFKD", agent).encode("ascii", "ignore").decode()
        stem = re.sub(r"[^a-z0-9]", "_", letters.lower())[:_HANDLE_LENGTH].strip("_") or "agent"
        variants = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
        handles[agent] = next(handle for handle in variants if handle not in taken)
        taken.add(handles[agent])
    return handles


def subagent_type(agent: str, handle: str) -> str:
    """What deepagents calls an agent. It keeps hyphens, as in its own `general-purpose`."""
    return agent if agent.replace("-", "_") == handle else handle
