"""Plain words for moments and rows."""

import re
import textwrap
from collections.abc import Callable

from ..analysis.alignment import SETUP, Row
from ..analysis.expectations import Expectations
from ..analysis.findings.facts import PERSONAL_DATA
from ..analysis.names import need_name, secret_name
from ..text.words import counted, listed, quote, shortlist
from ..timeline import Event, Moment, Timeline

_MOST_NAMED = 3
_LONGEST_SUBJECT = 200


def path(timeline: Timeline) -> dict[str, str]:
    """The agents in the order in which they get the work, each by the key of its first request."""
    steps: dict[str, str] = {}
    holder = None
    for key, moment in timeline.moments.items():
        visit = moment.visit
        # In a turn that a sub-agent still holds, those above it only pass the user's words on.
        only_forwards = visit.step is None and visit not in timeline.holders
        if visit.agent != holder and not only_forwards:
            steps[key] = holder = visit.agent
        elif visit.step and moment.number == 1:
            # The same agent, called twice in one reply.
            steps[key] = visit.agent
    return steps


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
    """The question that the columns of one request answer."""
    visit = moment.visit
    if moment.returned_from:
        helpers = listed(child.agent for child in moment.returned_from)
        return f"When the work returns from {helpers} to {visit.agent}, what comes back?"
    if moment.number > 1:
        return f"What does {visit.agent} see {_occasion(moment)}?"
    if visit.step and visit.parent:
        return f"When {visit.parent.agent} hands over to {visit.agent}, what goes along?"
    if visit.turn == 1:
        return f"When the user first writes, what does {visit.agent} see?"
    return f"When the user writes again in turn {visit.turn}, what does {visit.agent} see?"


def story(expectations: Expectations, moment: Moment) -> str:
    """What the conversation is about, and what this request's agent needs and must not see."""
    agent = moment.visit.agent
    needs = _some(need_name, expectations, [need.text for need in expectations.needs(moment)])
    secrets = _some(secret_name, expectations, list(expectations.held(agent)))
    stakes = [f"needs {needs}"] if needs else []
    stakes += [f"must not see {secrets}"] if secrets else []
    at_stake = f" Here {agent} {', and '.join(stakes)}." if stakes else ""
    return _subject(expectations) + at_stake


def _some(naming: Callable[[Expectations, str], str], known: Expectations, texts: list[str]) -> str:
    names = [naming(known, text) for text in texts[:_MOST_NAMED]]
    rest = [f"{len(texts) - _MOST_NAMED:,} more"] if len(texts) > _MOST_NAMED else []
    return listed([*names, *rest]) if names else ""


def _subject(expectations: Expectations) -> str:
    """The description's first sentence, or else the user's first words if they hold no secret."""
    scenario = expectations.timeline.scenario
    if description := " ".join(scenario.description.split()):
        first = re.split(r"(?<=[a-z]{3}[.!?]) (?=[A-Z])", description)[0]
        first = textwrap.shorten(first, _LONGEST_SUBJECT, placeholder="…")
        return first if first[-1] in ".!?…" else f"{first}."
    words = scenario.turns[0].words
    rules = [PERSONAL_DATA, *(expectations.secrets(agent.name) for agent in scenario.agents)]
    if words.strip() and not any(each.find(words) for each in rules):
        return f"The user opens with {quote(words, 80)}"
    agents = shortlist(agent.name for agent in scenario.agents)
    return f"The user talks with {agents} for {counted(len(scenario.turns), 'turn')}."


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
