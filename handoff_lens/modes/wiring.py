"""How a mode connects its agents, as data from which a replay builds the real thing."""

from dataclasses import dataclass
from typing import ClassVar, Literal

FrameworkId = Literal["sdk", "graph"]
DEFAULT_WINDOW = 500
DEFAULT_THRESHOLD = 500


@dataclass(frozen=True)
class Window:
    """Keeps the newest messages that fit a budget of tokens."""

    budget: int = DEFAULT_WINDOW


@dataclass(frozen=True)
class Summary:
    """Has a model summarise the history at each handoff."""


@dataclass(frozen=True)
class Triggered:
    """Shortens the history only once something in it is larger than `threshold`."""

    unit: ClassVar[str] = "tokens of history"
    threshold: int = DEFAULT_THRESHOLD


class SummaryPast(Triggered):
    """Has a model summarise the history before any request in which it is too long."""


class Cleared(Triggered):
    """Clears all but the newest tool results."""


class Trimmed(Triggered):
    """Cuts the long tool results of older turns down to a preview."""

    unit = "characters of a result"


@dataclass(frozen=True)
class UserFilter:
    """Names a user's function, so that any process can load it."""

    source: str
    name: str


@dataclass(frozen=True, kw_only=True)
class Wiring:
    """How control moves between agents.

    A `handoff` stays with the sub-agent, while a `supervisor` and a `tool` always get it back.
    `query_argument` carries the query, where one is passed. `keep` filters the history.
    """

    framework: ClassVar[FrameworkId | None] = None
    shape: ClassVar[Literal["handoff", "supervisor", "tool"]] = "handoff"
    query_argument: str | None = None
    keep: Window | Summary | Triggered | UserFilter | Literal["words"] | None = None

    @property
    def query_only(self) -> bool:
        """Whether the query is all that a sub-agent gets."""
        return self.query_argument is not None


class Recorded(Wiring):
    """The user's own app, however it is wired. Its requests come from a log, with no replay."""


@dataclass(frozen=True, kw_only=True)
class Handoff(Wiring):
    framework = "sdk"
    nested: bool = False


@dataclass(frozen=True, kw_only=True)
class AgentTool(Wiring):
    framework, shape = "sdk", "tool"
    query_argument: str | None = "input"
    history: bool = False

    @property
    def query_only(self) -> bool:
        return not self.history


@dataclass(frozen=True, kw_only=True)
class Supervisor(Wiring):
    framework, shape = "graph", "supervisor"
    full_history: bool = False
    routing_messages: bool = True


class Swarm(Wiring):
    framework = "graph"


@dataclass(frozen=True, kw_only=True)
class Subagent(Wiring):
    framework, shape = "graph", "tool"
    query_argument: str | None = "query"
    forked: bool = False

    @property
    def query_only(self) -> bool:
        return not self.forked


@dataclass(frozen=True, kw_only=True)
class Deep(Subagent):
    """A sub-agent behind the `task` tool of deepagents."""

    query_argument: str | None = "description"
