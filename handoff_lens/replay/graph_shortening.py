"""Summaries and cleared results in LangChain."""

from typing import Any

from langchain.agents.middleware import (
    ClearToolUsesEdit,
    ContextEditingMiddleware,
    SummarizationMiddleware,
)

from ..modes.wiring import Cleared, SummaryPast
from .cast import Member
from .graph_agents import model_for
from .wire import Wire


def middleware_for(wire: Wire, member: Member, keep: object) -> list[Any]:
    """What a worker needs for its `Wiring.keep`, if that is one that middleware does."""
    if isinstance(keep, Cleared):
        return [ContextEditingMiddleware(edits=[ClearToolUsesEdit(trigger=keep.threshold)])]
    if isinstance(keep, SummaryPast):
        model = model_for(wire, member, summarises=True)
        # The two newest messages are a call and its result: at first, those of the handoff.
        return [
            SummarizationMiddleware(model, trigger=("tokens", keep.threshold), keep=("messages", 2))
        ]
    return []
