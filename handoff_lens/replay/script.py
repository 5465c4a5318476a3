"""The scripted model: which reply answers which request."""

import json
from collections import deque
from collections.abc import Callable, Iterator

from ..core.dialects import Json
from ..core.messages import Message, read_message
from ..modes import Mode
from ..modes.wiring import Deep
from ..request import Request
from ..run import Exchange
from ..timeline import Event, Moment, Timeline, Visit
from .cast import cast_of
from .routing import Routing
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
        self.routing = Routing(timeline, mode, self.cast)
        self._starts = [self.routing.start_of(holder) for holder in timeline.holders]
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
        # A deep agent always has tools, but its model is also its summariser.
        if isinstance(self.mode.wiring_for(agent), Deep) and not request.tools:
            raise OffScript(f"began to summarise {agent}'s history, which this mode cannot replay")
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

    def _in_order(self, visit: Visit) -> Iterator[Moment]:
        for moment in self.routing.played(visit):
            yield moment
            for child in self.routing.children(moment):
                yield from self._in_order(child)

    def _unplayed(self, visit: Visit) -> list[Moment]:
        missed: list[Moment] = []
        for moment in self.routing.played(visit):
            if moment not in self.exchanges:
                return [*missed, moment]
            missed += [each for child in moment.children for each in self._unplayed(child)]
        return missed

    def _reply(self, moment: Moment, masked: Callable[[str], str]) -> Message:
        visit = moment.visit
        calls = [self._call(action, masked) for action in moment.actions]
        if not calls and visit.handback and (name := self.routing.handback(visit)):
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
        target = action.target
        called = self.routing.delegation(action.visit.agent, target.agent, masked(target.query))
        return _tool_call(action, *called)


def _tool_call(event: Event, name: str, arguments: Json) -> Json:
    compact = json.dumps(arguments, ensure_ascii=False, separators=(",", ":"))
    return {
        "id": event.call_id,
        "type": "function",
        "function": {"name": name, "arguments": compact},
    }
