from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langgraph.checkpoint.memory import InMemorySaver
from langgraph_supervisor import create_supervisor

from .your_app import book_courier, lookup_order, model

threshold = 500  # Tokens of history.
shipping = create_agent(
    model,
    [book_courier],
    system_prompt="Ship it.",
    name="shipping",
    middleware=[
        SummarizationMiddleware(model, trigger=("tokens", threshold), keep=("messages", 2))
    ],
)
app = create_supervisor(
    [shipping],
    model=model,
    tools=[lookup_order],
    prompt="Find the order, then delegate.",
    supervisor_name="triage",
).compile(checkpointer=InMemorySaver())
