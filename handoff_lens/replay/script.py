"""The scripted model: which reply answers which request, with the routing that a mode needs."""

import json

from ..request import Json, Message, Request, read_message
from ..run import Exchange
from ..timeline import Event, Moment, Timeline, Visit
from .cast import cast_of
from .modes import Mode


class OffScript(Exception):
    """The framework made a request that the conversation has no reply for."""


class Script:
    def __init__(self, timeline: Timeline, mode: Mode) -> None:
        self.timeline = timeline
        self.mode = mode
        self.cast = cast_of(timeline.scenario)
        self.results = {event.call_id: event.call.output for event in timeline.events if event.call}
        self._one_way = mode.shape == "handoff"
        self._open: list[Visit] = []
        self._latest: dict[Visit, Moment] = {}
        self._exchanges: dict[Moment, Exchange] = {}

    def start_turn(self, number: int) -> str:
        """Begin a turn, and name the agent that the user's message goes to."""
        starts = self.timeline.holders if self._one_way else self.timeline.roots
        self._open = [starts[number - 1]]
        return self._open[0].agent

    def answer(self, agent: str, request: Request) -> Exchange:
        waiting = [visit for visit in self._open if visit.agent == agent]
        if not waiting:
            raise OffScript(f"called {agent} at a point where the conversation has no reply for it")
        visit = max(waiting, key=lambda each: self._fit(each, request))
        moment = visit.moments[self._latest[visit].number if visit in self._latest else 0]
        self._advance(moment)
        reply = self._reply(moment)
        self._exchanges[moment] = Exchange(moment.key, agent, visit.delegation, request, reply)
        return self._exchanges[moment]

    def exchanges(self) -> tuple[Exchange, ...]:
        """In the scenario's order, since parallel requests arrive in any."""
        return tuple(self._exchanges[m] for m in sorted(self._exchanges, key=lambda m: m.start))

    def unplayed(self) -> list[Moment]:
        """Requests that this mode should have made and did not."""
        starts = self.timeline.holders if self._one_way else self.timeline.roots
        return [moment for visit in starts for moment in self._unplayed(visit)]

    def delegate_tool(self, target: str) -> str:
        handle = self.cast[target].handle
        return handle if self.mode.shape == "tool" else f"transfer_to_{handle}"

    def handbacks(self, agent: str) -> dict[str, str]:
        """The agents that this one hands back to, with the tool for each."""
        back = (
            visit.returns_to for visit in self.timeline.visits if self._hands_back(visit, agent)
        )
        return {visit.agent: self._handback_tool(agent, visit.agent) for visit in back if visit}

    def _hands_back(self, visit: Visit, agent: str) -> bool:
        return self._one_way and visit.agent == agent and not visit.moments[-1].is_relay

    def _handback_tool(self, agent: str, target: str) -> str:
        # Delegating is filtered and handing back is not, so one tool cannot do both.
        if target in self.cast[agent].delegates:
            return f"transfer_back_to_{self.cast[target].handle}"
        return self.delegate_tool(target)

    def _played(self, visit: Visit) -> list[Moment]:
        return [moment for moment in visit.moments if not (self._one_way and moment.is_relay)]

    def _unplayed(self, visit: Visit) -> list[Moment]:
        missed: list[Moment] = []
        for moment in self._played(visit):
            if moment not in self._exchanges:
                return [*missed, moment]
            missed += [each for child in moment.children for each in self._unplayed(child)]
        return missed

    def _fit(self, visit: Visit, request: Request) -> int:
        """How surely a request is this visit's, when one agent has several under way."""
        last = request.messages[-1].parts[0] if request.messages else None
        if visit not in self._latest:
            return 4 if last and last.text == visit.query else 1
        asked = {action.call_id for action in self._latest[visit].actions}
        if last and last.call_id in asked:
            return 5
        if not self._got_control_back(visit):
            return 0
        return 3 if any(part.call_id in asked for part in request.parts()) else 2

    def _got_control_back(self, visit: Visit) -> bool:
        children = self._latest[visit].children
        dropped = [child for child in children if child not in self._latest]
        at_work = [each for each in self._open if visit in each.chain[:-1] and each not in dropped]
        return len(dropped) < len(children) and not at_work

    def _advance(self, moment: Moment) -> None:
        visit = moment.visit
        self._latest[visit] = moment
        # Whatever this visit delegated earlier is over now, whether or not it ran.
        self._open = [each for each in self._open if visit not in each.chain]
        if moment is not self._played(visit)[-1]:
            self._open.append(visit)
        self._open += moment.children

    def _reply(self, moment: Moment) -> Message:
        visit = moment.visit
        calls = [self._call(action) for action in moment.actions]
        if self._one_way and not calls and visit.returns_to and visit.handback:
            name = self._handback_tool(visit.agent, visit.returns_to.agent)
            calls.append(_tool_call(visit.handback, name, {}))
        reply: Json = {"role": "assistant", "content": moment.words.text if moment.words else None}
        return read_message({**reply, "tool_calls": calls} if calls else reply)

    def _call(self, action: Event) -> Json:
        if action.call:
            return _tool_call(action, action.call.call, action.call.args)
        assert action.target is not None
        argument = self.mode.query_argument
        arguments = {argument: action.target.query} if argument else {}
        return _tool_call(action, self.delegate_tool(action.target.agent), arguments)


def _tool_call(event: Event, name: str, arguments: Json) -> Json:
    compact = json.dumps(arguments, ensure_ascii=False, separators=(",", ":"))
    return {
        "id": event.call_id,
        "type": "function",
        "function": {"name": name, "arguments": compact},
    }
