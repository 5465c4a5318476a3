from langchain.agents import create_agent
from langchain.messages import HumanMessage
from langchain.tools import tool
from langgraph.checkpoint.memory import InMemorySaver

from .your_app import book_courier, lookup_order, model

shipping = create_agent(model, [book_courier], system_prompt="Ship it.", name="shipping")


@tool("shipping", description="Books deliveries.")
def ask_shipping(query: str) -> str:
    result = shipping.invoke({"messages": [HumanMessage(query)]})
    return str(result["messages"][-1].text)


app = create_agent(
    model,
    [lookup_order, ask_shipping],
    system_prompt="Find the order, then delegate.",
    name="triage",
    checkpointer=InMemorySaver(),
)
