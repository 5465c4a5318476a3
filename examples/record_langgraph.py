"""Record a LangGraph app to calls.jsonl. Needs OPENAI_API_KEY; OPENAI_BASE_URL is optional."""

from langchain.agents import create_agent
from langchain_core.messages import HumanMessage
from langchain_openai import ChatOpenAI
from langgraph_supervisor import create_supervisor

from handoff_lens.recipes import record


def lookup_order(order_id: str) -> str:
    """Fetch an order."""
    return f"Order {order_id}: one blender, delivered on Monday."


def book_delivery(address: str) -> str:
    """Book a delivery."""
    return f"Booked for Friday to {address}."


def main() -> None:
    model = record(ChatOpenAI(model="gpt-5.4"), "calls.jsonl")  # The one line.

    shipping = create_agent(
        model, [book_delivery], system_prompt="You arrange replacement deliveries.", name="shipping"
    )
    app = create_supervisor(
        [shipping],
        model=model,
        tools=[lookup_order],
        prompt="Find the order, then hand off to shipping.",
        output_mode="full_history",
    ).compile()
    question = HumanMessage("Order 7731 arrived cracked. Send a new one to 18 Alder Row.")
    print(app.invoke({"messages": [question]})["messages"][-1].text)


if __name__ == "__main__":
    main()
