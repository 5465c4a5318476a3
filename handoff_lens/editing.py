"""Changes to a scenario. Each gives a new, validated one, or raises InputError."""

import json
from collections.abc import Collection, Mapping
from itertools import count
from typing import Any, Literal

from .core.dialects import Json
from .core.errors import InputError, Place
from .importers.native import validate
from .scenario import Call, Delegate, Scenario

StepKind = Literal["say", "call", "delegate"]


def blank(taken: Collection[str] = ()) -> Scenario:
    """The smallest conversation, under a title that is not `taken`."""
    turn = {"user": "Hello", "steps": [{"say": "Hello. How can I help?"}]}
    title = _unused("New conversation", taken, " ")
    return validate({"title": title, "agents": [{"name": "assistant"}], "turns": [turn]})


def value_at(scenario: Scenario, place: Place) -> Any:
    return _at(scenario.model_dump(), place)


def update(scenario: Scenario, changes: Mapping[Place, object]) -> Scenario:
    """Set the value at each place."""
    data = scenario.model_dump()
    for place, value in changes.items():
        _set(data, place, value)
    return validate(data)


def set_text(scenario: Scenario, place: Place, text: str) -> Scenario:
    """Set a text that someone wrote. A query is then no longer a derived one."""
    derived = {(*place[:-1], "query_derived"): False} if place[-1] == "query" else {}
    return update(scenario, {place: text, **derived})


def set_args(scenario: Scenario, place: Place, text: str) -> Scenario:
    """Set a call's arguments from JSON text."""
    wanted = 'Write a JSON object, such as {"order": 7731}.'
    try:
        arguments = json.loads(text.strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise InputError(f"{wanted} {error}.") from None
    if not isinstance(arguments, dict):
        raise InputError(wanted)
    return update(scenario, {place: arguments})


def redirect(scenario: Scenario, place: Place, agent: str) -> Scenario:
    """Give a delegation or a turn to another agent."""
    data = scenario.model_dump()
    _set(data, place, agent)
    return _mended(data)


def delete(scenario: Scenario, place: Place) -> Scenario:
    """Remove an agent, a turn or a step. An agent takes the delegations to it along."""
    data = scenario.model_dump()
    _at(data, place)
    del _at(data, place[:-1])[place[-1]]
    if not data["agents"] or not data["turns"]:
        raise InputError("A conversation needs at least one agent and one turn.")
    return _mended(data)


def add_agent(scenario: Scenario) -> Scenario:
    data = scenario.model_dump()
    data["agents"].append({"name": _unused("specialist", [a.name for a in scenario.agents])})
    return validate(data)


def add_step(scenario: Scenario, place: Place, kind: StepKind) -> Scenario:
    """Add to a list of steps. A call or a delegation goes before the reply that ends the list."""
    step: Json = {"say": ""} if kind == "say" else {"call": "look_up"}
    if kind == "delegate":
        if len(scenario.agents) == 1:
            scenario = add_agent(scenario)
        owner = value_at(scenario, place[:-1])
        parent = owner.get("delegate") or owner.get("to") or scenario.agents[0].name
        target = [agent.name for agent in scenario.agents if agent.name != parent][-1]
        step = {"delegate": target, "steps": [{"say": ""}]}
    data = scenario.model_dump()
    steps = _at(data, place)
    goes_last = kind == "say" or not steps or "say" not in steps[-1]
    steps.insert(len(steps) if goes_last else -1, step)
    return validate(data)


def holders(scenario: Scenario, turn: int) -> list[str]:
    """The agents that a turn can be said to: the first, and those delegated to before it."""
    earlier = (step for place, _, step in scenario.walk() if int(place[1]) < turn)
    names = (step.delegate for step in earlier if isinstance(step, Delegate))
    return list(dict.fromkeys([scenario.agents[0].name, *names]))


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


def _mended(data: Json) -> Scenario:
    """Follow a change through. A turn whose agent is not reached any more goes to the first."""
    names = [agent["name"] for agent in data["agents"]]
    for agent in data["agents"]:
        agent["delegates"] = [name for name in agent["delegates"] if name in names]
    reached: set[str] = set()
    for turn in data["turns"]:
        turn["to"] = turn["to"] if turn["to"] in reached else None
        turn["steps"] = _mended_steps(turn["steps"], turn["to"] or names[0], names, reached)
    return validate(data)


def _mended_steps(steps: list[Json], agent: str, names: list[str], reached: set[str]) -> list[Json]:
    """A delegation to no one goes, and one from an agent to itself becomes its own steps."""
    kept: list[Json] = []
    for step in steps:
        if "together" in step:
            inner = _mended_steps(step["together"], agent, names, reached)
            actions = [each for each in inner if "call" in each or "delegate" in each]
            kept += [{**step, "together": actions}] if actions else []
            kept += [each for each in inner if each not in actions]
        elif "delegate" not in step:
            kept.append(step)
        elif step["delegate"] == agent:
            kept += _mended_steps(step["steps"], agent, names, reached)
        elif step["delegate"] in names:
            reached.add(step["delegate"])
            inner = _mended_steps(step["steps"], step["delegate"], names, reached)
            kept.append({**step, "steps": inner})
    return kept


def _query(arguments: Json) -> str:
    values = list(arguments.values())
    if len(values) == 1 and isinstance(values[0], str):
        return values[0]
    return json.dumps(arguments, ensure_ascii=False) if arguments else ""


def _unused(name: str, taken: Collection[str], joint: str = "_") -> str:
    variants = (name if number == 1 else f"{name}{joint}{number}" for number in count(1))
    return next(variant for variant in variants if variant not in taken)


def _set(data: Json, place: Place, value: object) -> None:
    _at(data, place)
    _at(data, place[:-1])[place[-1]] = value


def _at(data: Any, place: Place) -> Any:
    """A form can be a moment older than the scenario, so its place may be gone."""
    try:
        for step in place:
            data = data[step]
    except (LookupError, TypeError):
        raise InputError("That part of the conversation is no longer there.") from None
    return data
