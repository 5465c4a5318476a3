from agents import Agent, HandoffCallItem, HandoffInputData, handoff
from pydantic import BaseModel

from .your_app import book_courier, lookup_order, model


class Query(BaseModel):
    query: str


def only_the_query(data: HandoffInputData) -> HandoffInputData:
    call = next(item for item in data.new_items if isinstance(item, HandoffCallItem))
    query = Query.model_validate_json(call.raw_item.arguments).query
    history = ({"role": "user", "content": query},)
    return data.clone(input_history=history, pre_handoff_items=(), input_items=())


shipping = Agent("shipping", instructions="Ship it.", model=model, tools=[book_courier])
to_shipping = handoff(
    shipping,
    input_type=Query,
    on_handoff=lambda context, query: None,  # input_type requires one.
    input_filter=only_the_query,
)
triage = Agent(
    "triage",
    instructions="Find the order, then delegate.",
    model=model,
    tools=[lookup_order],
    handoffs=[to_shipping],
)
shipping.handoffs.append(triage)  # Leave this out for a one-way handoff.
