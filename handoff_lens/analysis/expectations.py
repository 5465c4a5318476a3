"""What each agent must receive, and what it must never see."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from propcache import cached_property
from pydantic import JsonValue

from ..policy.search import Haystack, Needle
from ..timeline import Event, Timeline, Visit

# One character is in any text by chance, and a long argument is prose that the agent composed.
_VALUE_LENGTHS = range(2, 121)
_CODE = re.compile(r"(?=[\w@.#-]*[\d@])\w[\w@.#-]{2,}\w")


@dataclass(frozen=True)
class Need:
    """`origin` is the first event that holds the text. A query is none: not every mode has one."""

    needle: Needle
    inferred: bool
    origin: Event | None

    @property
    def text(self) -> str:
        return self.needle.text

    @property
    def label(self) -> str:
        return f"{self.text} (inferred)" if self.inferred else self.text


class Expectations:
    """The needs and secrets that a conversation is checked against, the same in every mode."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self._needle = cache(Needle)
        self._content = cache(_content)
        self._needs: dict[Visit, list[Need]] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return Expectations, (self.timeline,)

    def needs(self, visit: Visit) -> list[Need]:
        if visit not in self._needs:
            self._needs[visit] = list(self._find_needs(visit)) if visit.parent else []
        return self._needs[visit]

    def forbidden(self, agent: str) -> list[Needle]:
        texts = dict.fromkeys(self.timeline.scenario.agent(agent).must_not_see)
        return [self._needle(text) for text in texts]

    @property
    def has_needs(self) -> bool:
        return any(map(self.needs, self.timeline.visits))

    @property
    def has_forbidden(self) -> bool:
        """Whether there is any secret that a mode could leak."""
        agents = self.timeline.scenario.agents
        return any(text not in self.absent for agent in agents for text in agent.must_not_see)

    @cached_property
    def absent(self) -> list[str]:
        """Forbidden texts that the conversation does not hold, which a typo usually explains."""
        scenario, events = self.timeline.scenario, self.timeline.events
        texts = dict.fromkeys(text for agent in scenario.agents for text in agent.must_not_see)
        setup = [f"{a.name}\n{a.description}\n{a.instructions}" for a in scenario.agents]
        setup += [tool.model_dump_json() for tool in scenario.tools]
        rest = Haystack("\n".join([*setup, *(visit.query for visit in self.timeline.visits)]))
        needles = map(self._needle, texts)
        return [n.text for n in needles if not (n.is_in(rest) or self._origin(n, events))]

    def _find_needs(self, visit: Visit) -> Iterator[Need]:
        # A follow-up turn cannot state needs, so they are inferred if its delegation allows.
        step = self.timeline.delegations[(visit.delegation or 1) - 1].step
        assert step is not None
        if step.needs and visit.step:
            needles = map(self._needle, dict.fromkeys(step.needs))
            earlier = self.timeline.before(visit.moments[0])
            yield from (Need(needle, False, self._origin(needle, earlier)) for needle in needles)
        elif step.infer_needs:
            yield from {need.text.lower(): need for need in self._infer(visit)}.values()

    def _infer(self, visit: Visit) -> Iterator[Need]:
        """Values in the agent's tool arguments that it can only have got from the history."""
        earlier = self.timeline.before(visit.moments[0])
        own = [Haystack(self._given(visit))]
        for moment in visit.moments:
            for action in moment.actions:
                for value in _values(action.call.args) if action.call else ():
                    yield from self._trace(value, earlier, own)
            own += [Haystack(_outcome(action)) for action in moment.actions]

    def _trace(self, value: str, earlier: list[Event], own: list[Haystack]) -> Iterator[Need]:
        """A whole value or, where it is a sentence of the agent's own, the ids in it."""
        whole = [value] if len(value) in _VALUE_LENGTHS else []
        for text in [*whole, *(_CODE.findall(value) if " " in value else [])]:
            needle = self._needle(text)
            known = any(map(needle.is_in, own))
            origin = None if known else self._origin(needle, earlier)
            if origin:
                yield Need(needle, True, origin)
            if text == value and (known or origin):
                return

    def _origin(self, needle: Needle, earlier: list[Event]) -> Event | None:
        return next((event for event in earlier if needle.is_in(self._content(event))), None)

    def _given(self, visit: Visit) -> str:
        """The instructions, and the choices and defaults in the agent's own tool schemas."""
        scenario = self.timeline.scenario
        called = {a.call.call for moment in visit.moments for a in moment.actions if a.call}
        schemas = [tool.parameters for tool in scenario.tools if tool.name in called]
        return "\n".join([scenario.agent(visit.agent).instructions, *_choices(list(schemas))])


def _content(event: Event) -> Haystack:
    if event.call:
        return Haystack(f"{json.dumps(event.call.args, ensure_ascii=False)}\n{event.call.output}")
    return Haystack(event.text if event.kind in ("user", "text", "answer") else "")


def _outcome(action: Event) -> str:
    return action.call.output if action.call else action.target.answer.text if action.target else ""


def _values(value: JsonValue) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _values(item)
    elif value is not None and not isinstance(value, bool):
        yield str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _choices(schema: JsonValue) -> Iterator[str]:
    if isinstance(schema, list):
        for item in schema:
            yield from _choices(item)
    elif isinstance(schema, dict):
        for key, item in schema.items():
            yield from _values(item) if key in ("enum", "const", "default") else _choices(item)
