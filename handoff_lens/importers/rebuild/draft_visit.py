"""A visit to an agent, while its steps are being collected from a log."""

from __future__ import annotations

from dataclasses import dataclass, field

from ...core import limits
from ...core.dialects import Json
from ...core.errors import too_deep
from ..log import Reply
from .speakers import Speaker


@dataclass(eq=False)
class DraftVisit:
    """One agent's stretch of work. It becomes a turn's steps, or a delegation."""

    speaker: Speaker
    parent: DraftVisit | None = None
    query: str = ""
    derived: bool = False
    steps: list[tuple[str, list[Json | DraftVisit]]] = field(default_factory=list)
    """The words and the actions of each reply."""
    requests: list[tuple[int, Reply]] = field(default_factory=list)
    """Each recorded reply, after the number of replies with actions that came before it."""
    acted: int = 0
    task: str = ""
    """What the parent's call asked for. The `query` is what the agent was seen to get."""
    is_tool: bool = False

    @property
    def chain(self) -> list[DraftVisit]:
        """This visit and those above it, nearest first."""
        return [self, *self.parent.chain] if self.parent else [self]

    @property
    def children(self) -> list[DraftVisit]:
        return [
            each for _, actions in self.steps for each in actions if isinstance(each, DraftVisit)
        ]

    @property
    def latest_children(self) -> list[DraftVisit]:
        actions = self.steps[-1][1] if self.steps else []
        return [each for each in actions if isinstance(each, DraftVisit)]

    @property
    def last_call(self) -> Json | None:
        """The call that the latest reply ends with, unless that reply delegated."""
        actions = self.steps[-1][1] if self.steps else []
        last = actions[-1] if actions and not self.latest_children else None
        return last if isinstance(last, dict) else None

    def add(self, text: str, actions: list[Json | DraftVisit], reply: Reply | None = None) -> None:
        if reply and reply.sent:
            self.requests.append((self.acted, reply))
        self.steps.append((text, actions))
        self.acted += bool(actions)

    def open(self, speaker: Speaker, query: str, derived: bool) -> DraftVisit:
        if 2 * len(self.chain) > limits.NESTING:
            raise too_deep()
        return DraftVisit(speaker, self, query, derived)

    def write(self) -> list[Json]:
        """The steps in the scenario's shape. Call it once every speaker has a name."""
        return [_step(text, actions) for text, actions in self.steps if text or actions]


def _step(text: str, actions: list[Json | DraftVisit]) -> Json:
    written = [_delegation(each) if isinstance(each, DraftVisit) else each for each in actions]
    if not written:
        return {"say": text}
    return (
        {**written[0], "text": text} if len(written) == 1 else {"together": written, "text": text}
    )


def _delegation(draft: DraftVisit) -> Json:
    return {
        "delegate": draft.speaker.name,
        "query": draft.query,
        "query_derived": draft.derived,
        "steps": draft.write(),
    }
