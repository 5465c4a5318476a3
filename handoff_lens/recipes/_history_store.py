"""Holds a call's history from the model's reply until the tool starts.

An approval can put days and a process boundary between the two, so the history must travel in the
`RunState`. The user's context may be of any type, `tool_input` is dropped by `context_override`,
and anything attached to the call itself would be saved to the session. That leaves the run's
approval records: they are public, private to the run, always restored, and can hold a text.

So each call gets a note: a decision about a stand-in call, to a tool that does not exist. A
rejection carries the history as its message, and an approval erases it. The stand-in has its own
name and id, so a note can neither approve nor reject a real call.
"""

import json
from dataclasses import dataclass
from typing import Any

from agents import Agent, RunContextWrapper, ToolApprovalItem, TResponseInputItem

# Not a legal tool name, so no real tool can have it.
_STAND_IN = "history_tool:note"


@dataclass(frozen=True)
class HistoryNote:
    """What the run remembers about one call to a history tool."""

    context: RunContextWrapper[Any]
    agent: Agent[Any]
    call_id: str

    def write(self, history: list[TResponseInputItem]) -> None:
        text = json.dumps(history, ensure_ascii=False)
        self.context.reject_tool(self._stand_in(), rejection_message=text)

    def exists(self) -> bool:
        """Whether the note was ever written, even if it has been emptied since."""
        status = self.context.get_approval_status(
            _STAND_IN, self._id, existing_pending=self._stand_in()
        )
        return status is not None

    def read(self) -> list[TResponseInputItem]:
        stand_in = self._stand_in()
        text = self.context.get_rejection_message(_STAND_IN, self._id, existing_pending=stand_in)
        history: list[TResponseInputItem] = json.loads(text or "[]")
        return history

    def erase(self) -> None:
        self.context.approve_tool(self._stand_in())

    @property
    def _id(self) -> str:
        return f"{_STAND_IN}:{self.call_id}"

    def _stand_in(self) -> ToolApprovalItem:
        call = {"type": "function_call", "name": _STAND_IN, "call_id": self._id, "arguments": "{}"}
        return ToolApprovalItem(agent=self.agent, raw_item=call, tool_name=_STAND_IN)
