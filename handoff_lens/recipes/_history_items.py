"""What the history tool reads from the input items of a model request."""

from itertools import takewhile
from typing import Any, cast

from agents import (
    Agent,
    HandoffInputData,
    InputItem,
    RunConfig,
    TResponseInputItem,
    nest_handoff_history,
)

_Items = list[TResponseInputItem]


def transcript(agent: Agent[Any], run_input: _Items, request: _Items, reply: _Items) -> _Items:
    """What a nested handoff in `reply` would pass on."""
    # If a filter rewrote the request, the run's input cannot be told from its steps. All of the
    # request is then treated as input, so that what the filter removed stays removed.
    split = len(run_input) if request[: len(run_input)] == run_input else len(request)
    conversation = HandoffInputData(
        input_history=tuple(request[:split]),
        pre_handoff_items=tuple(InputItem(agent, item) for item in request[split:]),
        new_items=tuple(InputItem(agent, item) for item in reply),
    )
    return list(cast(_Items, nest_handoff_history(conversation).input_history))


def mapped(history: _Items, config: RunConfig | None) -> _Items:
    """What the run's `handoff_history_mapper` makes of a history, if it has one.

    Only a running tool is told the run's config, and by then the transcript is written. Nesting
    it again opens it, so the mapper is given plain items, as it is in a handoff.
    """
    mapper = config.handoff_history_mapper if config else None
    if mapper is None or not history:
        return history
    conversation = HandoffInputData(tuple(history), pre_handoff_items=(), new_items=())
    return list(
        cast(_Items, nest_handoff_history(conversation, history_mapper=mapper).input_history)
    )


def latest_results(request: _Items) -> list[str]:
    """The call ids of the function results that follow the last function call."""
    tail = takewhile(lambda item: item.get("type") != "function_call", reversed(request))
    return [str(item.get("call_id")) for item in tail if item.get("type") == "function_call_output"]


def relies_on_server(request: _Items) -> bool:
    """Whether `request` refers to items that it does not contain."""
    calls = {item.get("call_id") for item in request if not _is_result(item)}
    results = {item.get("call_id") for item in request if _is_result(item)} - {None}
    return bool(results - calls) or any(item.get("type") == "item_reference" for item in request)


def _is_result(item: TResponseInputItem) -> bool:
    return str(item.get("type")).endswith("_output")
