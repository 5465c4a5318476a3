"""Changes to a scenario. Each gives a new, validated one, or raises InputError."""

import json
from collections.abc import Collection, Mapping
from itertools import count
from typing import Any

from .errors import InputError, Place
from .importers.native import validate
from .request import Json
from .scenario import Call, Delegate, Scenario


def update(scenario: Scenario, changes: Mapping[Place, object]) -> Scenario:
    """Set the value at each place."""
    data = scenario.model_dump()
    for place, value in changes.items():
        _at(data, place[:-1])[place[-1]] = value
    return validate(data)


def update_agent(scenario: Scenario, agent: str, **values: str) -> Scenario:
    """Set an agent's keys. A new name is followed through the whole conversation."""
    name = values.get("name", agent).strip()
    changes: dict[Place, object] = {
        (*agent_place(scenario, agent), key): value for key, value in values.items()
    }
    for index, each in enumerate(scenario.agents):
        changes["agents", index, "delegates"] = [name if n == agent else n for n in each.delegates]
    for index, turn in enumerate(scenario.turns):
        changes["turns", index, "to"] = name if turn.to == agent else turn.to
    for place, _, step in scenario.walk():
        if isinstance(step, Delegate) and step.delegate == agent:
            changes[*place, "delegate"] = name
    if not name:
        raise InputError("An agent needs a name.")
    return update(scenario, changes)


def add_turn(scenario: Scenario, user: str, reply: str, agent: str) -> Scenario:
    """Append a turn. If `agent` is not the first, the first delegates to it."""
    if not user.strip():
        raise InputError("A turn needs a message from the user.")
    steps: list[Json] = [{"say": reply}]
    if agent != scenario.agents[0].name:
        steps = [{"delegate": agent, "steps": steps}]
    data = scenario.model_dump()
    data["turns"].append({"user": user, "steps": steps})
    return validate(data)


def hand_off(scenario: Scenario, turn: int, step: int, *, for_good: bool = True) -> Scenario:
    """Give a turn's steps from `step` on to a new agent and, `for_good`, the later turns too."""
    data, first = scenario.model_dump(), scenario.agents[0].name
    parent = scenario.agent(scenario.turns[turn].to or first)
    name = _unused("specialist", [agent.name for agent in scenario.agents])
    # It carries on the same job, so it starts from the same instructions.
    data["agents"].append({"name": name, "instructions": parent.instructions})
    steps = data["turns"][turn]["steps"]
    query = {"query": scenario.turns[turn].words, "query_derived": True}
    steps[step:] = [{"delegate": name, **query, "steps": steps[step:]}]
    for later in data["turns"][turn + 1 :] if for_good else ():
        if (later["to"] or first) == parent.name:
            later["to"] = name
    return validate(data)


def tool_to_agent(scenario: Scenario, tool: str) -> Scenario:
    """Make every call of a tool a delegation: its input is the query, and its result the answer."""
    data = scenario.model_dump()
    name = _unused(tool, [agent.name for agent in scenario.agents])
    for place, _, step in scenario.walk():
        if isinstance(step, Call) and step.call == tool:
            delegation = {"delegate": name, "text": step.text, "query": _query(step.args)}
            _at(data, place[:-1])[place[-1]] = {**delegation, "steps": [{"say": step.output}]}
    for agent in data["agents"]:
        if tool in agent["tools"]:
            agent["tools"] = [each for each in agent["tools"] if each != tool]
            agent["delegates"].append(name)
    description = next((each.description for each in scenario.tools if each.name == tool), "")
    data["tools"] = [each for each in data["tools"] if each["name"] != tool]
    data["agents"].append({"name": name, "description": description})
    return validate(data)


def delegation_place(scenario: Scenario, number: int) -> Place:
    return [place for place, _, step in scenario.walk() if isinstance(step, Delegate)][number - 1]


def agent_place(scenario: Scenario, name: str) -> Place:
    return "agents", [agent.name for agent in scenario.agents].index(name)


def _query(arguments: Json) -> str:
    values = list(arguments.values())
    if len(values) == 1 and isinstance(values[0], str):
        return values[0]
    return json.dumps(arguments, ensure_ascii=False) if arguments else ""


def _unused(name: str, taken: Collection[str]) -> str:
    variants = (name if number == 1 else f"{name}_{number}" for number in count(1))
    return next(variant for variant in variants if variant not in taken)


def _at(data: Any, place: Place) -> Any:
    for step in place:
        data = data[step]
    return data
