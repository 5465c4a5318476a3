"""The modes of LangGraph."""

import inspect
import os
import warnings
from collections.abc import Callable
from copy import deepcopy
from functools import partial, wraps
from typing import Annotated, Any

import langgraph_supervisor
import langgraph_swarm
from langchain_core.messages import BaseMessage, HumanMessage, convert_to_openai_messages
from langchain_core.runnables import RunnableLambda, RunnableSequence
from langchain_core.tools import BaseTool, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.prebuilt import InjectedState
from langsmith import tracing_context

from ..recipes import create_query_handoff_tool
from ..window import newest_within
from .cast import Member
from .graph_agents import agent_for, model_for, tools_for, turn_input
from .wire import Wire

Inherit = Callable[[list[BaseMessage]], list[BaseMessage]]

# langgraph-supervisor is built on a deprecated function, which is nothing that our users can mend.
warnings.filterwarnings("ignore", message="create_react_agent has been moved")


async def supervisor(wire: Wire) -> None:
    await _play_supervisor(wire, _stock(wire, langgraph_supervisor.create_handoff_tool))


async def full_supervisor(wire: Wire) -> None:
    connect = _stock(wire, langgraph_supervisor.create_handoff_tool)
    await _play_supervisor(wire, connect, output_mode="full_history")


async def quiet_supervisor(wire: Wire) -> None:
    connect = partial(langgraph_supervisor.create_handoff_tool, add_handoff_messages=False)
    await _play_supervisor(wire, _stock(wire, connect), add_handoff_messages=False)


async def query_supervisor(wire: Wire) -> None:
    await _play_supervisor(wire, create_query_handoff_tool)


async def window(wire: Wire) -> None:
    budget = wire.script.mode.budget or 0
    await _play_filtered(
        wire, partial(newest_within, budget=budget, as_dict=convert_to_openai_messages)
    )


async def custom_filter(wire: Wire) -> None:
    keep = wire.script.mode.function or list
    # Copies, so that a function that edits messages cannot rewrite the supervisor's history.
    await _play_filtered(wire, lambda messages: keep(deepcopy(messages)))


async def swarm(wire: Wire) -> None:
    members = list(wire.script.cast.values())
    agents = [agent_for(wire, member, _swarm_tools(wire, member)) for member in members]
    builder = langgraph_swarm.create_swarm(agents, default_active_agent=members[0].handle)
    await _play(wire, builder.compile(checkpointer=InMemorySaver()))


async def isolated_tool(wire: Wire) -> None:
    await _play_tools(wire, lambda messages: [])


async def forked_tool(wire: Wire) -> None:
    # The last message is the pending call, and a request may not hold a call without its result.
    await _play_tools(wire, lambda messages: messages[:-1])


async def _play_filtered(wire: Wire, keep: Callable[[list[BaseMessage]], Any]) -> None:
    """A filter in front of each worker, since `pre_model_hook` reaches only the supervisor."""

    async def trim(state: dict[str, Any]) -> dict[str, Any]:
        kept = keep(state["messages"])
        kept = await kept if inspect.isawaitable(kept) else kept
        if not isinstance(kept, list | tuple):
            raise TypeError(f"the filter returned {type(kept).__name__}, not a list of messages")
        return {"messages": list(kept)}

    def filtered(worker: Any) -> Any:
        return RunnableSequence(RunnableLambda(trim), worker, name=worker.name)

    await _play_supervisor(wire, _stock(wire, langgraph_supervisor.create_handoff_tool), filtered)


async def _play_supervisor(
    wire: Wire,
    connect: Callable[..., BaseTool],
    wrap: Callable[[Any], Any] = lambda worker: worker,
    **options: Any,
) -> None:
    """An agent that delegates is a supervisor, so a chain of them is a tree of supervisors.

    The tree has a branch for each chain that the conversation takes. That keeps it finite even
    when two agents delegate to each other.
    """
    cast, timeline = wire.script.cast, wire.script.timeline
    chains = {tuple(each.agent for each in visit.chain) for visit in timeline.visits}
    parallel = {m.visit.agent for m in timeline.moments.values() if len(m.actions) > 1}

    def build(chain: tuple[str, ...], **compiling: Any) -> Any:
        member = cast[chain[-1]]
        if not member.delegates or chain not in chains:
            return agent_for(wire, member, **compiling)
        routing = [_handoff_tool(connect, cast[target]) for target in member.delegates]
        return langgraph_supervisor.create_supervisor(
            [wrap(build((*chain, target))) for target in member.delegates],
            model=model_for(wire, member),
            tools=[*tools_for(wire, member), *routing],
            prompt=member.agent.instructions or None,
            supervisor_name=member.handle,
            parallel_tool_calls=member.name in parallel,
            **options,
        ).compile(name=member.handle, **compiling)

    await _play(wire, build((timeline.roots[0].agent,), checkpointer=InMemorySaver()))


def _swarm_tools(wire: Wire, member: Member) -> list[BaseTool]:
    script, connect = wire.script, _stock(wire, langgraph_swarm.create_handoff_tool)
    forward = [(target, script.delegate_tool(target)) for target in member.delegates]
    return [
        _handoff_tool(partial(connect, name=name), script.cast[target])
        for target, name in [*forward, *script.handbacks(member.name).items()]
    ]


def _stock(wire: Wire, create: Callable[..., Any]) -> Callable[..., BaseTool]:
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


def _handoff_tool(connect: Callable[..., BaseTool], target: Member) -> BaseTool:
    return connect(agent_name=target.handle, description=target.agent.description or None)


async def _play_tools(wire: Wire, inherit: Inherit) -> None:
    cast = wire.script.cast
    agents: dict[str, Any] = {}

    def as_tool(target: Member) -> BaseTool:
        @tool(target.handle, description=target.as_tool_description)
        async def ask(query: str, state: Annotated[dict[str, Any], InjectedState]) -> str:
            messages = [*inherit(state["messages"]), HumanMessage(query)]
            result = await agents[target.name].ainvoke({"messages": messages})
            return str(result["messages"][-1].text)

        return ask

    def build(member: Member, **options: Any) -> Any:
        return agent_for(wire, member, [as_tool(cast[to]) for to in member.delegates], **options)

    agents.update({to: build(cast[to]) for to in {t for m in cast.values() for t in m.delegates}})
    await _play(wire, build(next(iter(cast.values())), checkpointer=InMemorySaver()))


async def _play(wire: Wire, graph: Any) -> None:
    script = wire.script
    config = {"configurable": {"thread_id": "replay"}, "max_concurrency": 1}
    # All that these retired switches still do is make LangChain raise when tracing is off.
    for switch in ("LANGCHAIN_TRACING", "LANGCHAIN_HANDLER"):
        os.environ.pop(switch, None)
    with tracing_context(enabled=False):
        for number in range(1, len(script.timeline.roots) + 1):
            state: dict[str, Any] = {"messages": turn_input(script.timeline.scenario, number)}
            active = script.cast[script.start_turn(number)].handle
            if script.mode.shape == "handoff":
                state["active_agent"] = active
            await graph.ainvoke(state, config, durability="exit")
