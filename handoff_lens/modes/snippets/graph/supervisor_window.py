from typing import Any

from langchain.agents import create_agent
from langchain_core.messages import convert_to_openai_messages
from langchain_core.runnables import RunnableLambda, RunnableSequence
from langgraph.checkpoint.memory import InMemorySaver
from langgraph_supervisor import create_supervisor

from handoff_lens.window import newest_within

from .your_app import book_courier, lookup_order, model


def newest(state: dict[str, Any]) -> dict[str, Any]:
    kept = newest_within(state["messages"], budget=500, as_dict=convert_to_openai_messages)
    return {**state, "messages": kept}


shipping = create_agent(model, [book_courier], system_prompt="Ship it.", name="shipping")
windowed: Any = RunnableSequence(RunnableLambda(newest), shipping, name="shipping")
app = create_supervisor(
    [windowed],
    model=model,
    tools=[lookup_order],
    prompt="Find the order, then delegate.",
    supervisor_name="triage",
).compile(checkpointer=InMemorySaver())
