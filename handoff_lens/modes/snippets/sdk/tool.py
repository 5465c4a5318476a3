from agents import Agent

from .your_app import book_courier, lookup_order, model

shipping = Agent("shipping", instructions="Ship it.", model=model, tools=[book_courier])
ask_shipping = shipping.as_tool("shipping", "Books deliveries.")
triage = Agent(
    "triage",
    instructions="Find the order, then delegate.",
    model=model,
    tools=[lookup_order, ask_shipping],
)
