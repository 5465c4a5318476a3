"""The requests that a file really holds, as a run beside the replayed ones."""

import json
from collections.abc import Iterator
from dataclasses import replace

from ...core.dialects import Json
from ...core.messages import Message, read_message
from ...request import RequestReader
from ...run import Exchange, Run
from ...scenario import Call, Scenario
from ...timeline import Moment, Timeline, Visit
from ..figure_notes import REPLIED_TWICE
from ..log import Notes, Reply, Sent
from ..messages.transfers import is_named_like_one
from .draft_visit import DraftVisit

MODE = "as-recorded"


def recorded_run(scenario: Scenario, drafts: list[DraftVisit], notes: Notes) -> Run | None:
    if not any(map(_has_requests, drafts)):
        return None
    timeline, reader = Timeline(scenario), RequestReader()
    exchanges: dict[Moment, Exchange] = {}
    asides: list[Exchange | None] = []
    renamed: set[str] = set()
    for draft, visit in zip(drafts, timeline.holders, strict=True):
        for moment, reply, within in _place(draft, visit):
            renamed.update(call.name for call in reply.calls if call.target)
            asides += [_exchange(moment, r, r.sent, reader, notes) for r in reply.asides if r.sent]
            if reply.sent and moment in exchanges:
                notes.add(REPLIED_TWICE)
                again = replace(reply, purpose="retry")
                asides.append(_exchange(moment, again, reply.sent, reader, notes))
            elif reply.sent and (exchange := _exchange(moment, reply, reply.sent, reader, notes)):
                if moment.number == 1 and within.task:
                    exchange = replace(exchange, task=within.task, is_tool=within.is_tool)
                exchanges[moment] = exchange
    ordered = tuple(exchanges[moment] for moment in sorted(exchanges, key=lambda m: m.start))
    passes_query = any(not visit.query_derived for visit in timeline.visits)
    transfers = _transfers(ordered, scenario) | renamed
    billed = tuple(filter(None, asides))
    return Run(MODE, ordered, passes_query, None, transfers, billed) if ordered else None


def _transfers(exchanges: tuple[Exchange, ...], scenario: Scenario) -> frozenset[str]:
    """The calls that are named like a handoff, and that did not stay ordinary calls."""
    messages = {message for each in exchanges for message in (*each.request.messages, each.reply)}
    called = {part.name for message in messages for part in message.parts if part.kind == "call"}
    ordinary = {step.call for _, _, step in scenario.walk() if isinstance(step, Call)}
    return frozenset(filter(is_named_like_one, called - ordinary))


def _has_requests(draft: DraftVisit) -> bool:
    return bool(draft.requests) or any(map(_has_requests, draft.children))


def _place(draft: DraftVisit, visit: Visit) -> Iterator[tuple[Moment, Reply, DraftVisit]]:
    for number, reply in draft.requests:
        yield visit.moments[number], reply, draft
    visits = [child for moment in visit.moments for child in moment.children]
    for child, child_visit in zip(draft.children, visits, strict=True):
        yield from _place(child, child_visit)


def _exchange(
    moment: Moment, reply: Reply, sent: Sent, reader: RequestReader, notes: Notes
) -> Exchange | None:
    try:
        request = replace(reader.read(sent.body), served_by=sent.model)
    except (ValueError, TypeError, AttributeError):
        notes.add("A request that is not valid in its API is not among the recorded ones")
        return None
    visit = moment.visit
    said = _as_chat(reply)
    return Exchange(
        moment.key,
        visit.agent,
        visit.delegation,
        request,
        said,
        sent.bill,
        caller=sent.caller,
        purpose=reply.purpose,
        output=sent.output,
        stored_as=sent.stored_as,
    )


def _as_chat(reply: Reply) -> Message:
    message: Json = {"role": "assistant", "content": reply.text or None}
    calls = [
        {
            "id": call.id,
            "type": "function",
            "function": {
                "name": call.name,
                "arguments": json.dumps(call.args, ensure_ascii=False, separators=(",", ":")),
            },
        }
        for call in reply.calls
    ]
    return read_message({**message, "tool_calls": calls} if calls else message)
