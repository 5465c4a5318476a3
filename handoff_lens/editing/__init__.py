"""Changes to a scenario. Each gives a new, validated document, or raises InputError.

An agent, a turn or a step is named by its id in the document. If it is gone, GoneError is raised.
"""

import json
from collections.abc import Collection
from itertools import count
from typing import Literal

from ..core.dialects import Json
from ..core.errors import InputError
from ..importers.native import validate
from ..scenario import Call, Delegate, Scenario
from .document import WHOLE as WHOLE
from .document import Document as Document
from .document import GoneError as GoneError
from .document import at

StepKind = Literal["say", "call", "delegate"]


def blank(taken: Collection[str] = ()) -> Scenario:
    """The smallest conversation, under a title that is not `taken`."""
    turn = {"user": "Hello", "steps": [{"say": "Hello. How can I help?"}]}
    title = _unused("New conversation", taken, " ")
    return validate({"title": title, "agents": [{"name": "assistant"}], "turns": [turn]})


def is_blank(scenario: Scenario) -> bool:
    return scenario == blank().model_copy(update={"title": scenario.title})


def update(document: Document, part: str, **values: object) -> Document:
    """Set some of a part's keys. A query or a summary that is set counts as the user's own."""
    if "query" in values:
        values["query_derived"] = False
    if "summary" in values:
        values.setdefault("summary_by_model", False)
    data = document.to_data()
    at(data, document.place_of(part)).update(values)
    return Document.from_data(data)


def set_user_text(document: Document, turn: str, index: int, text: str) -> Document:
    """Set what the user says. `index` picks a text in a message that also holds pictures."""
    user = at(document.to_data(), document.place_of(turn))["user"]
    if isinstance(user, str) and index == 0:
        return update(document, turn, user=text)
    if isinstance(user, str) or index >= len(user) or user[index]["text"] is None:
        raise GoneError("That text of the user's message is no longer there.")
    user[index]["text"] = text
    return update(document, turn, user=user)


def read_arguments(text: str) -> Json:
    """A call's arguments, from JSON text."""
    wanted = 'Write a JSON object, such as {"order": 7731}.'
    try:
        arguments = json.loads(text.strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise InputError(f"{wanted} {error}.") from None
    if not isinstance(arguments, dict):
        raise InputError(wanted)
    return arguments


def redirect(document: Document, part: str, agent: str) -> Document:
    """Give a delegation or a turn to another agent."""
    data = document.to_data()
    given = at(data, document.place_of(part))
    given["to" if "user" in given else "delegate"] = _name_of(document, agent)
    return _mended(data)


def delete(document: Document, part: str) -> Document:
    """Remove an agent, a turn or a step. An agent takes the delegations to it along."""
    data, place = document.to_data(), document.place_of(part)
    del at(data, place[:-1])[place[-1]]
    if not data["agents"] or not data["turns"]:
        raise InputError("A conversation needs at least one agent and one turn.")
    return _mended(data)


def add_agent(document: Document) -> Document:
    data = document.to_data()
    data["agents"].append({"name": _unused("specialist", _names(data))})
    return Document.from_data(data)


def add_step(document: Document, owner: str, kind: StepKind) -> Document:
    """Add to a turn or a delegation. A call or a delegation goes before the closing reply."""
    if kind == "delegate" and len(document.scenario.agents) == 1:
        document = add_agent(document)
    data = document.to_data()
    part, names = at(data, document.place_of(owner)), _names(data)
    step: Json = {"say": ""} if kind == "say" else {"call": "look_up"}
    if kind == "delegate":
        parent = part.get("delegate") or part.get("to") or names[0]
        target = [name for name in names if name != parent][-1]
        step = {"delegate": target, "steps": [{"say": ""}]}
    steps = part["steps"]
    goes_last = kind == "say" or not steps or "say" not in steps[-1]
    steps.insert(len(steps) if goes_last else -1, step)
    return Document.from_data(data)


def holders(scenario: Scenario, turn: int) -> list[str]:
    """The agents that a turn can be said to: the first, and those delegated to before it."""
    earlier = (step for place, _, step in scenario.walk() if int(place[1]) < turn)
    names = (step.delegate for step in earlier if isinstance(step, Delegate))
    return list(dict.fromkeys([scenario.agents[0].name, *names]))


def rename(document: Document, agent: str, name: str) -> Document:
    """Give an agent a new name, throughout the conversation."""
    old, new = _name_of(document, agent), name.strip()
    if not new:
        raise InputError("An agent needs a name.")
    data = document.to_data()
    at(data, document.place_of(agent))["name"] = new
    for place in document.ids:
        part = at(data, place)
        part.update({key: new for key in ("to", "delegate") if part.get(key) == old})
    for each in data["agents"]:
        each["delegates"] = [new if target == old else target for target in each["delegates"]]
    return Document.from_data(data)


def add_turn(document: Document, user: str, reply: str, agent: str) -> Document:
    """Append a turn. If `agent` is not the first, the first delegates to it."""
    if not user.strip():
        raise InputError("A turn needs a message from the user.")
    data, name = document.to_data(), _name_of(document, agent)
    steps: list[Json] = [{"say": reply}]
    if name != _names(data)[0]:
        steps = [{"delegate": name, "steps": steps}]
    data["turns"].append({"user": user, "steps": steps})
    return Document.from_data(data)


def hand_off(document: Document, step: str, *, for_good: bool = True) -> Document:
    """Give a turn's steps from `step` on to a new agent and, `for_good`, the later turns too."""
    scenario, data, place = document.scenario, document.to_data(), document.place_of(step)
    if place[2:-1] != ("steps",):
        raise InputError("That step has already been handed off.")
    turn, start, first = int(place[1]), int(place[-1]), scenario.agents[0].name
    parent = scenario.agent(scenario.turns[turn].to or first)
    name = _unused("specialist", _names(data))
    # It carries on the same job, so it starts from the same instructions.
    data["agents"].append({"name": name, "instructions": parent.instructions})
    steps = data["turns"][turn]["steps"]
    query = {"query": scenario.turns[turn].words, "query_derived": True}
    steps[start:] = [{"delegate": name, **query, "steps": steps[start:]}]
    for later in data["turns"][turn + 1 :] if for_good else ():
        if (later["to"] or first) == parent.name:
            later["to"] = name
    return Document.from_data(data)


def tool_to_agent(document: Document, tool: str) -> Document:
    """Make every call of a tool a delegation: its input is the query, and its result the answer."""
    scenario, data = document.scenario, document.to_data()
    calls = {p: s for p, _, s in scenario.walk() if isinstance(s, Call) and s.call == tool}
    if not calls:
        raise GoneError(f"The conversation no longer calls {tool}.")
    name = _unused(tool, _names(data))
    for place, call in calls.items():
        delegation = {"delegate": name, "text": call.text, "query": _query(call.args)}
        at(data, place[:-1])[place[-1]] = {**delegation, "steps": [{"say": call.output}]}
    for agent in data["agents"]:
        if tool in agent["tools"]:
            agent["tools"] = [each for each in agent["tools"] if each != tool]
            agent["delegates"].append(name)
    description = next((each.description for each in scenario.tools if each.name == tool), "")
    data["tools"] = [each for each in data["tools"] if each["name"] != tool]
    data["agents"].append({"name": name, "description": description})
    return Document.from_data(data)


def agent_ids(document: Document) -> dict[str, str]:
    """Each agent's id, by its name."""
    agents = enumerate(document.scenario.agents)
    return {agent.name: document.ids["agents", index] for index, agent in agents}


def _name_of(document: Document, agent: str) -> str:
    return document.scenario.agents[int(document.place_of(agent)[1])].name


def _names(data: Json) -> list[str]:
    return [agent["name"] for agent in data["agents"]]


def _mended(data: Json) -> Document:
    """Repair what a change left dangling. A turn whose agent is not reached goes to the first."""
    names = _names(data)
    for agent in data["agents"]:
        agent["delegates"] = [name for name in agent["delegates"] if name in names]
    reached: set[str] = set()
    for turn in data["turns"]:
        turn["to"] = turn["to"] if turn["to"] in reached else None
        turn["steps"] = _mended_steps(turn["steps"], turn["to"] or names[0], names, reached)
    return Document.from_data(data)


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
