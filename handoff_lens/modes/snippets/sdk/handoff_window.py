from agents import Agent, HandoffInputData, ItemHelpers, handoff

from handoff_lens.window import newest_within

from .your_app import book_courier, lookup_order, model


def newest(data: HandoffInputData) -> HandoffInputData:
    history = data.input_history
    items = ItemHelpers.input_to_new_input_list(
        history if isinstance(history, str) else list(history)
    )
    items += [item.to_input_item() for item in (*data.pre_handoff_items, *data.new_items)]
    kept = tuple(newest_within(items, budget=500))
    return data.clone(input_history=kept, pre_handoff_items=(), input_items=())


shipping = Agent("shipping", instructions="Ship it.", model=model, tools=[book_courier])
triage = Agent(
    "triage",
    instructions="Find the order, then delegate.",
    model=model,
    tools=[lookup_order],
    handoffs=[handoff(shipping, input_filter=newest)],
)
shipping.handoffs.append(triage)  # Leave this out for a one-way handoff.
