"""A conversation of any length, for measuring."""

from handoff_lens.core.dialects import Json

_MESSAGES_A_BLOCK = 20
_FILLER = "The parcel left the depot on time and is expected at the local hub early tomorrow. "


def conversation(messages: int, owner: str = "someone") -> Json:
    """Every 20 messages hold five turns, four tool calls and one delegation."""
    turns = []
    for block in range(messages // _MESSAGES_A_BLOCK):
        orders = [f"A-{block}-{number}" for number in range(4)]
        turns += [_lookup(order, owner) for order in orders[:3]]
        turns += [{"user": f"Thanks for {orders[2]}.", "steps": [{"say": "Welcome."}]}]
        turns += [_delegation(orders[0])]
    agents = [
        {"name": "desk", "instructions": "Answer questions on orders. " * 10},
        {"name": "shipping", "instructions": "Book deliveries. " * 10, "must_not_see": ["X-999"]},
    ]
    return {"title": f"Orders of {owner}", "agents": agents, "turns": turns}


def _lookup(order: str, owner: str) -> Json:
    call = {"call": "track", "args": {"id": order}, "result": {"id": order, "note": _FILLER * 3}}
    return {
        "user": f"{owner} asks: where is {order}?",
        "steps": [call, {"say": f"{order} is near."}],
    }


def _delegation(order: str) -> Json:
    booking = {"call": "book", "args": {"id": order}, "result": "booked"}
    steps = [booking, {"say": f"Booked {order}."}]
    delegation = {"delegate": "shipping", "query": f"Send {order} again.", "steps": steps}
    return {"user": "Send the first of those again.", "steps": [delegation]}
