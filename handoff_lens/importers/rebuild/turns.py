"""A log cut into turns at the user's messages."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..log import STRAY_SYSTEM, Notes, Reply, Setup, User

_Said = Setup | User | Reply


@dataclass(frozen=True)
class Cue:
    """A reply, with the setup that came before it."""

    reply: Reply
    setup: Setup | None


@dataclass
class LoggedTurn:
    """A user's message and the replies that follow it."""

    user: User
    cues: list[Cue]


def split_turns(items: Sequence[_Said], notes: Notes) -> tuple[str, list[LoggedTurn], Setup | None]:
    """The greeting, the turns, and a setup that no reply follows."""
    start = next((at for at, item in enumerate(items) if isinstance(item, User)), len(items))
    early = cues_of(items[:start])
    setup = next((item for item in items[:start] if isinstance(item, Setup)), None)
    turns: list[LoggedTurn] = []
    for item in _unmask_agents(items[start:], notes):
        if isinstance(item, User):
            _add_user(turns, item, notes)
        elif isinstance(item, Reply):
            turns[-1].cues.append(Cue(item, setup))
            setup = None
        else:
            if setup and not (setup.sent and item.sent):
                notes.add(STRAY_SYSTEM)
            setup = item if item.sent or setup is None else setup
    return _greeting(early, notes), turns, setup


def cues_of(items: Sequence[_Said]) -> list[Cue]:
    return [
        Cue(item, before if isinstance(before, Setup) else None)
        for before, item in zip([None, *items], items, strict=False)
        if isinstance(item, Reply)
    ]


def _greeting(cues: list[Cue], notes: Notes) -> str:
    for number, call in enumerate(call for cue in cues for call in cue.reply.calls):
        notes.count("Calls before the first user message were left out", call.name, number)
    if any(cue.reply.sent for cue in cues):
        notes.add("Requests before the first user message are not among the recorded ones")
    return "\n\n".join(cue.reply.text for cue in cues if cue.reply.text)


def _unmask_agents(items: Sequence[_Said], notes: Notes) -> list[_Said]:
    """Hand-built graphs pass a worker's answer on as a user message under the worker's name."""
    if not items or (isinstance(items[0], User) and items[0].name):
        names = [item.name for item in items if isinstance(item, User) and item.name]
        if names:
            notes.add("Names on user messages were left out", *names)
        return list(items)
    return [_unmask(item, notes) for item in items]


def _unmask(item: _Said, notes: Notes) -> _Said:
    if not isinstance(item, User) or item.name.lower() in ("", "user", "human", "customer"):
        return item
    notes.add("Named user messages after an unnamed one were read as agents' answers", item.name)
    return Reply(item.text, agent=item.name)


def _add_user(turns: list[LoggedTurn], user: User, notes: Notes) -> None:
    if turns and not turns[-1].cues:
        notes.add("User messages in a row were joined into one")
        turns[-1].user = User(turns[-1].user.parts + user.parts)
    else:
        turns.append(LoggedTurn(user, []))
