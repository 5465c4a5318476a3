"""The scenario format: who says, calls and delegates what."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    JsonValue,
    StringConstraints,
    Tag,
    model_validator,
)

from .core import limits
from .core.errors import Place, unknown
from .core.messages import read_message
from .core.schema import Strict, fault
from .policy.secrets import ForbiddenList
from .request import Api

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Carrier = Literal["session", "input_list"]
_ONE_OR_MANY = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
Texts = Annotated[list[Name], _ONE_OR_MANY]
CheckedTexts = Annotated[
    list[Annotated[Name, Field(max_length=limits.CHECKED_TEXT_LENGTH)]],
    Field(max_length=limits.CHECKED_TEXTS),
    _ONE_OR_MANY,
]


class _Model(Strict):
    model_config = ConfigDict(allow_inf_nan=False)


class Agent(_Model):
    name: Name
    description: str = Field(default="", description="What other agents are told about this one.")
    instructions: str = ""
    tools: Texts = Field(default=[], description="Tools that it has, besides those that it calls.")
    delegates: Texts = Field(
        default=[], description="Agents that it is offered, besides those it uses."
    )
    must_not_see: ForbiddenList = Field(
        default=[], description="Texts, kinds, fields and patterns that must never reach it."
    )
    model: str = Field(default="", description="Its model. The first agent's if left out.")
    infer_needs: bool = Field(default=True, description="Whether to infer what it needs.")
    output_schema: dict[str, JsonValue] | None = Field(
        default=None, description="JSON Schema of its answers, if they are structured."
    )


class Tool(_Model):
    name: Name
    description: str = ""
    parameters: dict[str, JsonValue] | None = Field(
        default=None,
        description="JSON Schema of the arguments. Inferred from the calls if left out.",
    )


class Say(_Model):
    say: str


class Call(_Model):
    call: Name
    text: str = Field(default="", description="Words in the same reply.")
    args: dict[str, JsonValue] = {}
    result: JsonValue = Field(default="", description="Text or JSON.")

    @property
    def output(self) -> str:
        if isinstance(self.result, str):
            return self.result
        return json.dumps(self.result, ensure_ascii=False)


class Delegate(_Model):
    delegate: Name
    text: str = Field(default="", description="Words in the same reply.")
    query: str = Field(default="", description="The task, for modes that pass one.")
    query_derived: bool = Field(
        default=False, description="The query was copied from the user's message."
    )
    summary: str = Field(default="", description="The history in short, for modes that pass one.")
    summary_by_model: bool = Field(default=False, description="A model wrote the summary.")
    needs: CheckedTexts = Field(default=[], description="Texts that the sub-agent must receive.")
    infer_needs: bool = Field(default=True, description="Whether to infer needs if none is stated.")
    steps: list[Step] = []


class Together(_Model):
    text: str = Field(default="", description="Words in the same reply.")
    together: list[Action] = Field(min_length=1)


def _step_kind(value: Any) -> str | None:
    given = type(value).model_fields if isinstance(value, _Model) else value
    return next((f"<{key}>" for key in _STEP_KINDS if key in given), None)


def _check_step(*kinds: str) -> BeforeValidator:
    """Name what is wrong with a step before Pydantic lists every member of the union."""

    def check(value: Any) -> Any:
        given = type(value).model_fields if isinstance(value, _Model) else value
        found = [key for key in _STEP_KINDS if key in given] if isinstance(given, dict) else []
        if len(found) == 1 and found[0] in kinds:
            return value
        valid = [key for kind in kinds for key in _STEP_KINDS[kind].model_fields]
        strays = [key for key in given if key not in valid] if isinstance(given, dict) else []
        if strays and not found:
            raise fault(unknown("key", str(strays[0]), dict.fromkeys(valid)), str(strays[0]))
        raise fault(f"a step here needs exactly one of: {', '.join(kinds)}.")

    return BeforeValidator(check)


_STEP_KINDS: dict[str, type[_Model]] = {
    "say": Say,
    "call": Call,
    "delegate": Delegate,
    "together": Together,
}
Action = Annotated[
    Annotated[Call, Tag("<call>")] | Annotated[Delegate, Tag("<delegate>")],
    Discriminator(_step_kind),
    _check_step("call", "delegate"),
]
Step = Annotated[
    Annotated[Say, Tag("<say>")]
    | Annotated[Call, Tag("<call>")]
    | Annotated[Delegate, Tag("<delegate>")]
    | Annotated[Together, Tag("<together>")],
    Discriminator(_step_kind),
    _check_step(*_STEP_KINDS),
]


class UserPart(_Model):
    """Words or a picture. Exactly one of the two is given."""

    text: str | None = None
    image: Name | None = Field(
        default=None, description="An https or data URL. It is never fetched."
    )

    @model_validator(mode="after")
    def _check_one(self) -> UserPart:
        if (self.text is None) == (self.image is None):
            raise fault("a part needs exactly one of: text, image.")
        return self


def _plain_part(value: Any) -> Any:
    """Accept a bare string, and the parts of OpenAI's two APIs."""
    if isinstance(value, str) or (isinstance(value, dict) and "type" in value):
        part = read_message({"role": "user", "content": [value]}).parts[0]
        if part.kind in ("text", "image"):
            return {part.kind: part.text}
    return value


UserContent = Annotated[
    Annotated[str, Tag("<text>")]
    | Annotated[
        list[Annotated[UserPart, BeforeValidator(_plain_part)]], Field(min_length=1), Tag("<parts>")
    ],
    Discriminator(lambda value: "<parts>" if isinstance(value, list) else "<text>"),
]


class Turn(_Model):
    user: UserContent
    to: Name | None = Field(
        default=None, description="The sub-agent that still holds the conversation."
    )
    steps: list[Step] = []

    @property
    def parts(self) -> list[UserPart]:
        return [UserPart(text=self.user)] if isinstance(self.user, str) else self.user

    @property
    def words(self) -> str:
        return "\n".join(part.text for part in self.parts if part.text)


class Scenario(_Model):
    """One conversation between a user and several agents."""

    version: Literal[1] = 1
    title: str = "Untitled conversation"
    description: str = ""
    api: Api | None = Field(default=None, description="The API that the app calls.")
    history: Carrier = Field(
        default="session", description="How the Agents SDK carries history into the next turn."
    )
    compare_summaries: bool = Field(
        default=False, description="Whether a mode that summarises joins the default modes."
    )
    agents: list[Agent] = Field(min_length=1, description="The first one starts.")
    tools: list[Tool] = []
    greeting: str = Field(
        default="", description="What the first agent said before the first turn."
    )
    turns: list[Turn] = Field(min_length=1)

    def agent(self, name: str) -> Agent:
        return next(agent for agent in self.agents if agent.name == name)

    def walk(self) -> Iterator[tuple[Place, str, Say | Call | Delegate]]:
        """Every step at any depth, in order, with its place and the agent that takes it."""
        for index, turn in enumerate(self.turns):
            yield from _walk(turn.steps, turn.to or self.agents[0].name, ("turns", index, "steps"))

    @model_validator(mode="after")
    def _check_names(self) -> Scenario:
        self._check_size()
        _check_unique("agents", [agent.name for agent in self.agents])
        _check_unique("tools", [tool.name for tool in self.tools])
        for index, agent in enumerate(self.agents):
            for target in agent.delegates:
                self._check_target(agent.name, target, ("agents", index, "delegates"))
        reached = {self.agents[0].name}
        for index, turn in enumerate(self.turns):
            self._check_turn(turn, ("turns", index), reached)
        return self

    def _check_size(self) -> None:
        tools = {tool.name for tool in self.tools}.union(*(agent.tools for agent in self.agents))
        _check_limit(len(self.agents), limits.AGENTS, "agents")
        _check_limit(len(tools), limits.TOOLS, "tools")
        sizes = list(self._message_sizes())
        _check_limit(len(sizes), limits.MESSAGES, "messages")
        setup = max(len(agent.instructions) for agent in self.agents) + len(repr(self.tools))
        # About every second message ends a request, which sends all that came before it.
        sent = sum(accumulate(sizes, initial=setup)) // 2
        _check_limit(sent, limits.REPLAY_CHARACTERS, "characters to send in one replay")

    def _message_sizes(self) -> Iterator[int]:
        """A call and its result are two messages, as are a delegation and its receipt."""
        for turn in self.turns:
            yield sum(len(part.text or part.image or "") for part in turn.parts)
            for _, _, step in _walk(turn.steps, "", ()):
                if isinstance(step, Say):
                    yield len(step.say)
                elif isinstance(step, Call):
                    yield from (len(step.text) + len(repr(step.args)), len(step.output))
                else:
                    yield from (len(step.text), len(step.query) + len(step.summary))

    def _check_turn(self, turn: Turn, place: Place, reached: set[str]) -> None:
        if turn.to and turn.to not in reached:
            self._check_target("", turn.to, (*place, "to"))
            raise fault(f"no earlier turn delegates to '{turn.to}'.", *place, "to")
        for at, agent, step in _walk(turn.steps, turn.to or self.agents[0].name, (*place, "steps")):
            if isinstance(step, Delegate):
                self._check_target(agent, step.delegate, (*at, "delegate"))
                reached.add(step.delegate)

    def _check_target(self, agent: str, target: str, place: Place) -> None:
        names = [each.name for each in self.agents]
        if target not in names:
            raise fault(unknown("agent", target, names), *place)
        if target == agent:
            raise fault(f"'{agent}' cannot delegate to itself.", *place)


def _check_limit(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise fault(f"the conversation has {size:,} {what}, over the limit of {limit:,}.")


def _check_unique(key: str, names: list[str]) -> None:
    seen = set()
    for index, name in enumerate(names):
        if name in seen:
            raise fault(f"'{name}' is defined twice.", key, index, "name")
        seen.add(name)


def _walk(
    steps: Sequence[Say | Call | Delegate | Together], agent: str, place: Place
) -> Iterator[tuple[Place, str, Say | Call | Delegate]]:
    for index, step in enumerate(steps):
        if isinstance(step, Together):
            yield from _walk(step.together, agent, (*place, index, "together"))
            continue
        yield (*place, index), agent, step
        if isinstance(step, Delegate):
            yield from _walk(step.steps, step.delegate, (*place, index, "steps"))
