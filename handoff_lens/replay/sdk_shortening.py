"""Summaries and trimmed results in the OpenAI Agents SDK."""

from collections.abc import Mapping
from typing import Any

from agents import (
    Agent,
    HandoffInputData,
    HandoffInputFilter,
    ItemHelpers,
    Model,
    RunConfig,
    Runner,
    TResponseInputItem,
)
from agents.extensions import ToolOutputTrimmer
from agents.run_config import CallModelData, CallModelInputFilter, ModelInputData

from ..modes.wiring import Trimmed

_INSTRUCTIONS = "You brief the agent who takes over a chat."
_ASK = "Summarise the chat so far. Keep every id, figure, wish and decision, word for word."


def summarising(model: Model) -> HandoffInputFilter:
    """A handoff filter that passes on a summary, and the user's latest message."""
    summariser = Agent("", instructions=_INSTRUCTIONS, model=model)
    config = RunConfig(tracing_disabled=True, group_id="replay")

    async def summarised(data: HandoffInputData) -> HandoffInputData:
        history = data.input_history
        items = ItemHelpers.input_to_new_input_list(
            history if isinstance(history, str) else list(history)
        )
        items += [item.to_input_item() for item in (*data.pre_handoff_items, *data.new_items)]
        latest = [item for item in items if item.get("role") == "user"][-1:]
        asked: TResponseInputItem = {"role": "user", "content": _ASK}
        result = await Runner.run(summariser, [*items, asked], run_config=config)
        text = f"Summary of the chat so far:\n\n{result.final_output}"
        summary: TResponseInputItem = {"role": "user", "content": text}
        return data.clone(input_history=(summary, *latest), pre_handoff_items=(), input_items=())

    return summarised


def trimming(keeps: Mapping[str, object]) -> CallModelInputFilter | None:
    """A run's filter, which trims the requests of each agent whose `Wiring.keep` says so."""
    trimmers = {
        agent: ToolOutputTrimmer(max_output_chars=keep.threshold)
        for agent, keep in keeps.items()
        if isinstance(keep, Trimmed)
    }

    def trim(data: CallModelData[Any]) -> ModelInputData:
        trimmer = trimmers.get(data.agent.name)
        return trimmer(data) if trimmer else data.model_data

    return trim if trimmers else None
