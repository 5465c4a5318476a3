"""What one replay captured."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from propcache import cached_property

from .core.dialects import Bill, Json
from .core.messages import Message
from .request import Api, Request
from .scenario import Scenario

DEFAULT_MODEL = "gpt-5.4"
ASSUMED_SUMMARY_TOKENS = 200

Purpose = Literal["turn", "retry", "summary", "other"]
"""A call takes an agent's turn, or is an aside: its own extra try, a summary, or anything else."""


@dataclass(frozen=True)
class Settings:
    """What all columns share, because each of these changes the bill.

    `models` pairs the agents that have another model than `model` with their own.
    """

    model: str = DEFAULT_MODEL
    api: Api = "chat"
    models: tuple[tuple[str, str], ...] = ()

    def model_of(self, agent: str) -> str:
        return dict(self.models).get(agent, self.model)

    @property
    def all_models(self) -> list[str]:
        return list(dict.fromkeys([self.model, *(model for _, model in self.models)]))


@dataclass(frozen=True, eq=False)
class Exchange:
    """A request as the client sent it, and the scripted reply. `moment` is a `Moment.key`."""

    moment: str
    agent: str
    delegation: int | None
    request: Request
    reply: Message
    bill: Bill | None = None
    """What the provider reported, where the request was really sent."""
    original: Request | None = None
    """The request that was sent and billed, if `request` is what a policy would make of it."""
    caller: Mapping[str, str] = field(default_factory=dict)
    """The recorder's labels `agent`, `run`, `conversation` and `time`, where a log has them."""
    purpose: Purpose = "turn"
    task: str = ""
    """What a log's parent asked of this agent, if this is the first request of a delegation."""
    is_tool: bool = False
    """Whether a log's parent gave that task by calling the agent as a tool."""
    output: tuple[Json, ...] = ()
    """The reply as the provider gave it, where a later request must agree with it."""
    stored_as: str = ""
    """The id under which the provider's server keeps the reply."""
    is_assumed: bool = False
    """Whether the reply only stands in for a summary that nobody has written."""

    @property
    def receiver(self) -> str:
        """Whose rules apply to the request. It is empty for an aside that has no name."""
        return self.agent if self.purpose in ("turn", "retry") else self.caller.get("agent", "")

    @property
    def receiver_name(self) -> str:
        if self.purpose == "summary" and self.receiver in ("", self.agent):
            return f"{self.agent}'s summariser"
        return self.receiver or "a nameless caller"

    @property
    def billed_tokens(self) -> int | None:
        return self.bill.input if self.bill and self.original is None else None


@dataclass(frozen=True, eq=False)
class Run:
    """One conversation under one mode. With an `error`, `exchanges` holds what came before it.

    `transfers` names the tools that move control from one agent to another. `asides` are calls
    that were paid for and are no part of the conversation, such as a summariser's. Each has the
    moment and the agent that it was made for.
    """

    mode: str
    exchanges: tuple[Exchange, ...]
    passes_query: bool
    error: str | None = None
    transfers: frozenset[str] = frozenset()
    asides: tuple[Exchange, ...] = ()
    without_query: frozenset[str] = frozenset()
    """The agents that get no query, in a mix that passes one to others."""

    @cached_property
    def size(self) -> int:
        """Roughly the bytes that the run and its analysis hold: each distinct message once."""
        requests = [exchange.request.messages for exchange in self.exchanges + self.asides]
        distinct = {message for messages in requests for message in messages}
        text = sum(len(part.text) for message in distinct for part in message.parts)
        return 3 * text + 2000 * len(distinct) + 16 * sum(map(len, requests))

    @cached_property
    def by_moment(self) -> dict[str, Exchange]:
        return {exchange.moment: exchange for exchange in self.exchanges}

    @cached_property
    def with_output(self) -> list[Exchange]:
        return [each for each in (*self.exchanges, *self.asides) if each.output]

    def asides_at(self, moment: str) -> list[Exchange]:
        return [each for each in self.asides if each.moment == moment]


def settings_for(scenario: Scenario, model: str | None = None, api: Api | None = None) -> Settings:
    """A scenario's own models and API, unless others are given. A given model is every agent's."""
    api = api or scenario.api or "chat"
    if model:
        return Settings(model, api)
    first = scenario.agents[0].model or DEFAULT_MODEL
    others = [(each.name, each.model) for each in scenario.agents if each.model not in ("", first)]
    return Settings(first, api, tuple(others))
