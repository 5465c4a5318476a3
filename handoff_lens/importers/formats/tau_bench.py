"""tau-bench trajectories and tau2-bench simulations: one agent and a simulated customer."""

from functools import partial
from typing import Any

from ...core.dialects import Json
from ...core.errors import InputError
from ..decode.values import as_dict, as_list, as_name, as_records, as_text, dig
from ..log import Found, Log, Notes, Setup, shorten
from ..messages import label_of, read_messages

NAME = "tau-bench trajectories"
NAMES = (NAME,)

_END_MARKS = ("###STOP###", "###TRANSFER###", "###OUT-OF-SCOPE###")


def find(data: Any) -> list[Found]:
    runs = as_records(as_dict(data).get("simulations", data))
    if not any("traj" in run or {"task_id", "messages"} <= run.keys() for run in runs):
        return []
    policy = as_text(dig(data, "info", "environment_info", "policy"))
    return [Found(NAME, _label(run), partial(_read, run, policy)) for run in runs]


def _messages(run: Json) -> list[Any]:
    return as_list(run.get("traj", run.get("messages")))


def _label(run: Json) -> str:
    trial = as_name(run.get("trial"))
    task = f"Task {shorten(as_name(run.get('task_id')), 30)}"
    task += f", trial {shorten(trial)}" if trial not in ("", "0") else ""
    return f"{task}: {shorten(label_of(_messages(run)), 50)}".removesuffix(": ")


def _read(run: Json, policy: str) -> Log:
    notes, messages = Notes(), _messages(run)
    if not messages:
        error = shorten(as_text(dig(run, "info", "error")), 200)
        raise InputError(f"the trajectory is empty. {error}".strip())
    kept = [message for message in messages if not _is_customers_tool(as_dict(message))]
    if len(kept) < len(messages):
        notes.add("The customer's own tool calls were left out, since no agent sees them")
    if kept and _is_goodbye(as_dict(kept[-1])):
        notes.add("The simulator's closing message, which no agent was sent, was left out")
        kept.pop()
    items = read_messages(kept, notes)
    return Log([Setup(policy), *items] if policy else items, notes, _label(run))


def _is_customers_tool(message: Json) -> bool:
    calls = message.get("role") == "user" and bool(message.get("tool_calls"))
    return calls or (message.get("role") == "tool" and message.get("requestor") == "user")


def _is_goodbye(message: Json) -> bool:
    words = as_text(message.get("content"))
    return message.get("role") == "user" and any(mark in words for mark in _END_MARKS)
