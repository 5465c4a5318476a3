"""What every format is turned into: a flat log of who said, called and got what."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field

from ..core.dialects import Bill, Json
from ..request import Api
from ..run import Purpose

STRAY_SYSTEM = "System messages in the middle of the conversation were left out"

_SHOWN_DETAILS = 6
_Detail = str | tuple[str, Hashable]
_NO_NOTES: dict[str, dict[_Detail, None]] = {}


class Notes:
    """Guesses and losses. Each kind is told once, with the cases that it applies to."""

    __slots__ = ("_details",)

    def __init__(self) -> None:
        # Each call of a large log has its own notes, and nearly all of them stay empty.
        self._details = _NO_NOTES

    def __contains__(self, note: str) -> bool:
        return note in self._details

    def add(self, note: str, *details: _Detail) -> None:
        if self._details is _NO_NOTES:
            self._details = {}
        self._details.setdefault(note, {}).update(dict.fromkeys(details))

    def count(self, note: str, attribute: str, case: Hashable) -> None:
        """Count something that was left out, under the attribute that holds it.

        `case` tells it from the others, since every request may repeat it.
        """
        self.add(note, (attribute, case))

    def update(self, other: Notes) -> None:
        for note, details in other._details.items():
            self.add(note, *details)

    def lines(self) -> tuple[str, ...]:
        return tuple(_line(note, list(details)) for note, details in self._details.items())


def _line(note: str, given: list[_Detail]) -> str:
    counts = Counter(each[0] for each in given if isinstance(each, tuple))
    details = [each for each in given if isinstance(each, str)]
    details += [f"{shorten(attribute, 100)} ({count:,})" for attribute, count in counts.items()]
    shown = ", ".join(shorten(detail, 120) for detail in details[:_SHOWN_DETAILS])
    more = len(details) - _SHOWN_DETAILS
    rest = f" and {more} more" if more > 0 else ""
    return f"{note}: {shown}{rest}." if details else f"{note}."


def shorten(text: str, length: int = 60) -> str:
    """One line that can be printed, cut at a word."""
    line = " ".join(text[: length * 20].split()).encode(errors="replace").decode()
    return line if len(line) <= length else line[:length].rsplit(" ", 1)[0] + "…"


@dataclass(frozen=True, slots=True)
class Setup:
    """The instructions and tools of whoever speaks next.

    It is `sent` if it comes from that speaker's own request, so that a change of it is evidence.
    """

    instructions: str = ""
    tools: tuple[Json, ...] = ()
    sent: bool = False
    model: str = field(default="", compare=False)
    api: Api | None = field(default=None, compare=False)
    output: Json | None = field(default=None, compare=False)
    """The JSON Schema that the answer must follow."""
    agent: str = ""
    """The speaker's name in the app's own code, where a recorder has noted it."""

    def resembles(self, other: Setup) -> bool:
        """Whether both are one agent's. Its instructions may hold the time or the state."""
        if self.agent and other.agent:
            return self.agent == other.agent
        if self.instructions == other.instructions:
            return bool(self.instructions) or self.tools == other.tools
        if self.tools != other.tools:
            return False
        ours, theirs = set(self.instructions.split()), set(other.instructions.split())
        return len(ours & theirs) >= (0.6 if self.tools else 0.85) * len(ours | theirs)


@dataclass(frozen=True, slots=True)
class User:
    """A user's message, with parts in the scenario's shape."""

    parts: tuple[Json, ...]
    name: str = ""

    @property
    def text(self) -> str:
        return "\n".join(part["text"] for part in self.parts if part.get("text"))


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A call. `work` has the nested conversation of each agent that the tool ran."""

    id: str
    name: str
    args: Json
    result: ToolResult | None = None
    work: tuple[tuple[Item, ...], ...] = ()
    target: str = ""
    """The agent that the tool's definition says it hands off to."""


@dataclass(frozen=True, slots=True)
class ToolResult:
    """A tool's output. `target` is the agent that the format says it handed off to."""

    call_id: str
    text: str
    name: str = ""
    target: str = ""


@dataclass(frozen=True, slots=True)
class Sent:
    """A request as it was really sent, with its bill."""

    body: Json
    bill: Bill
    model: str = ""
    memory: str = ""
    """Who keeps the history between turns, where a recorder says: a `session`, or the `app`."""
    caller: dict[str, str] = field(default_factory=dict)
    """The recorder's labels `agent`, `run`, `conversation` and `time`, where a log has them."""
    output: tuple[Json, ...] = ()
    """The reply as the provider gave it, where a later request must agree with it."""
    stored_as: str = ""


@dataclass(frozen=True, slots=True)
class Reply:
    """What a model said and called. `brief` is a task that it was given in place of the history."""

    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    agent: str = ""
    brief: str = ""
    sent: Sent | None = None
    choice: str = ""
    """The one option that it picks, as a router does, if it says nothing else to anyone."""
    asides: tuple[Reply, ...] = ()
    """Replies that were billed on its behalf, and are no part of the conversation."""
    purpose: Purpose = "turn"


Item = Setup | User | Reply | ToolResult


@dataclass
class Log:
    items: list[Item]
    notes: Notes = field(default_factory=Notes)
    title: str = ""


@dataclass(frozen=True, slots=True)
class Found:
    """A conversation that a format has found and not yet read."""

    format: str
    label: str
    read: Callable[[], Log]
    damaged: tuple[str, ...] = ()
    """A sentence for each record of the file that the format could not read."""


def opening(items: Iterable[Item]) -> str:
    """The user's first words that say more than hello, which is what people know a chat by."""
    said = [shorten(item.text) for item in items if isinstance(item, User) and item.text.strip()]
    return next((words for words in said[:3] if len(words) > 12), said[0] if said else "")
