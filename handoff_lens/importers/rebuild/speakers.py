"""Who is who, from names, instructions and handoffs, any of which a log may lack."""

import re
from dataclasses import dataclass, field
from itertools import count

from ...core import limits
from ...core.dialects import Json
from ...core.errors import InputError
from ..log import STRAY_SYSTEM, Notes, Setup
from ..messages.transfers import Target, description_in, offered_by

_LEADER = re.compile(r"triage|dispatch|supervisor|router|coordinat|orchestrat|^main|front_?desk")


@dataclass(eq=False)
class Speaker:
    name: str = ""
    setup: Setup | None = None
    description: str = ""
    spoke: bool = False
    aliases: set[str] = field(default_factory=set)
    tools: dict[str, Json] = field(default_factory=dict)
    routes: dict[str, "Speaker"] = field(default_factory=dict)
    """The tools that it was seen to reach other agents with."""
    returns: set[str] = field(default_factory=set)
    """Those of its routes that led back up the chain."""
    delegated: dict["Speaker", None] = field(default_factory=dict)
    is_router: bool = False
    forms: set[str] = field(default_factory=set)
    """The tools that only say which agent goes next, as a router's choice or a team's tool does."""
    is_labelled: bool = False
    """Whether a recorder gave its name, which is then exact."""

    def differs_from(self, name: str, setup: Setup | None) -> bool | None:
        """Whether a reply is someone else's. None if nothing tells."""
        if self.is_labelled and setup and setup.agent:
            return self.name != setup.agent
        if name and self.aliases:
            return not self.answers_to(name)
        if setup and setup.sent and self.setup:
            return not self.setup.resembles(setup)
        return None

    def answers_to(self, name: str) -> bool:
        return bool(name) and _plain(name) in self.aliases

    def call(self, name: str) -> None:
        self.name = self.name or name
        self.aliases |= {_plain(name)} if name else set()


class Speakers:
    def __init__(self, notes: Notes) -> None:
        self.notes = notes
        self.first = Speaker()
        self.all = [self.first]

    def identify(self, holder: Speaker, name: str, setup: Setup | None) -> Speaker:
        """The author of a reply, when `holder` is the one expected to give it."""
        if setup and setup.agent and name:
            speaker = self._labelled(name, holder)
        else:
            speaker = self._named(name) or self._unnamed(holder, name, setup)
        if name and speaker.aliases and not speaker.answers_to(name):
            self.notes.add("Taken to be one agent", f"{speaker.name} and {name}")
        speaker.call(name)
        self.equip(speaker, setup)
        speaker.spoke = True
        return speaker

    def equip(self, speaker: Speaker, setup: Setup | None) -> None:
        if setup is None or setup is speaker.setup:
            return
        if speaker.setup is None and (setup.sent or not speaker.spoke):
            speaker.setup = setup
        elif not setup.sent and (setup.instructions or not setup.model):
            self.notes.add(STRAY_SYSTEM)
        elif speaker.setup and speaker.setup.instructions != setup.instructions:
            self.notes.add("Instructions changed between requests, and the first are kept")
        for tool in setup.tools:
            speaker.tools.setdefault(tool["name"], tool)

    def reach(
        self, sender: Speaker, target: Target, tool: str, after: Setup | None = None
    ) -> Speaker:
        """The agent that a handoff goes to. `after` is the setup of the request that follows."""
        if after and after.agent and after.agent != sender.name:
            return self._labelled(after.agent)
        speaker = sender.routes.get(tool) if tool != "transfer_to_agent" else None
        speaker = speaker or self._named(target.name) or self._nameless(sender, target, after)
        speaker = speaker or self._add()
        speaker.call(target.name)
        return speaker

    def chosen(self, router: Speaker, choice: str, name: str, setup: Setup | None) -> Speaker:
        """The agent that speaks after a router's choice. Only the choice may have its name."""
        router.is_router = True
        if setup and setup.agent:
            return self._labelled(setup.agent)
        # Workers' instructions are often alike but for a word, so a near match will not do.
        same = (each for each in self.all if not name and setup and each.setup == setup)
        speaker = next(same, None) or self._named(name or choice) or self._add()
        speaker.call(name or ("" if speaker.name else choice))
        return speaker

    def for_tool(self, sender: Speaker, tool: str, name: str, setup: Setup | None) -> Speaker:
        """The agent behind a tool."""
        if setup and setup.agent and name:
            sender.routes[tool] = self._labelled(name)
            return sender.routes[tool]
        known = self._named(name) if name else sender.routes.get(tool) or self._set_up_as(setup)
        if known is sender:
            known = sender.routes.get(tool)
        speaker = known if known and known is not sender else self._add()
        speaker.call(name if known is None and name else "")
        if not speaker.name:
            self.notes.add("An agent that is used as a tool is named after that tool", tool)
            speaker.name = tool
        sender.routes[tool] = speaker
        return speaker

    def member(self, sender: Speaker, tool: str, name: str, setup: Setup | None) -> Speaker:
        """One of the several agents behind a tool."""
        sender.forms.add(tool)
        if name:
            member = self.for_tool(sender, f"{tool} {name}", name, setup)
            listing = sender.tools.get(tool, {}).get("description", "")
            member.description = member.description or description_in(listing, name)
            return member
        # Members' instructions are often alike but for a word, so a near match will not do.
        same = (each for each in self.all if each is not sender and setup and each.setup == setup)
        return next(same, None) or self._add()

    def is_new(self, name: str) -> bool:
        return bool(name) and self._named(name) is None

    def name_the_rest(self) -> None:
        taken: set[str] = set()
        for speaker in sorted(self.all, key=lambda each: not each.name):
            usual = "assistant" if speaker is self.first else "agent"
            stem = speaker.name or ("router" if speaker.is_router else usual)
            names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
            name = next(name for name in names if name not in taken)
            if not speaker.name:
                self.notes.add("The log does not name every agent, so these names are ours", name)
            speaker.name = name
            taken.add(name)

    def _named(self, name: str) -> Speaker | None:
        alike = [each for each in self.all if each.answers_to(name)]
        return next((each for each in alike if each.name == name), alike[0] if alike else None)

    def _labelled(self, name: str, holder: Speaker | None = None) -> Speaker:
        """The agent of exactly this name. It replaces one that was guessed from a tool's."""
        speaker = self._named(name)
        if speaker is None or (speaker.is_labelled and speaker.name != name):
            is_unmet = holder and not holder.spoke and not holder.is_labelled
            speaker = holder if holder and is_unmet else self._add()
        speaker.call(name)
        speaker.name, speaker.is_labelled = name, True
        return speaker

    def _unnamed(self, holder: Speaker, name: str, setup: Setup | None) -> Speaker:
        if not holder.spoke or (holder.setup == setup and not (name and holder.aliases)):
            return holder
        known = self._set_up_as(setup)
        if known and not (name and known.aliases):
            return known
        if not holder.differs_from(name, setup):
            return holder
        # Of several agents that were handed the conversation at once, some have yet to speak.
        waiting = (each for each in self.all if not each.spoke and not name)
        return next(waiting, None) or self._add()

    def _set_up_as(self, setup: Setup | None) -> Speaker | None:
        if setup is None or not setup.sent:
            return None
        exact = (each for each in self.all if each.setup == setup)
        similar = (each for each in self.all if each.setup and each.setup.resembles(setup))
        return next(exact, None) or next(similar, None)

    def _nameless(self, sender: Speaker, target: Target, after: Setup | None) -> Speaker | None:
        """A first agent has no name in most logs, until something hands back to it."""
        if after and after.sent and self.first.setup:
            known = self._set_up_as(after)
            return known if known and known is not sender and not known.aliases else None
        if self.first.aliases or sender is self.first:
            return None
        if not target.back and not _LEADER.search(target.name.lower()):
            return None
        self.notes.add("The first agent is not named, and was taken to be", target.name)
        return self.first

    def _add(self) -> Speaker:
        if len(self.all) >= limits.AGENTS:
            raise InputError(f"the conversation is over the limit of {limits.AGENTS} agents.")
        self.all.append(Speaker())
        return self.all[-1]


def offers_handoff_to(setup: Setup, speaker: Speaker) -> bool:
    targets = filter(None, map(offered_by, setup.tools))
    return any(speaker.answers_to(target.name) for target in targets)


def same_name(one: str, other: str) -> bool:
    return _plain(one) == _plain(other)


def _plain(name: str) -> str:
    """`Billing Agent`, `billing_agent` and `billing` are one agent."""
    letters = re.sub(r"[\W_]", "", name.casefold())
    return letters.removesuffix("agent") or letters or name
