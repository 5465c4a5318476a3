from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver
from langgraph_swarm import create_handoff_tool, create_swarm

from .your_app import book_courier, lookup_order, model

triage = create_agent(
    model,
    [lookup_order, create_handoff_tool(agent_name="shipping")],
    system_prompt="Find the order, then delegate.",
    name="triage",
)
shipping = create_agent(
    model,
    [book_courier, create_handoff_tool(agent_name="triage")],
    system_prompt="Ship it.",
    name="shipping",
)
swarm = create_swarm([triage, shipping], default_active_agent="triage")
app = swarm.compile(checkpointer=InMemorySaver())
