"""Plain words for moments and rows."""

from ..analysis.alignment import SETUP, Row
from ..text.words import listed
from ..timeline import Event, Moment, Timeline


def stops(timeline: Timeline) -> dict[str, str]:
    """The moments at which control changes hands, with a short label for each."""
    labels = {}
    for key, moment in timeline.moments.items():
        visit = moment.visit
        if moment.number == 1 and visit.step and visit.parent:
            labels[key] = f"{visit.delegation} · {visit.parent.agent} → {visit.agent}"
        elif moment.number == 1 and visit.parent and visit in timeline.holders:
            labels[key] = f"turn {visit.turn} · still {visit.agent}"
        elif any(child.step for child in moment.returned_from):
            labels[key] = f"back to {visit.agent}"
    return labels


def opening_moment(timeline: Timeline) -> str:
    """The last delegation, where the modes have had the most history to differ on."""
    delegated = timeline.delegations
    return delegated[-1].moments[0].key if delegated else list(timeline.moments)[-1]


def delegation_moment(timeline: Timeline, key: str) -> Moment:
    """The start of the delegation that a request belongs to, or else of the last one."""
    number = timeline.moments[key].visit.delegation if key in timeline.moments else None
    if number:
        return timeline.delegations[number - 1].moments[0]
    return timeline.moments[opening_moment(timeline)]


def moment_label(moment: Moment) -> str:
    return f"Turn {moment.visit.turn} · {moment.visit.agent}, {_occasion(moment)}"


def heading(moment: Moment) -> str:
    visit = moment.visit
    if moment.number > 1:
        return f"What {visit.agent} received {_occasion(moment)}"
    if visit.step and visit.parent:
        return f"What {visit.agent} received from {visit.parent.agent}"
    return f"What {visit.agent} received in turn {visit.turn}"


def _occasion(moment: Moment) -> str:
    visit = moment.visit
    if moment.returned_from:
        return f"back from {listed([child.agent for child in moment.returned_from])}"
    if moment.number > 1:
        actions = visit.moments[moment.number - 2].actions
        return f"after {listed([action.call.call for action in actions if action.call])}"
    return f"delegation {visit.delegation}" if visit.step else "on the user's message"


def row_label(timeline: Timeline, row: Row, moment: Moment) -> tuple[str, str]:
    """A row's title, and the line under it. Routing has only the line, to keep its rows low."""
    if row.extra:
        return "Other", "added by the mode"
    if row == SETUP:
        return "Instructions", f"of {moment.visit.agent}"
    return event_label(timeline.events[row.event])


def event_label(event: Event) -> tuple[str, str]:
    visit = event.visit
    if event.call:
        return event.call.call, f"called by {visit.agent}"
    if event.target:
        return "", f"{visit.agent} → {event.target.agent}"
    return {
        "user": ("User", f"turn {visit.turn}"),
        "text": (visit.agent, "says"),
        "answer": (visit.agent, "answers"),
        "query": ("Query", "the user's words" if visit.query_derived else f"for {visit.agent}"),
        "handback": ("", f"back from {visit.agent}"),
        "relay": ("", f"{visit.agent} relays"),
    }[event.kind]
