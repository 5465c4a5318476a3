"""A scenario laid out as events, visits and replies.

The replay turns the replies into a script, and the analysis matches what was sent to the events.
Both read this one layout, so a request has the same name, its `Moment.key`, in every mode.
"""

from __future__ import annotations

import hashlib
import string
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from propcache import cached_property

from .scenario import Call, Delegate, Say, Scenario, Together, Turn

Kind = Literal["user", "text", "call", "delegation", "query", "answer", "handback", "relay"]


@dataclass(eq=False)
class Event:
    """One thing that happens. Delegations, queries, hand-backs and relays depend on the mode."""

    index: int
    kind: Kind
    visit: Visit
    text: str = ""
    call: Call | None = None
    target: Visit | None = None

    @property
    def place(self) -> str:
        """Where in the conversation this is, as a phrase."""
        agent = self.visit.agent
        what = f"{agent}'s call to {self.call.call}" if self.call else f"{agent}'s reply"
        what = "the user's message" if self.kind == "user" else what
        return f"{what} in turn {self.visit.turn}"

    @cached_property
    def call_id(self) -> str:
        """Fixed and unique, and as long and as random as OpenAI's: a transcript bills for it."""
        alphabet = string.ascii_letters + string.digits
        digest = hashlib.sha256(str(self.index).encode()).digest()
        return "call_" + "".join(alphabet[byte % len(alphabet)] for byte in digest[:24])


@dataclass(eq=False)
class Moment:
    """One request to the model, and the reply that the scenario gives to it."""

    visit: Visit
    number: int
    start: int
    words: Event | None = None
    actions: list[Event] = field(default_factory=list)

    @property
    def key(self) -> str:
        return f"{self.visit.key}.{self.number}"

    @property
    def children(self) -> list[Visit]:
        return [action.target for action in self.actions if action.target]

    @property
    def is_relay(self) -> bool:
        return self.words is not None and self.words.kind == "relay"

    @property
    def arrival(self) -> Moment:
        """The request with which control last came to this agent: its first, or a trip back."""
        earlier = reversed(self.visit.moments[: self.number])
        return next(each for each in earlier if each.number == 1 or each.returned_from)

    @property
    def returned_from(self) -> list[Visit]:
        """The sub-agents whose work comes back with this request."""
        return self.visit.moments[self.number - 2].children if self.number > 1 else []


@dataclass(eq=False)
class Visit:
    """One agent's stretch of work, from getting a task to answering it."""

    key: str
    agent: str
    turn: int
    delegation: int | None = None
    called_at: Moment | None = None
    step: Delegate | None = None
    query: str = ""
    moments: list[Moment] = field(default_factory=list)
    handback: Event | None = None

    @property
    def parent(self) -> Visit | None:
        return self.called_at.visit if self.called_at else None

    @cached_property
    def chain(self) -> list[Visit]:
        """The visits from the first agent down to this one."""
        return [*self.parent.chain, self] if self.parent else [self]

    @property
    def answer(self) -> Event:
        """The last words: the agent's own, or its relay of a sub-agent's."""
        words = self.moments[-1].words
        assert words is not None
        return words

    @property
    def query_derived(self) -> bool:
        return self.step is None or self.step.query_derived or not self.step.query

    @property
    def summary(self) -> str:
        """What a summariser writes for this visit. It is empty if nobody has said."""
        return self.step.summary.strip() if self.step else ""


class Timeline:
    """Says what happens when, and what had happened by the time of each request."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.events: list[Event] = []
        self.visits: list[Visit] = []
        self.moments: dict[str, Moment] = {}
        self.roots: list[Visit] = []
        """The first agent's visit in each turn."""
        self.holders: list[Visit] = []
        """The visit that takes each turn's steps. It differs from the root in a `to:` turn."""
        self.delegations: list[Visit] = []
        for number, turn in enumerate(scenario.turns, 1):
            self._add_turn(number, turn)

    def __reduce__(self) -> tuple[object, ...]:
        return Timeline, (self.scenario,)

    @cached_property
    def digest(self) -> str:
        """A hash of all that a replay depends on. Titles, needs and secrets reach no request."""
        scenario = self.scenario
        agents = [
            agent.model_dump(exclude={"must_not_see", "infer_needs"}) for agent in scenario.agents
        ]
        setting = agents, scenario.tools, scenario.history, [turn.user for turn in scenario.turns]
        events = [(e.kind, e.visit.key, e.visit.agent, e.text, e.call) for e in self.events]
        replies = [(key, moment.start) for key, moment in self.moments.items()]
        summaries = [visit.summary for visit in self.delegations]
        return hashlib.sha256(ascii((setting, events, replies, summaries)).encode()).hexdigest()

    @cached_property
    def sub_agents(self) -> list[str]:
        """The agents that are delegated to, in the order in which they first are."""
        return list(dict.fromkeys(visit.agent for visit in self.delegations))

    @cached_property
    def pairs(self) -> list[tuple[str, str]]:
        """The parent and the sub-agent of each delegation."""
        return [(visit.chain[-2].agent, visit.agent) for visit in self.delegations]

    @cached_property
    def ways_back(self) -> set[tuple[str, str]]:
        """Each (agent, target) where the target is the one that first passed work down to it."""
        back: set[tuple[str, str]] = set()
        for visit in self.delegations:
            above = (each.agent for each in visit.chain[:-1] if each.agent != visit.agent)
            back |= {(visit.agent, agent) for agent in above if (agent, visit.agent) not in back}
        return back

    def before(self, moment: Moment) -> list[Event]:
        """What had happened when a request was made. Work running beside it had not."""
        mine = {visit.called_at: visit for visit in moment.visit.chain if visit.called_at}
        beside = {action for at in mine for action in at.actions if action.kind == "call"}
        return [
            event
            for event in self.events[: moment.start]
            if event not in beside
            and all(mine.get(v.called_at, v) is v for v in event.visit.chain if v.called_at)
        ]

    def _add_turn(self, number: int, turn: Turn) -> None:
        chain = self._holding(turn.to)
        root = Visit(f"t{number}", self.scenario.agents[0].name, number)
        self.roots.append(root)
        self.visits.append(root)
        if number == 1 and self.scenario.greeting:
            self._event("answer", root, self.scenario.greeting)
        self._event("user", root, turn.words)
        self._forward(root, chain, turn)

    def _holding(self, agent: str | None) -> list[Visit]:
        """The delegations through which an agent last got the conversation."""
        if agent in (None, self.scenario.agents[0].name):
            return []
        return next(visit for visit in reversed(self.visits) if visit.agent == agent).chain[1:]

    def _forward(self, visit: Visit, chain: list[Visit], turn: Turn) -> None:
        """Pass a turn down to its holder, as a mode that always returns to the top must."""
        if not chain:
            self.holders.append(visit)
            self._add_steps(visit, turn.steps)
            return
        moment, number = self._moment(visit), chain[0].delegation
        child = Visit(f"t{visit.turn}d{number}", chain[0].agent, visit.turn, number, moment)
        moment.actions.append(self._event("delegation", visit, target=child))
        self._begin(child)
        self._forward(child, chain[1:], turn)
        child.handback = self._event("handback", child)
        self._finish(visit, [])

    def _add_steps(self, visit: Visit, steps: Sequence[Say | Call | Delegate | Together]) -> None:
        # A reply without a call ends an agent's work, so earlier words join the next reply.
        words: list[str] = []
        for step in steps:
            if isinstance(step, Say):
                words.append(step.say)
            else:
                actions = step.together if isinstance(step, Together) else [step]
                words += [step.text] if isinstance(step, Together) else []
                self._add_reply(visit, [*words, *(action.text for action in actions)], actions)
                words = []
        self._finish(visit, words)

    def _add_reply(
        self, visit: Visit, words: list[str], actions: Sequence[Call | Delegate]
    ) -> None:
        moment = self._moment(visit)
        if any(words):
            moment.words = self._event("text", visit, _join(words))
        for action in actions:
            if isinstance(action, Call):
                moment.actions.append(self._event("call", visit, call=action))
            else:
                child = Visit("", action.delegate, visit.turn, None, moment, action)
                moment.actions.append(self._event("delegation", visit, target=child))
        for child in moment.children:
            # Numbered on entry, so that delegation N is the Nth `delegate:` in the file.
            self.delegations.append(child)
            child.key, child.delegation = f"d{len(self.delegations)}", len(self.delegations)
            self._begin(child)
            self._add_steps(child, child.step.steps if child.step else [])
            child.handback = self._event("handback", child)

    def _begin(self, visit: Visit) -> None:
        written = visit.step.query if visit.step else ""
        visit.query = written or self.scenario.turns[visit.turn - 1].words
        self.visits.append(visit)
        self._event("query", visit, visit.query)

    def _finish(self, visit: Visit, words: list[str]) -> None:
        moment = self._moment(visit)
        if moment.returned_from and not words:
            relayed = _join([child.answer.text for child in moment.returned_from])
            moment.words = self._event("relay", visit, relayed)
        else:
            moment.words = self._event("answer", visit, _join(words))

    def _moment(self, visit: Visit) -> Moment:
        moment = Moment(visit, len(visit.moments) + 1, len(self.events))
        visit.moments.append(moment)
        self.moments[moment.key] = moment
        return moment

    def _event(
        self,
        kind: Kind,
        visit: Visit,
        text: str = "",
        call: Call | None = None,
        target: Visit | None = None,
    ) -> Event:
        self.events.append(Event(len(self.events), kind, visit, text, call, target))
        return self.events[-1]


def _join(texts: list[str]) -> str:
    return "\n\n".join(text for text in texts if text)
