from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver
from langgraph_supervisor import create_supervisor

from handoff_lens.recipes import create_query_handoff_tool

from .your_app import book_courier, lookup_order, model

shipping = create_agent(model, [book_courier], system_prompt="Ship it.", name="shipping")
app = create_supervisor(
    [shipping],
    model=model,
    tools=[lookup_order, create_query_handoff_tool(agent_name="shipping")],
    prompt="Find the order, then delegate.",
    supervisor_name="triage",
).compile(checkpointer=InMemorySaver())
