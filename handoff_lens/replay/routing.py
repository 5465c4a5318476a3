"""Where control goes in a mode, and by which tool. Each sub-agent may have a wiring of its own."""

from ..core.dialects import Json
from ..modes import Mode
from ..modes.wiring import Deep
from ..timeline import Moment, Timeline, Visit
from .cast import Member

TASK_TOOL = "task"


class Routing:
    """A handoff is one-way: the sub-agent keeps the conversation until it hands back."""

    def __init__(self, timeline: Timeline, mode: Mode, cast: dict[str, Member]) -> None:
        self._timeline = timeline
        self._mode = mode
        self._cast = cast

    def start_of(self, holder: Visit) -> Visit:
        """The visit that a turn's message goes to: as far down as handoffs have taken it."""
        start, *below = holder.chain
        for visit in below:
            if not self._is_one_way(visit):
                break
            start = visit
        return start

    def played(self, visit: Visit) -> list[Moment]:
        """An agent that has handed off is not asked again only to repeat the answer."""
        return [moment for moment in visit.moments if not self._is_skipped(moment)]

    def children(self, moment: Moment) -> list[Visit]:
        """Tools run first. Then a handoff moves the conversation, to only one agent."""
        returning = [child for child in moment.children if not self._is_one_way(child)]
        return returning + [child for child in moment.children if self._is_one_way(child)][:1]

    def delegation(self, agent: str, target: str, query: str) -> tuple[str, Json]:
        """The tool that an agent calls to delegate, and its arguments."""
        how, tool = self._mode.wiring_for(target), self.delegate_tool(agent, target)
        if not how.query_argument or self.is_way_back(agent, target):
            return tool, {}
        which = {"subagent_type": self._cast[target].subagent_type} if isinstance(how, Deep) else {}
        return tool, {how.query_argument: query, **which}

    def delegate_tool(self, agent: str, target: str) -> str:
        how, handle = self._mode.wiring_for(target), self._cast[target].handle
        if how.shape != "tool" or self.is_way_back(agent, target):
            return f"transfer_to_{handle}"
        return TASK_TOOL if isinstance(how, Deep) else handle

    def transfers(self) -> frozenset[str]:
        """The tools that move control to another agent, and that no agent is meant to copy."""
        if all(part.wiring.shape == "tool" for part in self._mode.parts):
            return frozenset()
        handles = [member.handle for member in self._cast.values()]
        return frozenset(f"transfer_{way}_{to}" for way in ("to", "back_to") for to in handles)

    def handback(self, visit: Visit) -> str | None:
        """The tool with which a visit ends, if it has to hand back."""
        back = self._returns_to(visit)
        return self._handback_tool(visit.agent, back.agent) if back else None

    def handbacks(self, agent: str) -> dict[str, str]:
        """The agents that this one hands back to, with the tool for each."""
        visits = (visit for visit in self._timeline.visits if visit.agent == agent)
        back = (self._returns_to(each) for each in visits if not self._is_skipped(each.moments[-1]))
        tools = {visit.agent: self._handback_tool(agent, visit.agent) for visit in back if visit}
        offered = {self.delegate_tool(agent, target) for target in self._cast[agent].delegates}
        return {target: tool for target, tool in tools.items() if tool not in offered}

    def is_way_back(self, agent: str, target: str) -> bool:
        """An app has one plain handoff back up, whatever the turn in which it is taken."""
        return (agent, target) in self._timeline.ways_back and self._mode.hands_off(agent, target)

    def _is_one_way(self, visit: Visit) -> bool:
        if visit.parent is None:
            return False
        is_handoff = self._mode.wiring_for(visit.agent).shape == "handoff"
        return is_handoff or self.is_way_back(visit.parent.agent, visit.agent)

    def _is_skipped(self, moment: Moment) -> bool:
        return moment.is_relay and any(map(self._is_one_way, moment.returned_from))

    def _returns_to(self, visit: Visit) -> Visit | None:
        """The nearest agent up a chain of handoffs that has more to do."""
        if visit.called_at is None or not self._is_one_way(visit):
            return None
        parent = visit.called_at.visit
        is_done = parent.moments[visit.called_at.number].is_relay
        return self._returns_to(parent) if is_done else parent

    def _handback_tool(self, agent: str, target: str) -> str:
        # Delegating is filtered and handing back is not, so one tool cannot do both.
        is_both = target in self._cast[agent].delegates and not self.is_way_back(agent, target)
        return f"transfer_{'back_to' if is_both else 'to'}_{self._cast[target].handle}"
