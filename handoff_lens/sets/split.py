"""Gives some of an agent's tools to a new sub-agent, to see what splitting it would do."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..core.dialects import Json
from ..core.errors import InputError
from ..importers import Imported
from ..importers.native import validate
from ..scenario import Call, Scenario


@dataclass(frozen=True)
class Split:
    """`agent` takes over at a turn's first call of one of `tools`, until that turn ends.

    It has no instructions, since nobody has written them yet.
    """

    agent: str
    tools: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> "Split":
        agent, _, listed = text.partition("=")
        tools = tuple(dict.fromkeys(filter(None, map(str.strip, listed.split(",")))))
        if not agent.strip() or not tools:
            raise InputError(f"--split {text}: expected AGENT=TOOL,TOOL.")
        return cls(agent.strip(), tools)

    def __str__(self) -> str:
        return f"{self.agent}={','.join(self.tools)}"


def with_splits(imported: Imported, splits: Iterable[Split]) -> Imported:
    """Apply the splits. The recorded requests are dropped, since a split app would send others."""
    for split in splits:
        data = imported.scenario.model_dump()
        first = data["agents"][0]
        if any(agent["name"] == split.agent for agent in data["agents"]):
            raise InputError(f"the split's agent, '{split.agent}', is already in the conversation.")
        moved = [tool for tool in first["tools"] if tool in split.tools]
        first["tools"] = [tool for tool in first["tools"] if tool not in moved]
        first["delegates"].append(split.agent)
        data["agents"].append({"name": split.agent, "tools": moved, "model": first["model"]})
        for turn in data["turns"]:
            if turn["to"] in (None, first["name"]):
                _split_turn(turn["steps"], split)
        imported = replace(imported, scenario=validate(data), recorded=None)
    return imported


def tools_taken(scenario: Scenario, splits: Iterable[Split]) -> frozenset[str]:
    """The tools that the new agents call, in a scenario that has been split."""
    new = {split.agent for split in splits}
    steps = (step for _, agent, step in scenario.walk() if agent in new)
    return frozenset(step.call for step in steps if isinstance(step, Call))


def _split_turn(steps: list[Json], split: Split) -> None:
    for index, step in enumerate(steps):
        if any(action.get("call") in split.tools for action in step.get("together", [step])):
            steps[index:] = [{"delegate": split.agent, "steps": steps[index:]}]
            return
