from agents import Agent, handoff

from .your_app import book_courier, lookup_order, model

shipping = Agent("shipping", instructions="Ship it.", model=model, tools=[book_courier])
triage = Agent(
    "triage",
    instructions="Find the order, then delegate.",
    model=model,
    tools=[lookup_order],
    handoffs=[handoff(shipping, nest_handoff_history=False)],
)
shipping.handoffs.append(triage)  # Leave this out for a one-way handoff.
