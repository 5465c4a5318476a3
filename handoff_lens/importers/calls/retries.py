"""Calls that were made twice, of which the conversation kept one."""

from dataclasses import replace

from ..log import Reply, ToolResult
from ..messages.transfers import target_of
from .links import marks_of, story_of
from .model_call import CUT_OFF, ModelCall


def drop_retries(calls: list[ModelCall]) -> list[ModelCall]:
    distinct = {id(item): item for call in calls for item in call.inputs}.values()
    used = {hash(mark) for item in distinct for mark in marks_of(item)}
    # A sub-agent's answer is used as a tool's result.
    used |= {hash(("text", item.text.strip())) for item in distinct if isinstance(item, ToolResult)}
    followed = {call.follows for call in calls if call.follows != call.response_id}
    latest: dict[int, int] = {}
    dropped: set[int] = set()
    paying: dict[int, ModelCall] = {}
    for index, call in enumerate(calls):
        place = call.conversation, call.trace, call.setup.instructions, call.follows
        ends = [mark for item in call.inputs[:1] + call.inputs[-2:] for mark in marks_of(item)]
        key = hash((place, len(call.inputs), *ends, story_of(call.inputs[-1:])))
        before = latest.get(key)
        latest[key] = index
        if before is None or not _same_request(calls[before], call):
            continue
        first = calls[before]
        kept = _is_used(first, call.reply, used)
        if kept or (first.response_id and first.response_id in followed):
            continue
        # Only an answer that is repeated at once is a retry: two runs of a script may end alike.
        # And a tracer may leave the history out, which makes different requests look alike.
        is_repeated = before == index - 1 and not _may_be_two_people(first)
        if not first.reply or (first.reply.sent and (first.reply.calls or is_repeated)):
            dropped.add(before)
            call.notes.update(first.notes)
            call.notes.add("A request was repeated, and only its last try is kept")
            paying[index] = _paying_for(paying.get(before, first), call)
    return [paying.get(at, call) for at, call in enumerate(calls) if at not in dropped]


def _paying_for(first: ModelCall, call: ModelCall) -> ModelCall:
    """A try that was answered was billed. One response that was logged twice was billed once."""
    if first.reply is None or call.reply is None:
        return call
    asides = first.reply.asides
    if first.response_id != call.response_id:
        asides += (replace(first.reply, asides=(), purpose="retry"),)
        call.notes.add("Earlier tries that were answered count in the recorded tokens and cost")
    return replace(call, reply=replace(call.reply, asides=asides))


def _may_be_two_people(call: ModelCall) -> bool:
    """Whether an answered opening request may be another user's, who wrote the same words."""
    has_history = any(isinstance(item, Reply) for item in call.inputs)
    return not (has_history or call.trace or call.follows or CUT_OFF in call.notes)


def _same_request(first: ModelCall, second: ModelCall) -> bool:
    same_place = (first.trace, first.tool) == (second.trace, second.tool)
    return same_place and first.setup == second.setup and first.inputs == second.inputs


def _is_used(first: ModelCall, again: Reply | None, used: set[int]) -> bool:
    reply = first.reply
    if reply is None:
        return False
    if again is None or any(call.result for call in reply.calls):
        return True
    # No later request need repeat these: a filter hides a handoff, and the app reads the others.
    if any(map(target_of, reply.calls)) or reply.choice or first.setup.output:
        return True
    marks = marks_of(reply)[: len(reply.calls) or 1]
    return any(hash(mark) in used for mark in marks)
