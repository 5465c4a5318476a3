"""A finding, and the request that a check looks at."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ...core.messages import Message
from ...modes import Mode
from ...run import Exchange, Run
from ...timeline import Moment
from ..expectations import Expectations
from ..request_search import RequestSearch

Kind = Literal[
    "missing",
    "leak",
    "invalid",
    "forgot",
    "failed",
    "depends-on-query",
    "depends-on-summary",
    "personal-data",
    "unportable",
    "unseen-call",
    "duplicate",
    "foreign-tool",
    "image",
    "label",
    "summary",
    "unread",
    "never-triggers",
    "breaks-cache",
]
_BLOCKING = ("missing", "leak", "invalid", "forgot", "failed")


@dataclass(frozen=True)
class Finding:
    """`text` is what was lost, leaked or repeated, and `detail` says so in a sentence.

    `request` is a moment's key. `message` counts from 1 within that request, and is None where
    the trouble is that no message is there. `about` names the text by its kind or its field, and
    is the same for every customer. `aside` counts from 1 among the calls beside that request, if
    the finding is in one of those.
    """

    kind: Kind
    agent: str
    text: str
    detail: str
    request: str
    delegation: int | None
    message: int | None = None
    inferred: bool = False
    about: str = ""
    aside: int | None = None

    @property
    def blocking(self) -> bool:
        return self.kind in _BLOCKING

    @property
    def is_guess(self) -> bool:
        """Whether the outcome rests on a query or a summary that nobody has written."""
        return self.kind in ("depends-on-query", "depends-on-summary")

    @property
    def leaves_open(self) -> bool:
        """Whether it blocks nothing, and yet keeps a run from passing."""
        return self.kind in ("summary", "unread")


class Seen:
    """One request, in its place in the conversation."""

    def __init__(
        self,
        run: Run,
        mode: Mode,
        exchange: Exchange,
        expectations: Expectations,
        search: RequestSearch,
    ) -> None:
        self.run = run
        self.mode = mode
        self.exchange = exchange
        self.request = exchange.request
        self.agent = exchange.receiver
        self.expectations = expectations
        self.timeline = expectations.timeline
        self.moment: Moment = self.timeline.moments[exchange.moment]
        self.search = search

    def finding(
        self,
        kind: Kind,
        text: str,
        detail: str,
        message: int | None = None,
        *,
        inferred: bool = False,
        about: str = "",
    ) -> Finding:
        where = self.moment.key, self.moment.visit.delegation
        name, asides = self.exchange.receiver_name, self.run.asides_at(self.moment.key)
        aside = asides.index(self.exchange) + 1 if self.exchange in asides else None
        return Finding(kind, name, text, detail, *where, message, inferred, about, aside)

    def earlier(self) -> list[Exchange]:
        """The exchanges before this one whose replies bind it."""
        moments = self.timeline.moments
        return [e for e in self.run.with_output if moments[e.moment].start < self.moment.start]

    def opened(self) -> Iterator[tuple[int, Message]]:
        """Each message with its number. What a transcript quotes has the transcript's."""
        for number, message in enumerate(self.request.messages, 1):
            for each in self.search.quoted(message):
                yield number, each
