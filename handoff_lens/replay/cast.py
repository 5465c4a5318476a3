"""The agents and tools of a scenario, in the form that both frameworks are built from."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from ..core.dialects import Json
from ..modes.handles import handles_of, subagent_type
from ..scenario import Agent, Call, Delegate, Scenario, Tool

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
    def subagent_type(self) -> str:
        return subagent_type(self.name, self.handle)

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
    handles = handles_of(tool_names, names)
    return {
        agent.name: Member(
            agent,
            handles[agent.name],
            tuple(tools[name] for name in dict.fromkeys(tool_names[agent.name])),
            tuple(dict.fromkeys(delegates[agent.name])),
        )
        for agent in scenario.agents
    }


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
