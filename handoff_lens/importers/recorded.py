"""The requests that a file really holds, as a run beside the replayed ones."""

import json
from collections.abc import Iterator

from ..request import Json, Message, RequestReader, read_message
from ..run import Exchange, Run
from ..scenario import Scenario
from ..timeline import Moment, Timeline, Visit
from .log import Notes, Reply, Wire
from .stints import Stint

MODE = "as-recorded"


def recorded_run(scenario: Scenario, stints: list[Stint], notes: Notes) -> Run | None:
    if not any(map(_has_requests, stints)):
        return None
    timeline, reader = Timeline(scenario), RequestReader()
    exchanges: dict[Moment, Exchange] = {}
    for stint, visit in zip(stints, timeline.holders, strict=True):
        for moment, reply in _place(stint, visit):
            if moment in exchanges:
                notes.add("Where an agent replied twice in a row, only its first request is shown")
            elif reply.wire and (exchange := _exchange(moment, reply, reply.wire, reader, notes)):
                exchanges[moment] = exchange
    ordered = tuple(exchanges[moment] for moment in sorted(exchanges, key=lambda m: m.start))
    passes_query = any(not visit.query_derived for visit in timeline.visits)
    return Run(MODE, ordered, passes_query) if ordered else None


def _has_requests(stint: Stint) -> bool:
    return bool(stint.requests) or any(map(_has_requests, stint.children))


def _place(stint: Stint, visit: Visit) -> Iterator[tuple[Moment, Reply]]:
    for number, reply in stint.requests:
        yield visit.moments[number], reply
    visits = [child for moment in visit.moments for child in moment.children]
    for child, child_visit in zip(stint.children, visits, strict=True):
        yield from _place(child, child_visit)


def _exchange(
    moment: Moment, reply: Reply, wire: Wire, reader: RequestReader, notes: Notes
) -> Exchange | None:
    try:
        request = reader.read(wire.body)
    except (ValueError, TypeError, AttributeError):
        notes.add("A request that is not valid in its API is not among the recorded ones")
        return None
    visit = moment.visit
    said = _as_chat(reply)
    return Exchange(moment.key, visit.agent, visit.delegation, request, said, wire.billed_tokens)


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
