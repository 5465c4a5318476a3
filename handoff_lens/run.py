"""What one replay captured."""

from dataclasses import dataclass

from propcache import cached_property

from .request import Api, Message, Request

DEFAULT_MODEL = "gpt-5.4"


@dataclass(frozen=True)
class Settings:
    """What all columns share, because each of these changes the bill."""

    model: str = DEFAULT_MODEL
    api: Api = "chat"


@dataclass(frozen=True, eq=False)
class Exchange:
    """A request as the client sent it, and the scripted reply. `moment` is a `Moment.key`."""

    moment: str
    agent: str
    delegation: int | None
    request: Request
    reply: Message
    billed_tokens: int | None = None
    """The input tokens that the provider reported, where the request was really sent."""


@dataclass(frozen=True, eq=False)
class Run:
    """One conversation under one mode. With an `error`, `exchanges` holds what came before it.

    `transfers` names the tools that move control from one agent to another.
    """

    mode: str
    exchanges: tuple[Exchange, ...]
    passes_query: bool
    error: str | None = None
    transfers: frozenset[str] = frozenset()

    @cached_property
    def size(self) -> int:
        """Roughly the bytes that the run and its analysis hold: each distinct message once."""
        requests = [exchange.request.messages for exchange in self.exchanges]
        distinct = {message for messages in requests for message in messages}
        text = sum(len(part.text) for message in distinct for part in message.parts)
        return 3 * text + 2000 * len(distinct) + 16 * sum(map(len, requests))

    @cached_property
    def by_moment(self) -> dict[str, Exchange]:
        return {exchange.moment: exchange for exchange in self.exchanges}


def settings_for(recorded: Run | None) -> Settings:
    """The model and API of a log's real requests, so that its bill is comparable."""
    first = recorded.exchanges[0].request if recorded and recorded.exchanges else None
    return Settings(first.model or DEFAULT_MODEL, first.api) if first else Settings()
