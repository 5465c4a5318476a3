"""The agents and tools of a scenario, in the form that both frameworks are built from."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from itertools import count
from typing import Any

from ..core.dialects import Json
from ..scenario import Agent, Call, Delegate, Scenario, Tool

# A tool's name may have 64 characters, and "transfer_back_to_" and a suffix take some.
_HANDLE_LENGTH = 40
_JSON_TYPES: dict[type, str] = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    dict: "object",
    list: "array",
}


@dataclass(frozen=True)
class Member:
    """An agent. `handle` is its name in the alphabet that tool and node names allow."""

    agent: Agent
    handle: str
    tools: tuple[Tool, ...]
    delegates: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.agent.name

    @property
    def as_tool_description(self) -> str:
        return self.agent.description or f"Ask agent '{self.name}' for help"


def cast_of(scenario: Scenario) -> dict[str, Member]:
    """Every agent by name. Tools come in a fixed order: as declared, then as first used."""
    tool_names = {agent.name: list(agent.tools) for agent in scenario.agents}
    delegates = {agent.name: list(agent.delegates) for agent in scenario.agents}
    calls: dict[str, list[Call]] = defaultdict(list)
    for _, agent, step in scenario.walk():
        if isinstance(step, Call):
            tool_names[agent].append(step.call)
            calls[step.call].append(step)
        elif isinstance(step, Delegate):
            delegates[agent].append(step.delegate)
    names = {name for names in tool_names.values() for name in names}
    declared = {tool.name: tool for tool in scenario.tools}
    tools = {name: _complete(declared.get(name) or Tool(name=name), calls[name]) for name in names}
    handles = _handles(scenario.agents, names)
    return {
        agent.name: Member(
            agent,
            handles[agent.name],
            tuple(tools[name] for name in dict.fromkeys(tool_names[agent.name])),
            tuple(dict.fromkeys(delegates[agent.name])),
        )
        for agent in scenario.agents
    }


def _handles(agents: list[Agent], tool_names: set[str]) -> dict[str, str]:
    taken = set(tool_names) | {name.removeprefix("transfer_to_") for name in tool_names}
    handles = {}
    for agent in agents:
        letters = unicodedata.normalize("NFKD", agent.name).encode("ascii", "ignore").decode()
        stem = re.sub(r"[^a-z0-9]", "_", letters.lower())[:_HANDLE_LENGTH].strip("_") or "agent"
        variants = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
        handles[agent.name] = next(handle for handle in variants if handle not in taken)
        taken.add(handles[agent.name])
    return handles


def _complete(tool: Tool, calls: list[Call]) -> Tool:
    if tool.parameters is not None:
        return tool
    properties = {key: _schema(value) for call in calls for key, value in call.args.items()}
    required = [key for key in properties if all(key in call.args for call in calls)]
    parameters = {"type": "object", "properties": properties, "required": required}
    return tool.model_copy(update={"parameters": parameters})


def _schema(value: Any) -> Json:
    schema: Json = {"type": _JSON_TYPES.get(type(value), "string")}
    if isinstance(value, list):
        schema["items"] = _schema(value[0] if value else "")
    return schema
