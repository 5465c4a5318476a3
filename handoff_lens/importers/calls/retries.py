"""Calls that were made twice, of which the conversation kept one."""

from ..log import Reply
from .model_call import ModelCall
from .threads import marks_of


def drop_retries(calls: list[ModelCall]) -> list[ModelCall]:
    distinct = {id(item): item for call in calls for item in call.inputs}
    used = {mark for item in distinct.values() for mark in marks_of(item)}
    followed = {call.follows for call in calls if call.follows != call.response_id}
    latest: dict[object, int] = {}
    dropped = set()
    for index, call in enumerate(calls):
        key = call.setup.instructions, call.follows, len(call.inputs), repr(call.inputs[-1:])
        before = latest.get(key)
        latest[key] = index
        if before is None or not _same_request(calls[before], call):
            continue
        first = calls[before]
        kept = first.reply and _is_used(first.reply, call.reply, used)
        if kept or (first.response_id and first.response_id in followed):
            continue
        # Only an answer that is repeated at once is a retry: two runs of a script may end alike.
        # And a tracer may leave the history out, which makes different requests look alike.
        if not first.reply or (first.reply.sent and (first.reply.calls or before == index - 1)):
            dropped.add(before)
            call.notes.update(first.notes)
            call.notes.add("A request was repeated, and only its last try is kept")
    return [call for index, call in enumerate(calls) if index not in dropped]


def _same_request(first: ModelCall, second: ModelCall) -> bool:
    same_place = (first.trace, first.tool) == (second.trace, second.tool)
    return same_place and first.setup == second.setup and first.inputs == second.inputs


def _is_used(reply: Reply, again: Reply | None, used: set[tuple[str, str]]) -> bool:
    if again is None or any(call.result for call in reply.calls):
        return True
    marks = marks_of(reply)[: len(reply.calls) or 1]
    return any(mark in used for mark in marks)
