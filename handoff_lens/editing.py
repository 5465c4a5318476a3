"""Changes to a scenario. Each gives a new, validated one, or raises InputError."""

from functools import reduce
from operator import getitem
from typing import Any

from .errors import Place
from .importers.native import validate
from .request import Json
from .scenario import Delegate, Scenario


def update(scenario: Scenario, place: Place, **values: object) -> Scenario:
    """Set keys of the agent, turn or step at a place."""
    data = _data(scenario)
    _at(data, place).update(values)
    return validate(data)


def delegation_place(scenario: Scenario, number: int) -> Place:
    return [place for place, _, step in scenario.walk() if isinstance(step, Delegate)][number - 1]


def agent_place(scenario: Scenario, name: str) -> Place:
    return "agents", [agent.name for agent in scenario.agents].index(name)


def _data(scenario: Scenario) -> Json:
    return scenario.model_dump()


def _at(data: Json, place: Place) -> Any:
    return reduce(getitem, place, data)  # type: ignore[arg-type]
