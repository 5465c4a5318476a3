from agents import Agent, HandoffInputData, ItemHelpers, Runner, TResponseInputItem, handoff

from .your_app import book_courier, lookup_order, model

# It has no name, so a policy hides from it whatever it hides from any agent.
summariser = Agent("", instructions="You brief the agent who takes over a chat.", model=model)
ASK = "Summarise the chat so far. Keep every id, figure, wish and decision, word for word."


async def summarised(data: HandoffInputData) -> HandoffInputData:
    history = data.input_history
    items = ItemHelpers.input_to_new_input_list(
        history if isinstance(history, str) else list(history)
    )
    items += [item.to_input_item() for item in data.pre_handoff_items]
    latest = [item for item in items if item.get("role") == "user"][-1]
    items += [item.to_input_item() for item in data.new_items]
    result = await Runner.run(summariser, [*items, {"role": "user", "content": ASK}])
    text = f"Summary of the chat so far:\n\n{result.final_output}"
    summary: TResponseInputItem = {"role": "user", "content": text}
    return data.clone(input_history=(summary, latest), pre_handoff_items=(), input_items=())


shipping = Agent("shipping", instructions="Ship it.", model=model, tools=[book_courier])
to_shipping = handoff(shipping)
to_shipping.input_filter = summarised
triage = Agent(
    "triage",
    instructions="Find the order, then delegate.",
    model=model,
    tools=[lookup_order],
    handoffs=[to_shipping],
)
shipping.handoffs.append(triage)  # Leave this out for a one-way handoff.
