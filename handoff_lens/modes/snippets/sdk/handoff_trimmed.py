from agents import Agent, RunConfig, handoff
from agents.extensions import ToolOutputTrimmer

from .your_app import book_courier, lookup_order, model

threshold = 500  # Characters of one result.
# Pass this to each run, as in Runner.run(triage, text, session=session, run_config=run_config).
run_config = RunConfig(call_model_input_filter=ToolOutputTrimmer(max_output_chars=threshold))

shipping = Agent("shipping", instructions="Ship it.", model=model, tools=[book_courier])
triage = Agent(
    "triage",
    instructions="Find the order, then delegate.",
    model=model,
    tools=[lookup_order],
    handoffs=[handoff(shipping, nest_handoff_history=False)],
)
shipping.handoffs.append(triage)  # Leave this out for a one-way handoff.
