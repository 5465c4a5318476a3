"""A policy: its file, and the ways to put it into an app."""

from __future__ import annotations

import os
import weakref
from collections.abc import Collection, Iterable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from pydantic import ValidationError, field_validator

from ..core.schema import Strict, fault, mistakes
from .applying import apply_rules, kept
from .errors import PolicyError
from .files import MOST_BYTES, read_document
from .guard import Guard
from .hidden import hiding
from .memory import Memory
from .names import plain_name
from .protect import protect
from .rules import ANY, Rules
from .secrets import Forbidden, Secret, Text

if TYPE_CHECKING:
    from agents.run_config import CallModelData, CallModelInputFilter
    from langchain.agents.middleware import AgentMiddleware
    from langchain_core.runnables import Runnable

Client = TypeVar("Client")

# By the id of each policy in use. Kept apart, so that no copy or pickle of a policy holds a value.
_memories: dict[int, Memory] = {}


class Policy(Strict):
    """Rules for each agent, by name. "*" stands for every agent that is not listed."""

    version: Literal[1] = 1
    agents: dict[Text, Rules] = {}

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Policy:
        """Read a YAML or JSON file. A mistake raises PolicyError, which names its line."""
        try:
            with Path(path).open("rb") as file:
                return cls.parse(file.read(MOST_BYTES + 1))
        except OSError as error:
            raise PolicyError(f"{path}: cannot be read: {error.strerror}.") from None
        except PolicyError as error:
            raise PolicyError(f"{path}: {error}") from None

    @classmethod
    def parse(cls, source: str | bytes | Mapping[str, Any]) -> Policy:
        """Read a policy from the text of its file, or from the same as data."""
        data, tree = (dict(source), None) if isinstance(source, Mapping) else read_document(source)
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise PolicyError(mistakes(error, tree)) from None

    def protect(self, client: Client, agent: str | None = None) -> Client:
        """Apply the policy to every request that leaves `client`, and return `client`.

        It is a client of `openai` or `anthropic`, a `ChatOpenAI` or a `ChatAnthropic`. `agent` says
        whose calls these are, where no framework can.
        """
        fresh = Memory()
        memory = _memories.setdefault(id(self), fresh)
        if memory is fresh:
            weakref.finalize(self, _memories.pop, id(self))
        protect(client, Guard(self, memory), agent)
        return client

    def hiding(self, /, **values: object) -> AbstractContextManager[None]:
        """Inside the block, the `field` rules that end in each name also hide the given value."""
        return hiding([r for r in self.forbidden() if isinstance(r, Secret) and r.field], values)

    def apply(
        self, agent: str, messages: Iterable[Any], *, own_tools: Collection[str] | None = None
    ) -> list[Any]:
        """What `agent` may see of some Chat messages or Responses items, as a new list.

        `own_tools` names the agent's tools, which "*" leaves alone. Without it they are taken to
        be those that the messages show it calling.
        """
        self._refuse_pass_to("apply")
        given = [_as_dict(message) for message in messages]
        return kept(apply_rules(self.rules_for(agent), agent, given, own_tools))

    def model_input_filter(self, data: CallModelData[Any]) -> Any:
        """For the Agents SDK's `RunConfig.call_model_input_filter`. It serves every agent."""
        from . import sdk

        self._refuse_pass_to("model_input_filter")
        return sdk.filter_input(self.rules_for(data.agent.name), data)

    def model_input_filter_after(self, first: CallModelInputFilter) -> CallModelInputFilter:
        """The same, run on the output of a filter that you already have."""
        from . import sdk

        self._refuse_pass_to("model_input_filter_after")
        return sdk.after(first, self.model_input_filter)

    def middleware(self, agent: str) -> AgentMiddleware[Any, Any]:
        """For `create_agent`. Put it last, so that it also covers what other middleware adds."""
        from .middleware import PolicyMiddleware

        self._refuse_pass_to("middleware")
        return PolicyMiddleware(self.rules_for(agent), agent)

    def pre_model_hook(self, agent: str, *, after: Any = None) -> Runnable[Any, Any]:
        """For `create_supervisor`. `after` is a hook that you already have, which runs first."""
        from . import graph

        self._refuse_pass_to("pre_model_hook")
        return graph.pre_model_hook(self.rules_for(agent), agent, after)

    def key_for(self, agent: str) -> str | None:
        """The key under `agents` that speaks for an agent, if any does."""
        if agent in self.agents:
            return agent
        alike = (name for name in self.agents if plain_name(name) == plain_name(agent))
        return next(alike, ANY if ANY in self.agents else None)

    def rules_for(self, agent: str) -> Rules:
        return self.agents.get(self.key_for(agent) or "") or Rules()

    def forbidden(self) -> list[Forbidden]:
        """What any of the agents must not see."""
        return list(dict.fromkeys(r for rules in self.agents.values() for r in rules.must_not_see))

    def to_dict(self) -> dict[str, Any]:
        return {"version": 1, "agents": {}, **self.model_dump(exclude_defaults=True)}

    def __hash__(self) -> int:
        return hash(frozenset(self.agents))

    def _refuse_pass_to(self, adapter: str) -> None:
        if any(isinstance(rule, Secret) and rule.pass_to for rule in self.forbidden()):
            raise PolicyError(
                f"This policy has pass_to, and {adapter} never sees a reply, so it cannot give a "
                "tool the real value. Use policy.protect(client) in its place."
            )

    @field_validator("version", mode="before")
    @classmethod
    def _check_version(cls, version: Any) -> int:
        if version not in (1, "1"):
            raise fault(f"this release reads version 1, not {str(version)[:20]}.")
        return 1

    @field_validator("agents", mode="before")
    @classmethod
    def _allow_blank_agents(cls, agents: Any) -> Any:
        """A bare name is how an agent is let off the rules of "*"."""
        if not isinstance(agents, dict):
            return agents
        return {name: {} if rules is None else rules for name, rules in agents.items()}


def _as_dict(message: Any) -> dict[str, Any]:
    if isinstance(message, Mapping):
        return dict(message)
    if type(message).__module__.startswith("openai."):
        return dict(message.model_dump(exclude_none=True))
    raise PolicyError(
        f"apply takes Chat messages or Responses items, not {type(message).__name__}. "
        "For LangChain's messages, use middleware or pre_model_hook."
    )
