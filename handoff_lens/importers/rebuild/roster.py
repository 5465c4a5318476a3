"""The `agents` and `tools` of a scenario, from what each speaker was seen to have."""

from ...core.dialects import Json
from ..messages.transfers import offered_by
from .speakers import Speaker, Speakers


def write_roster(speakers: Speakers, called: set[str]) -> Json:
    """`called` names the tools that stayed ordinary calls, whatever their names suggest."""
    offers = {speaker: _offers(speakers, speaker, called) for speaker in list(speakers.all)}
    speakers.name_the_rest()
    tools: dict[str, Json] = {}
    agents = []
    for speaker in speakers.all:
        routes = offers.get(speaker, {})
        own = [name for name in speaker.tools if name not in routes or name in called]
        own = [name for name in own if name not in speaker.forms]
        for name in own:
            if tools.setdefault(name, speaker.tools[name]) != speaker.tools[name]:
                speakers.notes.add("Agents define a tool differently, and the first is kept", name)
        agents.append(_agent(speaker, own, routes))
    return {"agents": agents, "tools": list(tools.values())}


def _offers(speakers: Speakers, speaker: Speaker, called: set[str]) -> dict[str, Speaker]:
    """An agent's routes, used or not, in the order in which they were offered."""
    routes = {}
    for name, tool in speaker.tools.items():
        target, other = offered_by(tool), speaker.routes.get(name)
        if other is None and target and target.sure and name not in called:
            other = speakers.reach(speaker, target, name)
        if other is not None:
            routes[name] = other
            described = target.description if target else tool["description"]
            stock = described == f"Ask agent '{other.name}' for help"
            other.description = other.description or ("" if stock else described)
    return routes | speaker.routes


def _agent(speaker: Speaker, tools: list[str], routes: dict[str, Speaker]) -> Json:
    # A replay adds the way back by itself, wherever a mode needs one.
    onward = (other for tool, other in routes.items() if tool not in speaker.returns)
    offered = [other.name for other in dict.fromkeys(onward) if other is not speaker]
    used = [other.name for other in speaker.delegated]
    return {
        "name": speaker.name,
        "description": speaker.description,
        "instructions": speaker.setup.instructions if speaker.setup else "",
        "model": speaker.setup.model if speaker.setup else "",
        "tools": tools,
        # In a replay a router delegates by the mode's own means, and not by its choice.
        "output_schema": speaker.setup.output if speaker.setup and not speaker.is_router else None,
        "delegates": offered if offered != used[: len(offered)] else [],
    }
