"""Gemini's contents: as a chat's history, or in a request."""

from functools import partial
from typing import Any

from ...core.dialects import Json
from ..decode.values import as_dict, as_list
from ..log import Found, Log, Notes
from ..messages import gemini, label_of, read_messages, split_setup

NAME = "Gemini contents"
NAMES = (NAME,)


def find(data: Any) -> list[Found]:
    body = as_dict(data)
    contents = as_list(body.get("contents") or body.get("history") or data)
    if not any(map(gemini.is_content, contents[:3])):
        return []
    request = gemini.as_chat_request({**body, "contents": contents})
    request["model"] = request["model"] or gemini.MODEL
    return [Found(NAME, label_of(request["messages"]), partial(_read, request))]


def _read(request: Json) -> Log:
    notes = Notes()
    setup, items = split_setup(request, read_messages(request["messages"], notes), notes)
    return Log([*items, setup], notes)
