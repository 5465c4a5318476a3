from deepagents import SubAgent, create_deep_agent
from langgraph.checkpoint.memory import InMemorySaver

from .your_app import book_courier, lookup_order, model

shipping = SubAgent(
    name="shipping",
    description="Books deliveries.",
    system_prompt="Ship it.",
    tools=[book_courier],
    mode="isolated",
)
app = create_deep_agent(
    model,
    [lookup_order],
    system_prompt="Find the order, then delegate.",
    subagents=[shipping],
    name="triage",
    checkpointer=InMemorySaver(),
)
