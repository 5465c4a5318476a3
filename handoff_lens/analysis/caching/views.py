"""A request as the model reads it, without what cannot break a cached prefix."""

import json
from functools import cache
from typing import NamedTuple

from ...core.messages import Message, Part
from ...request import Request
from ..tokens.claude.definitions import has_schema, render_definitions
from ..tokens.definitions import is_function, output_schema
from ..tokens.makers import is_for_claude
from ..tokens.models import identify
from ..tokens.schemas import render_format, render_tools


class PartView(NamedTuple):
    """A part as the model sees it, and so without its id."""

    kind: str
    label: str
    text: str


class View(NamedTuple):
    """A message as the model sees it."""

    role: str
    name: str
    parts: tuple[PartView, ...]


class Reader:
    """Reads each distinct message and each distinct set of tools once."""

    def __init__(self) -> None:
        self.view = cache(_view)
        self._definitions: dict[object, str] = {}

    def views(self, request: Request) -> tuple[View, ...]:
        return tuple(map(self.view, request.messages))

    def definitions(self, request: Request) -> str:
        if is_for_claude(request):
            return _claude_definitions(request)
        body = request.body
        key = id(body.get("tools")), id(body.get("functions")), repr(output_schema(request))
        if key not in self._definitions:
            self._definitions[key] = _definitions(request)
        return self._definitions[key]


def _view(message: Message) -> View:
    # A result is introduced by its call's name, whatever the message says.
    name = "" if message.role == "tool" else message.name
    return View(message.role, name, tuple(map(_part_view, message.parts)))


def _part_view(part: Part) -> PartView:
    text = part.text
    if part.kind == "other":
        block = json.loads(text)
        # A breakpoint moves on from one request to the next, and is no part of the prefix.
        block.pop("cache_control", None)
        text = json.dumps(block, sort_keys=True)
    return PartView(part.kind, part.name or part.detail, text)


def _claude_definitions(request: Request) -> str:
    hosted = [tool.get("type") for tool in request.tools if not has_schema(tool)]
    return render_definitions(request) + json.dumps(hosted)


def _definitions(request: Request) -> str:
    tools = [*request.tools, *(request.body.get("functions") or [])]
    hosted = [tool for tool in tools if not is_function(tool)]
    functions = render_tools(list(filter(is_function, tools)), identify(request.model))
    return functions + json.dumps(hosted, sort_keys=True) + render_format(output_schema(request))
