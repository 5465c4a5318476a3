"""A mode for each agent, written `BASE/AGENT=MODE`."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from urllib.parse import quote, unquote

from ..core.errors import InputError, unknown
from ..text.words import listed
from .mode import Mode
from .wiring import Deep, Supervisor, Swarm, Trimmed

# These have a meaning in a list of ids, or would garble a terminal.
_NEEDS_ESCAPE = re.compile(r"[%/=,+\x00-\x1f\x7f-\x9f]")
_DARK = "#333333"


def read_mix(name: str, find: Callable[[str], Mode]) -> Mode:
    """The mix that an id names. `find` gives the mode of a plain id."""
    base, *pairs = name.split("/")
    own: dict[str, Mode] = {}
    for pair in pairs:
        written, _, mode = pair.rpartition("=")
        agent = unquote(written).strip()
        if not agent or not mode:
            raise InputError(
                f"'{name}' is not a mode. Give an agent its own as BASE/AGENT=MODE, such as "
                "sdk-handoff/translator=sdk-tool. In an agent's name, write / as %2F and , as %2C."
            )
        if agent in own:
            raise InputError(f"'{name}' gives {agent} two modes.")
        own[agent] = find(mode.strip())
    return mixed(find(base.strip()), own)


def mixed(base: Mode, own: Mapping[str, Mode]) -> Mode:
    """`base` for every sub-agent but those in `own`. Raises if no framework can run that."""
    if not own:
        return base
    pairs = (f"{_NEEDS_ESCAPE.sub(_escaped, agent)}={mode.id}" for agent, mode in own.items())
    mix_id, parts = "/".join([base.id, *pairs]), [base, *own.values()]
    if reason := why_not_together(parts):
        raise InputError(f"'{mix_id}' cannot be run: {reason}")
    return replace(
        base,
        id=mix_id,
        title=f"{base.title} ({', '.join(f'{agent}: {m.title}' for agent, m in own.items())})",
        built_with=listed(dict.fromkeys(part.built_with for part in parts)),
        gets="what each sub-agent's own mode passes",
        color=_blended(parts),
        base=base,
        own=tuple(own.items()),
    )


def why_not_together(parts: Collection[Mode]) -> str:
    """Why one app cannot have all of these modes. It is empty if it can."""
    for part in parts:
        if not part.snippet_file:
            return f"{part.id} has no wiring that can be given to one agent."
        if isinstance(part.wiring.keep, Trimmed):
            return f"{part.id} is set on the whole run, so it trims for every agent or for none."
    if len(frameworks := dict.fromkeys(part.framework_name for part in parts)) > 1:
        return f"one app cannot run on both {listed(frameworks)}."
    # Any LangGraph agent can be given another as a plain tool.
    graphs = [p for p in parts if isinstance(p.wiring, Supervisor | Swarm | Deep)]
    for part in graphs[1:]:
        first, other, both = graphs[0].wiring, part.wiring, f"{graphs[0].id} and {part.id}"
        if type(first) is not type(other):
            return f"{both} are different graphs, and a parent can be only one of them."
        if isinstance(first, Supervisor) and isinstance(other, Supervisor):
            if first.full_history != other.full_history:
                return f"{both} differ in output_mode, which is the same for all workers."
            if first.routing_messages != other.routing_messages:
                return f"{both} differ in add_handoff_messages, which is the same for all workers."
    return ""


def check_agents(mode: Mode, sub_agents: Collection[str]) -> None:
    """Refuse a mix that names an agent to which nothing is delegated."""
    for agent, _ in mode.own:
        if agent not in sub_agents:
            known = unknown("sub-agent", agent, sub_agents) if sub_agents else "nothing delegates."
            raise InputError(f"'{mode.id}' cannot be run: {known}")


def check_delegations(mode: Mode, delegations: Collection[tuple[str, str]]) -> None:
    """Refuse a mix that cannot make one of these delegations, each a parent and its sub-agent."""
    tools = {agent for _, agent in delegations if mode.wiring_for(agent).shape == "tool"}
    for parent, agent in delegations:
        if parent in tools and isinstance(mode.wiring_for(agent), Swarm):
            raise InputError(
                f"'{mode.id}' cannot be run: {parent} is a tool, outside the swarm, so it cannot "
                f"hand off to {agent}."
            )


def _escaped(sign: re.Match[str]) -> str:
    return quote(sign[0], safe="")


def _blended(parts: list[Mode]) -> str:
    """A darker blend of the parts' colours, so that a chart tells a mix from each of them."""
    colors = [bytes.fromhex(color[1:]) for color in (_DARK, *(part.color for part in parts))]
    return "#" + bytes(sum(each) // len(colors) for each in zip(*colors, strict=True)).hex()
