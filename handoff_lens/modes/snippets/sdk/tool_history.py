from agents import Agent

from handoff_lens.recipes import history_tool

from .your_app import book_courier, lookup_order, model

shipping = Agent("shipping", instructions="Ship it.", model=model, tools=[book_courier])
ask_shipping = history_tool(
    shipping,
    "shipping",
    "Books deliveries.",
    include_conversation_history=True,
)
triage = Agent(
    "triage",
    instructions="Find the order, then delegate.",
    model=model,
    tools=[lookup_order, ask_shipping],
)
