"""The scripted model: which reply answers which request, with the routing that a mode needs."""

import json
from collections import deque
from collections.abc import Callable, Iterator

from ..core.dialects import Json
from ..core.messages import Message, read_message
from ..modes import Mode
from ..request import Request
from ..run import Exchange
from ..timeline import Event, Moment, Timeline, Visit
from .cast import cast_of
from .stand_in import stand_in


class OffScript(Exception):
    """The framework made a request that the conversation has no reply for."""


class Script:
    """Gives each request its reply. Parallel calls run one at a time, so the order is known."""

    def __init__(self, timeline: Timeline, mode: Mode) -> None:
        self.timeline = timeline
        self.mode = mode
        self.cast = cast_of(timeline.scenario)
        self.results = {event.call_id: event.call.output for event in timeline.events if event.call}
        self.abandoned = False
        self.exchanges: dict[Moment, Exchange] = {}
        self.asides: list[Exchange] = []
        self._one_way = mode.wiring.shape == "handoff"
        self._starts = timeline.holders if self._one_way else timeline.roots
        self._ahead: deque[Moment] = deque()

    @property
    def played(self) -> float:
        """The share of the work done. Requests grow, so the second half takes three quarters."""
        return (len(self.exchanges) / len(self.timeline.moments)) ** 2

    def start_turn(self, number: int) -> str:
        """Begin a turn, and name the agent that the user's message goes to."""
        self._ahead = deque(self._in_order(self._starts[number - 1]))
        return self._ahead[0].visit.agent

    def answer(self, agent: str, request: Request, masked: Callable[[str], str] = str) -> Exchange:
        """`masked` takes out of the agent's words and queries what a policy hides from it."""
        moment = self._next_of(agent)
        self._ahead.popleft()
        exchange = Exchange(
            moment.key, agent, moment.visit.delegation, request, self._reply(moment, masked)
        )
        self.exchanges[moment] = exchange
        return exchange

    def summarise(self, agent: str, request: Request, masked: Callable[[str], str]) -> Exchange:
        """Answer the summariser that works for an agent's next request.

        A delegation's text is its first summary. What a later one would say is not known.
        """
        moment = self._next_of(agent)
        visit, moments = moment.visit, self.timeline.moments
        is_first = not any(moments[each.moment].visit is visit for each in self.asides)
        text = masked(visit.summary) if is_first else ""
        words = text or stand_in(moment.key, request.model)
        reply = read_message({"role": "assistant", "content": words})
        where = moment.key, agent, visit.delegation
        self.asides.append(Exchange(*where, request, reply, purpose="summary", is_assumed=not text))
        return self.asides[-1]

    def _next_of(self, agent: str) -> Moment:
        if self.abandoned:
            raise OffScript("was stopped")
        ahead = self._ahead
        while ahead and ahead[0].visit.agent != agent:
            # Someone else is asking, so the framework has dropped this visit or cut it short.
            dropped = ahead[0].visit
            while ahead and dropped in ahead[0].visit.chain:
                ahead.popleft()
        if not ahead:
            raise OffScript(f"called {agent} at a point where the conversation has no reply for it")
        return ahead[0]

    def unplayed(self) -> list[Moment]:
        """Requests that this mode should have made and did not."""
        return [moment for visit in self._starts for moment in self._unplayed(visit)]

    def delegate_tool(self, target: str) -> str:
        handle = self.cast[target].handle
        return handle if self.mode.wiring.shape == "tool" else f"transfer_to_{handle}"

    def transfers(self) -> frozenset[str]:
        """The tools that move control to another agent, and that no agent is meant to copy."""
        if self.mode.wiring.shape == "tool":
            return frozenset()
        handles = [member.handle for member in self.cast.values()]
        return frozenset(f"transfer_{way}_{to}" for way in ("to", "back_to") for to in handles)

    def handbacks(self, agent: str) -> dict[str, str]:
        """The agents that this one hands back to, with the tool for each."""
        back = (
            visit.returns_to for visit in self.timeline.visits if self._hands_back(visit, agent)
        )
        tools = {visit.agent: self._handback_tool(agent, visit.agent) for visit in back if visit}
        offered = set(map(self.delegate_tool, self.cast[agent].delegates))
        return {target: tool for target, tool in tools.items() if tool not in offered}

    def is_way_back(self, agent: str, target: str) -> bool:
        """An app has one plain handoff back up, whatever the turn in which it is taken."""
        return self._one_way and (agent, target) in self.timeline.ways_back

    def _hands_back(self, visit: Visit, agent: str) -> bool:
        return self._one_way and visit.agent == agent and not visit.moments[-1].is_relay

    def _handback_tool(self, agent: str, target: str) -> str:
        # Delegating is filtered and handing back is not, so one tool cannot do both.
        if target in self.cast[agent].delegates and not self.is_way_back(agent, target):
            return f"transfer_back_to_{self.cast[target].handle}"
        return self.delegate_tool(target)

    def _played(self, visit: Visit) -> list[Moment]:
        return [moment for moment in visit.moments if not (self._one_way and moment.is_relay)]

    def _in_order(self, visit: Visit) -> Iterator[Moment]:
        for moment in self._played(visit):
            yield moment
            # A one-way handoff moves the whole conversation, which can go to only one agent.
            for child in moment.children[:1] if self._one_way else moment.children:
                yield from self._in_order(child)

    def _unplayed(self, visit: Visit) -> list[Moment]:
        missed: list[Moment] = []
        for moment in self._played(visit):
            if moment not in self.exchanges:
                return [*missed, moment]
            missed += [each for child in moment.children for each in self._unplayed(child)]
        return missed

    def _reply(self, moment: Moment, masked: Callable[[str], str]) -> Message:
        visit = moment.visit
        calls = [self._call(action, masked) for action in moment.actions]
        if self._one_way and not calls and visit.returns_to and visit.handback:
            name = self._handback_tool(visit.agent, visit.returns_to.agent)
            calls.append(_tool_call(visit.handback, name, {}))
        words = masked(moment.words.text) if moment.words else None
        if not words and not calls and self.cast[visit.agent].agent.output_schema:
            # The SDK would ask again and again for an answer that it can read.
            words = "{}"
        reply: Json = {"role": "assistant", "content": words}
        return read_message({**reply, "tool_calls": calls} if calls else reply)

    def _call(self, action: Event, masked: Callable[[str], str]) -> Json:
        if action.call:
            return _tool_call(action, action.call.call, action.call.args)
        assert action.target is not None
        argument = self.mode.wiring.query_argument
        is_plain = not argument or self.is_way_back(action.visit.agent, action.target.agent)
        arguments = {} if is_plain else {str(argument): masked(action.target.query)}
        return _tool_call(action, self.delegate_tool(action.target.agent), arguments)


def _tool_call(event: Event, name: str, arguments: Json) -> Json:
    compact = json.dumps(arguments, ensure_ascii=False, separators=(",", ":"))
    return {
        "id": event.call_id,
        "type": "function",
        "function": {"name": name, "arguments": compact},
    }
