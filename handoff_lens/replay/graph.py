"""Builds a mode in LangGraph."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial, wraps
from typing import Annotated, Any, TypeVar

import langgraph_supervisor
import langgraph_swarm
from langchain_core.messages import HumanMessage, convert_to_openai_messages
from langchain_core.runnables import RunnableLambda, RunnableSequence
from langchain_core.tools import BaseTool, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.prebuilt import InjectedState

from ..modes import Mode
from ..modes.custom import run_filter
from ..modes.wiring import Deep, Subagent, Supervisor, Swarm, UserFilter, Window, Wiring
from ..recipes import create_query_handoff_tool
from ..window import newest_within
from .cast import Member
from .graph_agents import agent_for, model_for, tools_for, turn_input, untraced
from .graph_shortening import middleware_for
from .wire import Play, Wire

MakeHandoff = Callable[..., BaseTool]
Chain = tuple[str, ...]
Kind = TypeVar("Kind", bound=Wiring)


def build(wire: Wire) -> Play:
    return partial(_play, wire, _Builder(wire).app())


class _Builder:
    """Gives each agent the form that its sub-agents need: a supervisor, a deep or a plain agent.

    A chain of those is a tree, with a branch for each chain that the conversation takes. That
    keeps it finite even when two agents delegate to each other.
    """

    def __init__(self, wire: Wire) -> None:
        self._wire, self._mode, self._cast = wire, wire.script.mode, wire.script.cast
        self._routing = wire.script.routing
        whole = {tuple(each.agent for each in visit.chain) for visit in wire.script.timeline.visits}
        self._chains = {chain[start:] for chain in whole for start in range(len(chain))}
        self._tool_agents: dict[str, Any] = {}

    def app(self) -> Any:
        for name in self._wire.script.timeline.sub_agents:
            if type(self._mode.wiring_for(name)) is Subagent:
                self._tool_agents[name] = self._agent((name,))
        first = next(iter(self._cast.values()))
        if _is_swarm(self._mode):
            members = [self._in_swarm(member) for member in self._cast.values()]
            swarm = langgraph_swarm.create_swarm(members, default_active_agent=first.handle)
            return swarm.compile(checkpointer=InMemorySaver())
        return self._agent((first.name,), checkpointer=InMemorySaver())

    def _agent(self, chain: Chain, **options: Any) -> Any:
        """The last agent of a chain."""
        member = self._cast[chain[-1]]
        how = self._mode.wiring_for(member.name)
        if self._below(chain, Supervisor):
            return self._supervisor(chain, **options)
        if self._below(chain, Deep) or isinstance(how, Deep):
            return self._deep(chain, **options)
        middleware = middleware_for(self._wire, member, how.keep) if chain[1:] else []
        return agent_for(self._wire, member, self._tools(member), middleware=middleware, **options)

    def _below(self, chain: Chain, kind: type[Kind]) -> list[tuple[Member, Kind]]:
        """The sub-agents of one kind at the end of a chain, each with its wiring."""
        names = self._cast[chain[-1]].delegates if chain in self._chains else ()
        wired = ((self._cast[name], self._mode.wiring_for(name)) for name in names)
        return [(member, how) for member, how in wired if isinstance(how, kind)]

    def _supervisor(self, chain: Chain, **options: Any) -> Any:
        wire, member = self._wire, self._cast[chain[-1]]
        workers = self._below(chain, Supervisor)
        # A mix is refused unless all of its workers agree on what is set for the whole team.
        _, team = workers[0]
        stock, handoffs = _stock(wire, langgraph_supervisor.create_handoff_tool), []
        for worker, how in workers:
            make = create_query_handoff_tool if how.query_argument else stock
            connect = partial(make, add_handoff_messages=how.routing_messages)
            handoffs.append(_handoff_tool(connect, worker))
        moments = wire.script.timeline.moments.values()
        is_parallel = any(m.visit.agent == member.name and len(m.actions) > 1 for m in moments)
        return langgraph_supervisor.create_supervisor(
            [_filtered(self._agent((*chain, each.name)), how.keep) for each, how in workers],
            model=model_for(wire, member),
            tools=[*tools_for(wire, member), *self._tools(member), *handoffs],
            prompt=member.agent.instructions or None,
            supervisor_name=member.handle,
            parallel_tool_calls=is_parallel,
            output_mode="full_history" if team.full_history else "last_message",
            add_handoff_messages=team.routing_messages,
        ).compile(name=member.handle, **options)

    def _deep(self, chain: Chain, **options: Any) -> Any:
        from . import deep

        wire, member = self._wire, self._cast[chain[-1]]
        subagents = [
            deep.compiled(each, self._deep((*chain, each.name)), forked=how.forked)
            if self._below((*chain, each.name), Deep)
            else deep.declared(wire, each, self._tools(each), member, forked=how.forked)
            for each, how in self._below(chain, Deep)
        ]
        return deep.deep_agent(wire, member, self._tools(member), subagents, **options)

    def _in_swarm(self, member: Member) -> Any:
        routing, connect = self._routing, _stock(self._wire, langgraph_swarm.create_handoff_tool)
        forward = [
            (target, routing.delegate_tool(member.name, target))
            for target in member.delegates
            if not self._is_tool(member, target)
        ]
        handoffs = [
            _handoff_tool(partial(connect, name=name), self._cast[target])
            for target, name in [*forward, *routing.handbacks(member.name).items()]
        ]
        return agent_for(self._wire, member, [*self._tools(member), *handoffs])

    def _is_tool(self, member: Member, target: str) -> bool:
        is_plain_tool = type(self._mode.wiring_for(target)) is Subagent
        return is_plain_tool and not self._routing.is_way_back(member.name, target)

    def _tools(self, member: Member) -> list[BaseTool]:
        """An agent's sub-agents that are plain tools."""
        return [self._tool(self._cast[to]) for to in member.delegates if self._is_tool(member, to)]

    def _tool(self, target: Member) -> BaseTool:
        is_forked = not self._mode.wiring_for(target.name).query_only

        @tool(target.handle, description=target.as_tool_description)
        async def ask(query: str, state: Annotated[dict[str, Any], InjectedState]) -> str:
            # The last message is the pending call, which may not be sent without its result.
            history = state["messages"][:-1] if is_forked else []
            messages = [*history, HumanMessage(query)]
            result = await self._tool_agents[target.name].ainvoke({"messages": messages})
            return str(result["messages"][-1].text)

        return ask


def _is_swarm(mode: Mode) -> bool:
    return any(isinstance(part.wiring, Swarm) for part in mode.parts)


def _filtered(worker: Any, keep: object) -> Any:
    """Put a filter in front of a worker, since `pre_model_hook` reaches only the supervisor."""
    if not isinstance(keep, Window | UserFilter):
        return worker

    async def trim(state: dict[str, Any]) -> dict[str, Any]:
        if isinstance(keep, Window):
            kept = newest_within(state["messages"], keep.budget, convert_to_openai_messages)
        else:
            # Copies, so that a function that edits messages cannot rewrite the stored history.
            kept = run_filter(keep, deepcopy(state["messages"]))
        if not isinstance(kept, list | tuple):
            raise TypeError(f"the filter returned {type(kept).__name__}, not a list of messages")
        return {"messages": list(kept)}

    return RunnableSequence(RunnableLambda(trim), worker, name=worker.name)


def _stock(wire: Wire, create: Callable[..., Any]) -> MakeHandoff:
    """A framework's own handoff tools, with their race settled.

    Of several handoffs in one reply, LangGraph follows one and discards the rest, and memory
    addresses decide which. Discarding all but the first gives one of its own outcomes every time.
    """
    moments, wiring_for = wire.script.timeline.moments.values(), wire.script.mode.wiring_for
    handoffs = (
        [a.call_id for a in m.actions if a.target and wiring_for(a.target.agent).shape != "tool"]
        for m in moments
    )
    losers = {call_id for call_ids in handoffs for call_id in call_ids[1:]}

    def connect(**options: Any) -> BaseTool:
        stock = create(**options)

        @wraps(stock.func)
        def hand_off(state: Any, tool_call_id: str) -> Any:
            return "" if tool_call_id in losers else stock.func(state, tool_call_id)

        settled: BaseTool = stock.model_copy(update={"func": hand_off})
        return settled

    return connect


def _handoff_tool(connect: MakeHandoff, target: Member) -> BaseTool:
    return connect(agent_name=target.handle, description=target.agent.description or None)


async def _play(wire: Wire, graph: Any) -> None:
    script = wire.script
    config = {"configurable": {"thread_id": "replay"}, "max_concurrency": 1}
    with untraced():
        for number in range(1, len(script.timeline.roots) + 1):
            state: dict[str, Any] = {"messages": turn_input(script.timeline.scenario, number)}
            active = script.cast[script.start_turn(number)].handle
            if _is_swarm(script.mode):
                state["active_agent"] = active
            await graph.ainvoke(state, config, durability="exit")
