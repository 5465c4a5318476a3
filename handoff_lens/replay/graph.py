"""Builds a mode in LangGraph."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial, wraps
from typing import Annotated, Any

import langgraph_supervisor
import langgraph_swarm
from langchain_core.messages import HumanMessage, convert_to_openai_messages
from langchain_core.runnables import RunnableLambda, RunnableSequence
from langchain_core.tools import BaseTool, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.prebuilt import InjectedState

from ..modes.custom import run_filter
from ..modes.wiring import Subagent, Supervisor, UserFilter, Window
from ..recipes import create_query_handoff_tool
from ..window import newest_within
from .cast import Member
from .graph_agents import agent_for, model_for, tools_for, turn_input, untraced
from .graph_shortening import middleware_for
from .wire import Play, Wire

MakeHandoff = Callable[..., BaseTool]


def build(wire: Wire) -> Play:
    how = wire.script.mode.wiring
    if isinstance(how, Supervisor):
        return partial(_play, wire, _supervisor(wire, how))
    if isinstance(how, Subagent):
        return partial(_play, wire, _with_subagents(wire, how))
    members = list(wire.script.cast.values())
    agents = [agent_for(wire, member, _swarm_tools(wire, member)) for member in members]
    swarm = langgraph_swarm.create_swarm(agents, default_active_agent=members[0].handle)
    return partial(_play, wire, swarm.compile(checkpointer=InMemorySaver()))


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


def _supervisor(wire: Wire, how: Supervisor) -> Any:
    """An agent that delegates is a supervisor, so a chain of them is a tree of supervisors.

    The tree has a branch for each chain that the conversation takes. That keeps it finite even
    when two agents delegate to each other.
    """
    cast, timeline = wire.script.cast, wire.script.timeline
    chains = {tuple(each.agent for each in visit.chain) for visit in timeline.visits}
    parallel = {m.visit.agent for m in timeline.moments.values() if len(m.actions) > 1}
    stock = _stock(wire, langgraph_supervisor.create_handoff_tool)
    make = create_query_handoff_tool if how.query_argument else stock
    connect = partial(make, add_handoff_messages=how.routing_messages)

    def build(chain: tuple[str, ...], **compiling: Any) -> Any:
        member = cast[chain[-1]]
        if not member.delegates or chain not in chains:
            middleware = middleware_for(wire, member, how.keep) if chain[1:] else []
            return agent_for(wire, member, middleware=middleware, **compiling)
        routing = [_handoff_tool(connect, cast[target]) for target in member.delegates]
        return langgraph_supervisor.create_supervisor(
            [_filtered(build((*chain, target)), how.keep) for target in member.delegates],
            model=model_for(wire, member),
            tools=[*tools_for(wire, member), *routing],
            prompt=member.agent.instructions or None,
            supervisor_name=member.handle,
            parallel_tool_calls=member.name in parallel,
            output_mode="full_history" if how.full_history else "last_message",
            add_handoff_messages=how.routing_messages,
        ).compile(name=member.handle, **compiling)

    return build((timeline.roots[0].agent,), checkpointer=InMemorySaver())


def _swarm_tools(wire: Wire, member: Member) -> list[BaseTool]:
    script, connect = wire.script, _stock(wire, langgraph_swarm.create_handoff_tool)
    forward = [(target, script.delegate_tool(target)) for target in member.delegates]
    return [
        _handoff_tool(partial(connect, name=name), script.cast[target])
        for target, name in [*forward, *script.handbacks(member.name).items()]
    ]


def _stock(wire: Wire, create: Callable[..., Any]) -> MakeHandoff:
    """A framework's own handoff tools, with their race settled.

    Of several handoffs in one reply, LangGraph follows one and discards the rest, and memory
    addresses decide which. Discarding all but the first gives one of its own outcomes every time.
    """
    moments = wire.script.timeline.moments.values()
    handoffs = ([action.call_id for action in m.actions if action.target] for m in moments)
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


def _with_subagents(wire: Wire, how: Subagent) -> Any:
    cast = wire.script.cast
    agents: dict[str, Any] = {}

    def as_tool(target: Member) -> BaseTool:
        @tool(target.handle, description=target.as_tool_description)
        async def ask(query: str, state: Annotated[dict[str, Any], InjectedState]) -> str:
            # The last message is the pending call, which may not be sent without its result.
            history = state["messages"][:-1] if how.forked else []
            messages = [*history, HumanMessage(query)]
            result = await agents[target.name].ainvoke({"messages": messages})
            return str(result["messages"][-1].text)

        return ask

    def build(member: Member, **options: Any) -> Any:
        return agent_for(wire, member, [as_tool(cast[to]) for to in member.delegates], **options)

    agents.update({to: build(cast[to]) for to in {t for m in cast.values() for t in m.delegates}})
    return build(next(iter(cast.values())), checkpointer=InMemorySaver())


async def _play(wire: Wire, graph: Any) -> None:
    script = wire.script
    config = {"configurable": {"thread_id": "replay"}, "max_concurrency": 1}
    with untraced():
        for number in range(1, len(script.timeline.roots) + 1):
            state: dict[str, Any] = {"messages": turn_input(script.timeline.scenario, number)}
            active = script.cast[script.start_turn(number)].handle
            if script.mode.wiring.shape == "handoff":
                state["active_agent"] = active
            await graph.ainvoke(state, config, durability="exit")
