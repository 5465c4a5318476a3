"""A scenario as a readable chat, with its delegations nested."""

import json

from ..scenario import Call, Delegate, Say, Scenario, Together
from ..text.words import counted
from ..timeline import Timeline
from .cards import image, text_card
from .markup import Html, div, join, tag


def turn(scenario: Scenario, index: int) -> Html:
    each = scenario.turns[index]
    agent = each.to or scenario.agents[0].name
    return join(user(scenario, index), (step(taken, agent) for taken in each.steps))


def user(scenario: Scenario, index: int) -> Html:
    each, greeting = scenario.turns[index], scenario.greeting if index == 0 else ""
    pictures = [image(part.image) for part in each.parts if part.image]
    return join(
        text_card("answers", scenario.agents[0].name, greeting) if greeting else "",
        div("hl-turn", text_card("user", f"User, turn {index + 1}", each.words, extra=pictures)),
    )


def step(taken: Say | Call | Delegate | Together, agent: str) -> Html:
    words = taken.say if isinstance(taken, Say) else taken.text
    said = text_card("answers", agent, words) if words or isinstance(taken, Say) else ""
    return div("hl-step", said, _action(taken, agent))


def summary_card(timeline: Timeline, about: str) -> Html:
    scenario = timeline.scenario
    sizes = {
        "turn": len(scenario.turns),
        "agent": len(scenario.agents),
        "delegation": len(timeline.delegations),
    }
    return join(
        div("hl-title", scenario.title),
        div("hl-sub", " · ".join(counted(size, noun) for noun, size in sizes.items())),
        tag("p", "hl-about", about),
    )


def _action(taken: Say | Call | Delegate | Together, agent: str) -> Html:
    if isinstance(taken, Call):
        arguments = json.dumps(taken.args, ensure_ascii=False)
        return text_card("tools", f"{agent} calls {taken.call}", arguments, taken.output)
    if isinstance(taken, Together):
        steps = (step(each, agent) for each in taken.together)
        return div("hl-together", div("hl-caption", "In one reply"), steps)
    return _delegation(taken, agent) if isinstance(taken, Delegate) else Html()


def _delegation(taken: Delegate, agent: str) -> Html:
    derived = (
        ""
        if taken.query and not taken.query_derived
        else " (query derived from the user's message)"
    )
    caption = f"{agent} delegates to {taken.delegate}{derived}"
    needs = [div("hl-sub", f"Needs: {', '.join(taken.needs)}")] if taken.needs else []
    return div(
        "hl-delegation",
        text_card("query", caption, *filter(None, [taken.query]), extra=needs),
        div("hl-nested", (step(each, taken.delegate) for each in taken.steps)),
    )
