from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver
from langgraph_supervisor import create_supervisor

from .your_app import book_courier, lookup_order, model

shipping = create_agent(model, [book_courier], system_prompt="Ship it.", name="shipping")
app = create_supervisor(
    [shipping],
    model=model,
    tools=[lookup_order],
    prompt="Find the order, then delegate.",
    supervisor_name="triage",
    output_mode="full_history",
).compile(checkpointer=InMemorySaver())
