"""A scenario's steps while they are being written."""

from __future__ import annotations

from dataclasses import dataclass, field

from ...core import limits
from ...core.dialects import Json
from ...core.errors import too_deep
from ..log import Reply
from .speakers import Speaker


@dataclass(eq=False)
class Stint:
    """One agent's stretch of work. It becomes a turn's steps, or a delegation."""

    speaker: Speaker
    parent: Stint | None = None
    query: str = ""
    derived: bool = False
    steps: list[tuple[str, list[Json | Stint]]] = field(default_factory=list)
    """The words and the actions of each reply."""
    requests: list[tuple[int, Reply]] = field(default_factory=list)
    """Each recorded reply, after the number of replies with actions that came before it."""
    acted: int = 0

    @property
    def chain(self) -> list[Stint]:
        """This stint and those above it, nearest first."""
        return [self, *self.parent.chain] if self.parent else [self]

    @property
    def children(self) -> list[Stint]:
        return [each for _, actions in self.steps for each in actions if isinstance(each, Stint)]

    @property
    def latest_children(self) -> list[Stint]:
        actions = self.steps[-1][1] if self.steps else []
        return [each for each in actions if isinstance(each, Stint)]

    def add(self, text: str, actions: list[Json | Stint], reply: Reply | None = None) -> None:
        if reply and reply.sent:
            self.requests.append((self.acted, reply))
        self.steps.append((text, actions))
        self.acted += bool(actions)

    def open(self, speaker: Speaker, query: str, derived: bool) -> Stint:
        if 2 * len(self.chain) > limits.NESTING:
            raise too_deep()
        return Stint(speaker, self, query, derived)

    def write(self) -> list[Json]:
        """The steps in the scenario's shape. Call it once every speaker has a name."""
        return [_step(text, actions) for text, actions in self.steps if text or actions]


def _step(text: str, actions: list[Json | Stint]) -> Json:
    written = [_delegation(each) if isinstance(each, Stint) else each for each in actions]
    if not written:
        return {"say": text}
    return (
        {**written[0], "text": text} if len(written) == 1 else {"together": written, "text": text}
    )


def _delegation(stint: Stint) -> Json:
    return {
        "delegate": stint.speaker.name,
        "query": stint.query,
        "query_derived": stint.derived,
        "steps": stint.write(),
    }
