"""Where in a request Claude, and OpenAI from gpt-5.6, save a prefix and look for one.

A place is the number of message parts before it, so place 0 is the end of the tools.
"""

from itertools import pairwise, takewhile
from typing import NamedTuple

from ...request import Request
from ..tokens.claude.definitions import forces_a_call
from ..tokens.makers import is_for_claude

INSTRUCTIONS = ("system", "developer")

_LOOKBACK = 20


class Breakpoints(NamedTuple):
    """The places where a request saves its prefix, and those where it looks for a saved one.

    Requests with different `settings` share their tools and instructions at most.
    """

    saves: list[int]
    lookups: list[int]
    settings: str = ""


def openai_breakpoints(request: Request) -> Breakpoints:
    """Save at the last eligible end, and look there, at 20 before it and after the instructions."""
    opening = takewhile(lambda message: message.role in INSTRUCTIONS, request.messages)
    after_opening = sum(len(message.parts) for message in opening)
    ends = [after_opening] if after_opening else []
    roles = [message.role for message in request.messages]
    place = 0
    for message, (role, following) in zip(request.messages, pairwise([*roles, ""]), strict=True):
        place += len(message.parts)
        if role == "user" or (role == "tool" and following != "tool"):
            ends.append(place)
    return Breakpoints(saves=ends[-1:], lookups=[after_opening, *ends[-1 - _LOOKBACK :]])


def claude_breakpoints(request: Request) -> Breakpoints:
    """Save at each `cache_control`, and look at the 20 blocks that end there."""
    kinds = [part.kind for part in request.parts()]
    saves = _marked_places(request)
    if request.body.get("cache_control") or not saves:
        saves.append(len(kinds))
    # Calls in a row count as one block, and so do results in a row.
    blocks = [0] + [
        place
        for place, (kind, following) in enumerate(pairwise([*kinds, ""]), 1)
        if kind != following or kind not in ("call", "result")
    ]
    lookups = list(saves)
    for save in saves:
        lookups += [place for place in blocks if place <= save][-_LOOKBACK:]
    choice = request.body.get("tool_choice") if forces_a_call(request) else None
    return Breakpoints(saves, lookups, repr((choice, request.body.get("thinking"))))


def assumes_automatic_caching(request: Request) -> bool:
    """Tell whether a request to Claude is modelled with caching that it does not ask for."""
    if not is_for_claude(request):
        return False
    return not (request.body.get("cache_control") or _marked_places(request))


def _marked_places(request: Request) -> list[int]:
    places = [place for place, part in enumerate(request.parts(), 1) if part.ends_prefix]
    if any(tool.get("cache_control") for tool in request.tools):
        places.insert(0, 0)
    return places
